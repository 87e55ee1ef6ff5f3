#include "hip.h"

constexpr int slots = 8192;

KERNEL LAUNCH_BOUNDS(256) void ldsbound(int n, double *buffer) {
  SHARED double lds[slots];
  for (int i = thread_x(); i < slots; i += block_width())
    lds[i] = n * thread_x();
  sync_threads();
  double x = buffer[thread_x()];
  for (int i = thread_x(); i < slots; i += block_width()) {
    double base = shuffle(x, i % 64) * lds[i == 0 ? slots - 1 : i - 1];
    x += __ocml_sin_f64(__ocml_pow_f64(base, lds[i]));
    sync_threads();
    lds[i] = x;
  }
  if (x == n)
    buffer[thread_x()] = x;
}
