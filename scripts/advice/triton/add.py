import triton
import triton.language as tl


@triton.jit
def add(a: tl.tensor, b: tl.tensor, c: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    total = tl.load(a + at, at < n) + tl.load(b + at, at < n)
    tl.store(c + at, total, at < n)


LAUNCH = add, "*fp16 *fp16 *fp16 i32", dict(BLOCK=64, num_warps=1)
