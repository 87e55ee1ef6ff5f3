#include "hip.h"

// Every workgroup stages through the same global memory, as the measured kernel
// does, so the result is not a product.
KERNEL void matmul(float4 *a, float4 *b, float4 *c, int n, float4 *stage) {
  int x = thread_x(), y = thread_y(), width = block_width();
  int column = global_x(), row = global_y(), w = n / 4;
  int pitch = grid_width() * width; // equal to w

  float4 sums[4] = {};
  for (int i = 0; i < w / width; i++) {
    for (int r = 0; r < 4; r++)
      stage[(4 * y + r) * width + x] = a[(4 * y + r) * w + i * width + x];
    sync_threads();

    for (int s = 0; s < width; s++) {
      float4 left[4], right[4];
      for (int r = 0; r < 4; r++)
        left[r] = stage[(4 * y + r) * width + s];
      for (int r = 0; r < 4; r++)
        right[r] = b[(4 * (i * width + s) + r) * pitch + column];
#pragma unroll
      for (int r = 0; r < 4; r++)
#pragma unroll
        for (int e = 0; e < 4; e++)
          sums[r][e] += left[r].x * right[0][e] + left[r].y * right[1][e] +
                        left[r].z * right[2][e] + left[r].w * right[3][e];
    }
    sync_threads();
  }
  for (int r = 0; r < 4; r++)
    c[(4 * row + r) * pitch + column] = sums[r];
}
