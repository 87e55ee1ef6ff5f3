#include "hip.h"

constexpr int tile_rows = 16, tile_columns = 64;

// Rows and columns count from the first element inside the border.
INLINE int flat(int row, int column, int pitch) { return (row + 1) * pitch + column + 1; }

KERNEL void stencil2d(const float *in, float *out, int alignment, float centre_weight,
                      float edge_weight, float corner_weight) {
  SHARED float tile[(tile_rows + 2) * (tile_columns + 2)];
  int width = block_height(), tile_pitch = width + 2;
  int x = thread_y(), column = global_y();
  int first = thread_x(), top = block_x() * tile_rows + first;

  int pitch = grid_height() * width + 2;
  if (pitch % alignment != 0)
    pitch += alignment - pitch % alignment;

  auto copy_column = [&](int step) {
    for (int i = -1; i <= tile_rows; i++)
      tile[flat(first + i, x + step, tile_pitch)] = in[flat(top + i, column + step, pitch)];
  };
  copy_column(0);
  if (x == 0)
    copy_column(-1);
  else if (x == width - 1)
    copy_column(1);
  sync_threads();

  for (int i = 0; i < tile_rows; i++) {
    auto at = [&](int down, int right) { return tile[flat(first + i + down, x + right, tile_pitch)]; };
    float edges = at(-1, 0) + at(1, 0) + at(0, 1) + at(0, -1);
    float corners = at(-1, 1) + at(1, 1) + at(-1, -1) + at(1, -1);
    out[flat(top + i, column, pitch)] =
        centre_weight * at(0, 0) + edge_weight * edges + corner_weight * corners;
  }
}
