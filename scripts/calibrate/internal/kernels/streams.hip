// Streams of doubles, one element to a work-item. With PERIOD, the index wraps, so that the arrays fit a cache.
#include "hip.h"

#ifdef PERIOD
#define ELEMENT (global_x() % PERIOD)
#else
#define ELEMENT global_x()
#endif

// Dynamic LDS only limits the occupancy. `never` is 0; the measured kernels test it too.
#define STREAM(name, margin, writes, body)                                                                \
  KERNEL void name(double *a, const double *__restrict b, const double *__restrict c,                     \
                   const double *__restrict d, unsigned long n, bool never) {                             \
    extern SHARED double ballast[];                                                                       \
    int i = ELEMENT;                                                                                      \
    if (i >= n - margin || (margin && i < margin))                                                        \
      return;                                                                                             \
    if (never)                                                                                            \
      ballast[thread_x()] = b[thread_x()];                                                                \
    body;                                                                                                 \
    if (never && writes)                                                                                  \
      a[i] = ballast[i];                                                                                  \
  }

STREAM(write, 0, true, a[i] = 0.3)
STREAM(read, 0, false, if (double v = b[i]; never || v == 77) a[i] = v + ballast[i])
STREAM(scale, 0, true, a[i] = 1.7 * b[i])
STREAM(triad, 0, true, a[i] = c[i] + b[i] * d[i])
STREAM(point3, 1, true, a[i] = 0.5 * b[i - 1] - b[i] + 0.5 * b[i + 1])
STREAM(point5, 2, true, a[i] = 0.25 * b[i - 2] + 0.25 * b[i - 1] - b[i] + 0.5 * b[i + 1] + 0.5 * b[i + 2])

// As little work as a launch can usefully do.
KERNEL void halve(double *__restrict to, const double *__restrict from, int n) {
  if (int i = global_x(); i < n)
    to[i] = 0.5 * from[i];
}
