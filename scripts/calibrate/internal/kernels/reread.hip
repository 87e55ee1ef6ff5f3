// Every workgroup of BLOCK reads the same two runs of LENGTH float4, again and again.
#include "hip.h"

// A round is 64 loads in a line, however many sweeps that takes. `still` is 0, and keeps them from being hoisted.
KERNEL void reread(float4 *__restrict out, const float4 *__restrict in, int still, int rounds) {
  const int steps = LENGTH / BLOCK;
  float4 total = 0;
  in += thread_x();
#pragma unroll 1
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int sweep = 0; sweep < 32 / steps; sweep++) {
      in += still;
#pragma unroll
      for (int step = 0; step < steps; step++)
        total += in[step * BLOCK] * in[LENGTH + step * BLOCK];
      total *= 0.7f;
    }
  }
  if (total.x < 0 && total.y < 0 && total.z < 0 && total.w < 0)
    out[thread_x()] = total;
}
