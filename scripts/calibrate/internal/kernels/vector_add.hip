#include "hip.h"

KERNEL void vector_add(const float *a, const float *b, float *sum, int n) {
  int i = global_x();
  if (i < n)
    sum[i] = a[i] + b[i];
}
