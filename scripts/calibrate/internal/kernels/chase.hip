// One lane follows a chain of pointers, and reports the cycles that took.
#include "hip.h"

// The lap before is too long to follow, so the whole workgroup reads its lines, in their order.
KERNEL void chase(char *lines, const unsigned *lap, int lap_length, void **start, int steps, unsigned long *cycles) {
  int seen = 0;
  for (int i = thread_x(); i < lap_length; i += block_width())
    seen += lines[128ul * lap[i] + 8];
  sync_threads();
  if (thread_x() != 0 && seen == 0)
    return;
  void **at = start;
  unsigned long before = __builtin_readcyclecounter();
#pragma unroll 1
  for (int done = 0; done < steps; done += 32) {
#pragma unroll
    for (int k = 0; k < 32; k++)
      at = (void **)*at;
  }
  cycles[1] = (unsigned long)at;
  cycles[0] = __builtin_readcyclecounter() - before;
}
