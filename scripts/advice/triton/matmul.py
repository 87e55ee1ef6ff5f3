import triton
import triton.language as tl


@triton.jit
def matmul(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, n: tl.tensor, k: tl.tensor, TILE: tl.constexpr, STEP: tl.constexpr
) -> None:
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, k, STEP):
        along = first + tl.arange(0, STEP)
        left = tl.load(a + rows * k + along[None, :])
        right = tl.load(b + along[:, None] * n + columns)
        total = tl.dot(left, right, total, input_precision="ieee")
    tl.store(c + rows * n + columns, total.to(tl.float16))


LAUNCH = matmul, "*fp16 *fp16 *fp16 i32 i32", dict(TILE=64, STEP=64, num_warps=4, num_stages=2)
