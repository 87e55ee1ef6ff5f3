import triton
import triton.language as tl


@triton.jit
def total(values: tl.tensor, sums: tl.tensor, BLOCK: tl.constexpr) -> None:
    along = tl.arange(0, BLOCK)
    block = tl.load(values + tl.program_id(0) * BLOCK + along)
    tl.atomic_add(sums + along % 4, block, sem="relaxed")


LAUNCH = total, "*fp32 *fp32", dict(BLOCK=1024, num_warps=4)
