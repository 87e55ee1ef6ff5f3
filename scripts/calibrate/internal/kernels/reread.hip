// Every workgroup of BLOCK reads the same two runs of LENGTH float4, again and again.
#include "hip.h"

// A round is 64 loads, however many sweeps that takes. `still` is 0, and keeps them from being hoisted.
// Only 16 are unrolled: with more, the compiler spills.
KERNEL void reread(float4 *__restrict out, const float4 *__restrict in, int still, int rounds) {
  constexpr int steps = LENGTH / BLOCK, sweeps_unrolled = steps < 8 ? 8 / steps : 1;
  float4 total = 0;
  in += thread_x();
#pragma unroll 1
  for (int swept = 0; swept < rounds * 32 / steps; swept += sweeps_unrolled) {
#pragma unroll
    for (int sweep = 0; sweep < sweeps_unrolled; sweep++) {
      in += still;
#pragma unroll 8
      for (int step = 0; step < steps; step++)
        total += in[step * BLOCK] * in[LENGTH + step * BLOCK];
      total *= 0.7f;
    }
  }
  if (total.x < 0 && total.y < 0 && total.z < 0 && total.w < 0)
    out[thread_x()] = total;
}
