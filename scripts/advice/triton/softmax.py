import triton
import triton.language as tl


@triton.jit
def softmax(scores: tl.tensor, out: tl.tensor, lines: tl.tensor, LENGTH: tl.constexpr) -> None:
    line, along = tl.program_id(0), tl.arange(0, LENGTH)
    values = tl.load(scores + along * lines + line)
    powers = tl.exp(values - tl.max(values))
    tl.store(out + line * LENGTH + along, powers / tl.sum(powers))


LAUNCH = softmax, "*fp32 *fp32 i32", dict(LENGTH=1024, num_warps=4)
