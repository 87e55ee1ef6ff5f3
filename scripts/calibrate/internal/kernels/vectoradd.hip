#include "hip.h"

KERNEL void vectoradd(float *__restrict out, const float *__restrict a,
                      const float *__restrict b, int width, int height) {
  int i = (int)global_y() * width + (int)global_x();
  if (i < width * height)
    out[i] = a[i] + b[i];
}
