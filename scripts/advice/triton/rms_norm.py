import triton
import triton.language as tl


@triton.jit
def rms_norm(x: tl.tensor, y: tl.tensor, ROWS: tl.constexpr, WIDTH: tl.constexpr) -> None:
    for row in range(ROWS):
        at = (tl.program_id(0) * ROWS + row) * WIDTH + tl.arange(0, WIDTH)
        values = tl.load(x + at)
        mean_square = tl.sum(values * values) / WIDTH
        tl.store(y + at, values * tl.rsqrt(mean_square + 1e-6))


LAUNCH = rms_norm, "*fp32 *fp32", dict(ROWS=1, WIDTH=1024, num_warps=4)
