#include "hip.h"

typedef float float16 __attribute__((ext_vector_type(16)));

KERNEL void mfma_f8(int iterations, float *out) {
  long operand = thread_x();
  float16 sum = 0;
  for (int i = 0; i < iterations; i++)
    sum = __builtin_amdgcn_mfma_f32_32x32x16_fp8_fp8(operand, operand, sum, 0, 0, 0);
  if (sum[0] != 2 * sum[0])
    out[0] = sum[0];
}
