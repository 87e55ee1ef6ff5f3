// A workgroup of 1024 reads one of several interleaved slices of 512 KiB, so nothing hits in the L1.
#include "hip.h"

KERNEL void slices(double *__restrict out, const double *__restrict in, int slices) {
  double total = 0;
  for (int step = 0; step < 32; step++) {
    int at = 2 * (step * slices * block_width() + block_x() % slices * 1024) + thread_x();
    total += in[at] * in[at + 1024];
  }
  if (total < 0)
    out[thread_x()] = total;
}
