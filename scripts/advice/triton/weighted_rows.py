import triton
import triton.language as tl


@triton.jit
def weighted_rows(
    matrix: tl.tensor, weights: tl.tensor, out: tl.tensor, rows: tl.tensor, width: tl.tensor, UNROLL: tl.constexpr
) -> None:
    columns = tl.program_id(0) * 256 + tl.arange(0, 256)
    total = tl.zeros((256,), tl.float32)
    for row in tl.range(0, rows, loop_unroll_factor=UNROLL):
        total += tl.load(weights + row) * tl.load(matrix + row * width + columns).to(tl.float32)
    tl.store(out + columns, total)


LAUNCH = weighted_rows, "*fp16 *fp32 *fp32 i32 i32", dict(UNROLL=1, num_warps=2)
