// Three passes over an array, in loops that stride by the grid.
#include "hip.h"

#define EACH(i) for (int i = global_x(), stride = grid_width() * block_width(); i < n; i += stride)

KERNEL void gather(In from, Out sums, int n) {
  float sum = 0;
  EACH(i) sum += from[i];
  if (int me = global_x(); me < n)
    sums[me] = sum;
}

KERNEL void number(Out to, int n) { EACH(i) to[i] = i * 0.003f; }

KERNEL void grow(Out data, int n) { EACH(i) data[i] *= 1.003f; }
