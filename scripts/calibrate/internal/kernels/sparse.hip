// The product of a CSR matrix, and the other steps of conjugate gradients.
#include "hip.h"

KERNEL void multiply(Indices starts, Indices columns, In entries, In v, Out out, int n) {
  int row = global_x();
  if (row >= n)
    return;
  float dot = 0;
  for (int e = starts[row], end = starts[row + 1]; e < end; e++)
    dot += entries[e] * v[columns[e]];
  out[row] = dot;
}

// Each workgroup's part of a dot product, by a tree in dynamic LDS.
KERNEL void partial_dots(In u, In v, Out parts, int n) {
  extern SHARED float tree[];
  int me = thread_x(), i = global_x();
  tree[me] = i < n ? u[i] * v[i] : 0;
  sync_threads();
  for (int half = block_width() / 2; half > 0; half >>= 1) {
    if (me < half)
      tree[me] += tree[me + half];
    sync_threads();
  }
  if (me == 0)
    parts[block_x()] = tree[0];
}

KERNEL void add_scaled(float by, In from, Out to, int n) {
  if (int i = global_x(); i < n)
    to[i] += by * from[i];
}

KERNEL void scale(float by, In from, Out to, int n) {
  if (int i = global_x(); i < n)
    to[i] = by * from[i];
}
