// Loops that are bound by one kind of instruction.
#include "hip.h"

typedef _Float16 half2 __attribute__((ext_vector_type(2)));

template <class T, class Step> INLINE void four_chains(T *total, T first, T apart, int steps, Step step) {
  T chain[4];
  for (int c = 0; c < 4; c++)
    chain[c] = c ? chain[c - 1] + apart : first;
  for (int done = 0; done < steps; done += 4)
    for (T &x : chain)
      x = step(x);
  if (block_x() == 0 && thread_x() == 0)
    *total = chain[0] + chain[1] + chain[2] + chain[3];
}

KERNEL void mad_i32(int *total, int steps) {
  four_chains<int>(total, thread_x() + 1, 100, steps, [](int x) { return 3 * x + 1; });
}

KERNEL void fma_f16(half2 *total, int steps) {
  four_chains<half2>(total, (_Float16)(thread_x() * 0.001f), (_Float16)0.1f, steps,
                     [](half2 x) { return __builtin_elementwise_fma(x, half2((_Float16)1), half2((_Float16)1e-7f)); });
}

// Each step takes the value of a neighbouring lane.
KERNEL void swap_lanes(int *last, int steps) {
  int value = global_x(), address = 4 * (thread_x() % 64 ^ 1);
  for (int done = 0; done < steps; done++)
    value = __builtin_amdgcn_ds_bpermute(address, value);
  if (block_x() == 0 && thread_x() == 0)
    *last = value;
}

KERNEL void polish(float *data, int n, int steps) {
  int i = global_x();
  if (i >= n)
    return;
  float x = data[i];
  for (int done = 0; done < steps; done++)
    x = __builtin_fmaf(x, 1.0000001f, 1e-7f);
  data[i] = x;
}

// Every workgroup sweeps the same window.
KERNEL void sweep(const float4 *__restrict window, unsigned length, unsigned sweeps, Out totals) {
  float4 total = 0;
  for (unsigned done = 0; done < sweeps; done++)
    for (unsigned i = thread_x(); i < length; i += block_width())
      total += window[i];
  totals[global_x()] = total.x + total.y + total.z + total.w;
}
