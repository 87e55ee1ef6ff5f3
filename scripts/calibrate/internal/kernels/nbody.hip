#include "hip.h"

// Every workgroup stages through the same global memory, as the measured kernel does.
KERNEL void nbody(float4 *pos, float4 *vel, int n, float dt, float softening, float4 *stage,
                  float4 *new_pos, float4 *new_vel) {
  unsigned t = thread_x(), g = global_x(), width = block_width();
  float4 own = pos[g];
  float ax = 0, ay = 0, az = 0;

  for (unsigned tile = 0; tile < n / width; tile++) {
    stage[t] = pos[tile * width + t];
    sync_threads();
    for (unsigned j = 0; j < width; j++) {
      float4 other = stage[j];
      float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
      float q = 1.0f / __builtin_sqrtf(dx * dx + dy * dy + dz * dz + softening);
      float pull = other.w * (q * q * q);
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    sync_threads();
  }

  float4 v = vel[g];
  new_pos[g] = {own.x + v.x * dt + ax * 0.5f * dt * dt, own.y + v.y * dt + ay * 0.5f * dt * dt,
                own.z + v.z * dt + az * 0.5f * dt * dt, own.w};
  new_vel[g] = {v.x + ax * dt, v.y + ay * dt, v.z + az * dt, v.w};
}
