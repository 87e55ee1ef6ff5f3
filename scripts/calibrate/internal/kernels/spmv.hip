#include "hip.h"

KERNEL void spmv(const float *__restrict values, const float *__restrict x,
                 const int *__restrict columns, const int *__restrict row_start, int n,
                 float *__restrict out) {
  int row = global_x();
  if (row < n) {
    float sum = 0;
    for (int j = row_start[row], end = row_start[row + 1]; j < end; j++)
      sum += values[j] * x[columns[j]];
    out[row] = sum;
  }
}
