// LU decomposition by tiles of 16 × 16, a workgroup to a tile. Step k takes these three launches.
#include "hip.h"

INLINE float &mine(float *a, int n, int tile_row, int tile_column) {
  return a[(16 * tile_row + (int)thread_y()) * n + (16 * tile_column + (int)thread_x())];
}

KERNEL void factor_corner(float *a, int n, int k) {
  SHARED float tile[16][16];
  int x = thread_x(), y = thread_y();
  tile[y][x] = mine(a, n, k, k);
  sync_threads();
  for (int p = 0; p < 15; p++) {
    if (y > p && x == p)
      tile[y][p] /= tile[p][p];
    sync_threads();
    if (y > p && x > p)
      tile[y][x] -= tile[y][p] * tile[p][x];
    sync_threads();
  }
  mine(a, n, k, k) = tile[y][x];
}

// The first half of the grid takes the tiles right of the corner, and the second those below it.
KERNEL void solve_edges(float *a, int n, int k) {
  SHARED float corner[16][16], tile[16][16];
  int x = thread_x(), y = thread_y(), each = grid_width() / 2;
  bool beside = block_x() < each;
  int along = k + 1 + block_x() - (beside ? 0 : each);
  float &own = beside ? mine(a, n, k, along) : mine(a, n, along, k);
  corner[y][x] = mine(a, n, k, k);
  tile[y][x] = own;
  sync_threads();
  if (beside) {
    for (int p = 0; p < 15; p++) {
      if (y > p)
        tile[y][x] -= corner[y][p] * tile[p][x];
      sync_threads();
    }
  } else {
    for (int p = 0; p < 16; p++) {
      if (x == p)
        tile[y][p] /= corner[p][p];
      sync_threads();
      if (x > p)
        tile[y][x] -= tile[y][p] * corner[p][x];
      sync_threads();
    }
  }
  own = tile[y][x];
}

KERNEL void update_rest(float *a, int n, int k) {
  SHARED float upper[16][16], lower[16][16];
  int x = thread_x(), y = thread_y(), tile_row = k + 1 + block_y(), tile_column = k + 1 + block_x();
  upper[y][x] = mine(a, n, k, tile_column);
  lower[y][x] = mine(a, n, tile_row, k);
  sync_threads();
  float dot = 0;
  for (int p = 0; p < 16; p++)
    dot += lower[y][p] * upper[p][x];
  mine(a, n, tile_row, tile_column) -= dot;
}
