// The kernels of datawhalechina/hello-gpu's chapters on additions, sums, softmax, matrix products and RMS norms.
#include "hip.h"

typedef unsigned long index;

INLINE index wide_x() { return (index)block_x() * block_width() + thread_x(); }

KERNEL void add_once(In a, In b, Out sum, unsigned n) {
  if (index i = wide_x(); i < n)
    sum[i] = a[i] + b[i];
}

// A wave takes 1,024 elements in 32 turns: 32 neighbours in each, or 32 that lie a line apart.
KERNEL void add_tiles(In a, In b, Out sum, unsigned n) {
  index first = wide_x() / 32 * 1024, lane = thread_x() % 32;
#pragma unroll 1
  for (index turn = 0; turn < 32; turn++)
    if (index i = first + (STRIDED ? lane * 32 + turn : turn * 32 + lane); i < n)
      sum[i] = a[i] + b[i];
}

template <class T> INLINE void add_all(const T *a, const T *b, T *sum, index n) {
  for (index i = wide_x(); i < n; i += (index)grid_width() * block_width())
    sum[i] = a[i] + b[i];
}

KERNEL void add_looping(In a, In b, Out sum, unsigned n) { add_all(a, b, sum, n); }

KERNEL void add_fours(In a, In b, Out sum, unsigned n) {
  add_all((const float4 *)a, (const float4 *)b, (float4 *)sum, n / 4);
}

KERNEL void plain_product(In a, In b, Out c, index m, index n, index k) {
  index x = wide_x(), y = (index)block_y() * block_height() + thread_y();
  if (y >= m || x >= n)
    return;
  float sum = 0;
  for (index i = 0; i < k; i++)
    sum += a[y * k + i] * b[i * n + x];
  c[y * n + x] = sum;
}

KERNEL void tiled_product(In a, In b, Out c, index m, index n, index k) {
  SHARED float left[SIDE][SIDE], right[SIDE][SIDE];
  index x = (index)block_x() * SIDE + thread_x(), y = (index)block_y() * SIDE + thread_y();
  float sum = 0;
  for (index step = 0; step < (k + SIDE - 1) / SIDE; step++) {
    index across = step * SIDE + thread_x(), down = step * SIDE + thread_y();
    left[thread_y()][thread_x()] = y < m && across < k ? a[y * k + across] : 0;
    right[thread_y()][thread_x()] = down < k && x < n ? b[down * n + x] : 0;
    sync_threads();
#pragma unroll
    for (unsigned i = 0; i < SIDE; i++)
      sum += left[thread_y()][i] * right[i][thread_x()];
    sync_threads();
  }
  if (y < m && x < n)
    c[y * n + x] = sum;
}

// Folds a value from each work-item by halves, with a barrier after each step.
template <class Fold> INLINE float fold_group(float value, Fold fold) {
  SHARED float values[256];
  unsigned self = thread_x();
  values[self] = value;
  sync_threads();
  for (unsigned half = block_width() / 2; half > 0; half /= 2) {
    if (self < half)
      values[self] = fold(values[self], values[self + half]);
    sync_threads();
  }
  return values[0];
}

INLINE float group_sum(float value) {
  return fold_group(value, [](float a, float b) { return a + b; });
}

KERNEL void sum_once(const float *in, float *sums, index n) {
  float sum = group_sum(wide_x() < n ? in[wide_x()] : 0);
  if (thread_x() == 0)
    sums[block_x()] = sum;
}

KERNEL void sum_looping(const float *in, float *sums, index n) {
  float sum = 0;
  for (index i = wide_x(); i < n; i += (index)grid_width() * block_width())
    sum += in[i];
  sum = group_sum(sum);
  if (thread_x() == 0)
    sums[block_x()] = sum;
}

KERNEL void sum_atomically(const float *in, float *total, index n) {
  float sum = group_sum(wide_x() < n ? in[wide_x()] : 0);
  if (thread_x() == 0)
    __scoped_atomic_fetch_add(total, sum, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

KERNEL void softmax_by_group(In in, Out out, index width) {
  index start = block_x() * width;
  float most = -__builtin_inff(), sum = 0;
  for (index i = thread_x(); i < width; i += block_width())
    most = __builtin_fmaxf(most, in[start + i]);
  most = fold_group(most, [](float a, float b) { return __builtin_fmaxf(a, b); });
  sync_threads();
  for (index i = thread_x(); i < width; i += block_width())
    sum += __builtin_expf(in[start + i] - most);
  sum = group_sum(sum);
  for (index i = thread_x(); i < width; i += block_width())
    out[start + i] = __builtin_expf(in[start + i] - most) / sum;
}

extern "C" __attribute__((device, const)) float __ocml_rsqrt_f32(float);

INLINE float squares(const float *row, int from, int step, int width) {
  float sum = 0;
  for (int i = from; i < width; i += step)
    sum += row[i] * row[i];
  return sum;
}

INLINE void normalise(const float *row, const float *weights, float *out, int from, int step, int width, float sum) {
  float scale = __ocml_rsqrt_f32(sum / width + 1e-5f);
  for (int i = from; i < width; i += step)
    out[i] = row[i] * scale * weights[i];
}

KERNEL void norm_by_item(const float *in, const float *weights, float *out, int width) {
  index start = wide_x() * width;
  normalise(in + start, weights, out + start, 0, 1, width, squares(in + start, 0, 1, width));
}

KERNEL void norm_by_group(const float *in, const float *weights, float *out, int width) {
  index start = (index)block_x() * width;
  float sum = group_sum(squares(in + start, thread_x(), block_width(), width));
  normalise(in + start, weights, out + start, thread_x(), block_width(), width, sum);
}
