// The potential at each point of a cubic lattice, from the atoms within a cutoff.
#include "hip.h"

KERNEL void coulomb(const float4 *__restrict atoms, Out potential, int count, int side, float spacing, float cutoff_squared) {
  int i = global_x();
  if (i >= side * side * side)
    return;
  float x = i % side * spacing, y = i / side % side * spacing, z = i / (side * side) * spacing, sum = 0;
  for (int a = 0; a < count; a++) {
    float4 atom = atoms[a];
    float dx = x - atom.x, dy = y - atom.y, dz = z - atom.z, squared = dx * dx + dy * dy + dz * dz;
    if (squared < cutoff_squared && squared > 1e-12f)
      sum += atom.w / __builtin_sqrtf(squared);
  }
  potential[i] = sum;
}
