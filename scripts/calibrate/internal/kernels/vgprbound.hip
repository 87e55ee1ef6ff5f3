#include "hip.h"

constexpr int slots = 16;

KERNEL LAUNCH_BOUNDS(256) void vgprbound(int n, double *buffer) {
  double ring[slots];
  for (int i = 0; i < slots; i++)
    ring[i] = n * thread_x();
  double x = buffer[thread_x()];
  for (int i = 0; i < 100; i++) {
    double base = shuffle(x, i % 64) * ring[(i + slots - 1) % slots];
    x += __ocml_sin_f64(__ocml_pow_f64(base, ring[i % slots]));
    ring[i % slots] = x;
  }
  if (x == n)
    buffer[thread_x()] = x;
}
