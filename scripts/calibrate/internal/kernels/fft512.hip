#include "hip.h"

constexpr float pi = 3.14159265358979323846f, root_half = 0.70710678118654752440f;

struct Complex {
  float re, im;
};

INLINE int reversed(int j) { return (j & 1) << 2 | (j & 2) | j >> 2; }

INLINE Complex times(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE void butterfly(Complex &a, Complex &b) {
  Complex old = a;
  a = {old.re + b.re, old.im + b.im};
  b = {old.re - b.re, old.im - b.im};
}

INLINE void fft4(Complex *v) {
  butterfly(v[0], v[2]);
  butterfly(v[1], v[3]);
  v[3] = times(v[3], {0, -1});
  butterfly(v[0], v[1]);
  butterfly(v[2], v[3]);
}

INLINE void fft8(Complex *v) {
  for (int j = 0; j < 4; j++)
    butterfly(v[j], v[j + 4]);
  v[5] = times(v[5], {root_half, -root_half});
  v[6] = times(v[6], {0, -1});
  v[7] = times(v[7], {-root_half, -root_half});
  fft4(v);
  fft4(v + 4);
}

INLINE void twiddle(Complex *v, int index, int points) {
#pragma unroll
  for (int j = 1; j < 8; j++) {
    float angle = -2 * pi * reversed(j) / points * index;
    v[j] = times(v[j], {__ocml_cos_f32(angle), __ocml_sin_f32(angle)});
  }
}

// Leaves out the barrier after its last reads.
INLINE void exchange(Complex *v, float *to, int to_stride, const float *from, int from_stride) {
  for (int j = 0; j < 8; j++)
    to[j * to_stride] = v[reversed(j)].re;
  sync_threads();
  for (int j = 0; j < 8; j++)
    v[j].re = from[j * from_stride];
  sync_threads();
  for (int j = 0; j < 8; j++)
    to[j * to_stride] = v[reversed(j)].im;
  sync_threads();
  for (int j = 0; j < 8; j++)
    v[j].im = from[j * from_stride];
}

KERNEL LAUNCH_BOUNDS(64) void fft512(float2 *data) {
  SHARED float lds[576];
  int t = thread_x(), high = t >> 3, low = t & 7;
  data += (int)(block_x() * 512 + t);

  Complex v[8];
  for (int j = 0; j < 8; j++)
    v[j] = {data[64 * j].x, data[64 * j].y};
  fft8(v);
  twiddle(v, t, 512);
  exchange(v, &lds[8 * high + low], 66, &lds[66 * low + high], 8);
  sync_threads();
  fft8(v);
  twiddle(v, high, 64);
  exchange(v, &lds[8 * high + low], 72, &lds[72 * high + low], 8);
  fft8(v);
  for (int j = 0; j < 8; j++)
    data[64 * j] = {v[reversed(j)].re, v[reversed(j)].im};
}
