import triton
import triton.language as tl


@triton.jit
def bias_gradient(errors: tl.tensor, gradient: tl.tensor, ROWS: tl.constexpr, WIDTH: tl.constexpr) -> None:
    rows, columns = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, WIDTH)
    block = tl.load(errors + rows[:, None] * WIDTH + columns[None, :])
    tl.atomic_add(gradient + columns[None, :] + 0 * rows[:, None], block, sem="relaxed")


LAUNCH = bias_gradient, "*fp32 *fp32", dict(ROWS=16, WIDTH=128, num_warps=4)
