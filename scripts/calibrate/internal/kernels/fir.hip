#include "hip.h"

KERNEL void fir(float *out, float *coeff, float *in, float *history, unsigned taps) {
  unsigned g = global_x();
  float sum = 0;
  for (unsigned t = 0; t < taps; t++) {
    if (g >= t)
      sum += coeff[t] * in[g - t];
    else
      sum += coeff[t] * history[taps + g - t];
  }
  out[g] = sum;
}
