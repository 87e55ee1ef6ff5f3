#include "hip.h"

KERNEL void vcopy(double *from, double *unused, double *to, int n, int unused_stride) {
  int i = global_x();
  if (i < n)
    to[i] = from[i];
}
