// Dense linear algebra on row-major matrices of n columns.
#include "hip.h"

// out = gain × left × right + keep × out, through tiles of 16 × 16.
KERNEL void product(In left, In right, Out out, int n, float gain, float keep) {
  SHARED float across[16][16], down[16][16];
  int x = thread_x(), y = thread_y(), row = 16 * block_y() + y, column = 16 * block_x() + x;
  auto entry = [n](In m, int r, int c) { return r < n && c < n ? m[r * n + c] : 0.f; };
  float dot = 0;
  for (int tile = 0; tile < (n + 15) / 16; tile++) {
    across[y][x] = entry(left, row, 16 * tile + x);
    down[y][x] = entry(right, 16 * tile + y, column);
    sync_threads();
    for (int k = 0; k < 16; k++)
      dot += across[y][k] * down[k][x];
    sync_threads();
  }
  if (row < n && column < n)
    out[row * n + column] = gain * dot + keep * out[row * n + column];
}

// Gaussian elimination takes these two launches for each pivot.
KERNEL void multipliers(Out factor, In a, int n, int pivot) {
  int below = global_x(), at = (pivot + 1 + below) * n + pivot;
  if (below < n - 1 - pivot)
    factor[at] = a[at] / a[pivot * n + pivot];
}

KERNEL void eliminate(In factor, Out a, Out rhs, int n, int pivot) {
  int right = global_x(), below = global_y(), left = n - 1 - pivot;
  if (right >= left || below >= left)
    return;
  int row = pivot + 1 + below, column = pivot + 1 + right;
  float times = factor[row * n + pivot];
  a[row * n + column] -= times * a[pivot * n + column];
  if (right == 0)
    rhs[row] -= times * rhs[pivot];
}

// Gram-Schmidt takes these four for each column k.
KERNEL void add_squares(In a, Out norm, int rows, int n, int k) {
  if (int row = global_x(); row < rows)
    __hip_atomic_fetch_add(norm, a[row * n + k] * a[row * n + k], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

KERNEL void take_root(Out norm, Out r, int n, int k) { *norm = r[k * n + k] = __builtin_sqrtf(*norm); }

KERNEL void normalise(In a, Out q, In norm, int rows, int n, int k) {
  if (int row = global_x(); row < rows)
    q[row * n + k] = a[row * n + k] / *norm;
}

KERNEL void project_out(Out a, In q, Out r, int rows, int n, int k) {
  int column = global_x() + k + 1;
  if (column >= n)
    return;
  float along = 0;
  for (int row = 0; row < rows; row++)
    along += q[row * n + k] * a[row * n + column];
  r[k * n + column] = along;
  for (int row = 0; row < rows; row++)
    a[row * n + column] -= along * q[row * n + k];
}
