// One layer of a bitonic network. Half of the work-items have nothing to do.
#include "hip.h"

KERNEL void bitonic(unsigned *keys, int distance, int run) {
  int low = global_x(), high = low ^ distance;
  if (high <= low)
    return;
  unsigned first = keys[low], second = keys[high];
  if (low & run ? first < second : first > second)
    keys[low] = second, keys[high] = first;
}
