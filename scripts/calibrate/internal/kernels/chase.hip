// One lane follows a chain of links, and reports the cycles that took.
#include "hip.h"

// The lap before is too long to follow, so the whole workgroup reads it, in order. Then only one lane goes on.
INLINE bool leads(const char *nodes, const unsigned *lap, int lap_length) {
  int seen = 0;
  for (int i = thread_x(); i < lap_length; i += block_width())
    seen += nodes[lap[i] + 8];
  sync_threads();
  return thread_x() == 0 || seen != 0;
}

// The links are pointers.
KERNEL void chase(char *nodes, const unsigned *lap, int lap_length, unsigned start, int steps, unsigned long *cycles) {
  if (!leads(nodes, lap, lap_length))
    return;
  void **at = (void **)(nodes + start);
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

// The links are indices of words, and go through the scalar cache. The first of two runs warms that.
KERNEL void scalar_chase(char *nodes, const unsigned *lap, int lap_length, unsigned start, int steps, unsigned long *cycles) {
  if (!leads(nodes, lap, lap_length))
    return;
  auto words = (const __attribute__((address_space(4))) unsigned *)(unsigned long)nodes;
  unsigned at = start / 4;
#pragma unroll 1
  for (int run = 0; run < 2; run++) {
    unsigned long before = __builtin_readcyclecounter();
    for (unsigned long done = 0; done < (unsigned long)steps; done++)
      at = words[at];
    cycles[1] = at;
    cycles[0] = __builtin_readcyclecounter() - before;
  }
}
