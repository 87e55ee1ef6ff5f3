import triton
import triton.language as tl


@triton.jit
def swiglu(gates: tl.tensor, values: tl.tensor, out: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    gate = tl.load(gates + at).to(tl.float32)
    value = tl.load(values + at).to(tl.float32)
    tl.store(out + at, gate * tl.sigmoid(gate) * value)


LAUNCH = swiglu, "*fp32 *fp32 *fp32", dict(BLOCK=2048, num_warps=4)
