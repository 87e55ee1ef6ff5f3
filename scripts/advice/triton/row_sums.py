import triton
import triton.language as tl


@triton.jit
def row_sums(matrix: tl.tensor, sums: tl.tensor, columns: tl.tensor, STEP: tl.constexpr) -> None:
    row = tl.program_id(0)
    total = tl.zeros((STEP,), tl.float32)
    for first in range(0, columns, STEP):
        total += tl.load(matrix + row * columns + first + tl.arange(0, STEP))
    tl.store(sums + row, tl.sum(total))


LAUNCH = row_sums, "*fp32 *fp32 i32", dict(STEP=256, num_warps=4)
