// Loads that hit in the L1, eight to a pass. `still` is 0, and keeps them from being hoisted.
#include "hip.h"

INLINE void reread(ELEMENT *at, ELEMENT *out, int still, int passes) {
  const int offsets[] = {0, 4, 8, 12, 20, 16, 24, 28};
  ELEMENT total = 0;
#pragma unroll 1
  for (int pass = 0; pass < passes; pass++) {
    at += still;
    for (int k = 0; k < 8; k += 2)
      total += at[offsets[k]] * at[offsets[k + 1]];
  }
  if (total < 0)
    out[thread_x()] = total;
}

// Neighbouring lanes are `gap` elements apart.
KERNEL void strided(ELEMENT *in, ELEMENT *out, int still, int gap, int passes) {
  reread(in + (int)thread_x() % 64 * gap, out, still, passes);
}

// The workgroup lies over 32 rows of an image.
KERNEL void tiled(ELEMENT *in, ELEMENT *out, int still, int pitch, int passes) {
  reread(in + ((int)thread_y() % 32 + 1) * pitch + (int)thread_x() % 64, out, still, passes);
}
