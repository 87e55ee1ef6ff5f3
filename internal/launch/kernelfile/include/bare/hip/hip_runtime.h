// HIP's commonest device words over compiler builtins, for a machine without
// HIP's headers or ROCm's device library.
#pragma once
#include <stddef.h>
#include <stdint.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(items, ...) __attribute__((amdgpu_flat_work_group_size(1, items)))
#define WAVESIM_FUNCTION static __device__ __forceinline__

#define WAVESIM_AXIS(axis, value)                                              \
  WAVESIM_FUNCTION unsigned get_##axis() { return value; }                     \
  __declspec(property(get = get_##axis)) unsigned axis;
#define WAVESIM_TRIPLE(name, of)                                               \
  struct wavesim_##name {                                                      \
    WAVESIM_AXIS(x, of(x)) WAVESIM_AXIS(y, of(y)) WAVESIM_AXIS(z, of(z))       \
  };                                                                           \
  static constexpr wavesim_##name name{};
#define WAVESIM_THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define WAVESIM_BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define WAVESIM_BLOCK_SIZE(axis) __builtin_amdgcn_workgroup_size_##axis()
#define WAVESIM_GRID_SIZE(axis) __builtin_amdgcn_grid_size_##axis() / WAVESIM_BLOCK_SIZE(axis)
WAVESIM_TRIPLE(threadIdx, WAVESIM_THREAD)
WAVESIM_TRIPLE(blockIdx, WAVESIM_BLOCK)
WAVESIM_TRIPLE(blockDim, WAVESIM_BLOCK_SIZE)
WAVESIM_TRIPLE(gridDim, WAVESIM_GRID_SIZE)
#define warpSize ((int)__builtin_amdgcn_wavefrontsize())

struct alignas(8) float2 { float x, y; };
struct alignas(16) float4 { float x, y, z, w; };

WAVESIM_FUNCTION void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
WAVESIM_FUNCTION void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define WAVESIM_ATOMIC(name, operation)                                        \
  template <class T, class U> WAVESIM_FUNCTION T name(T *p, U value) {         \
    return __hip_atomic_##operation(p, (T)value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
  }
WAVESIM_ATOMIC(atomicAdd, fetch_add)
WAVESIM_ATOMIC(atomicMin, fetch_min)
WAVESIM_ATOMIC(atomicMax, fetch_max)
WAVESIM_ATOMIC(atomicExch, exchange)

WAVESIM_FUNCTION unsigned __lane_id() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }
template <class T> WAVESIM_FUNCTION T __shfl(T value, int lane, int width = warpSize) {
  int source = (__lane_id() & -width) | (lane & (width - 1));
  return __builtin_bit_cast(T, __builtin_amdgcn_ds_bpermute(4 * source, __builtin_bit_cast(int, value)));
}
template <class T> WAVESIM_FUNCTION T __shfl_xor(T value, int mask, int width = warpSize) {
  return __shfl(value, __lane_id() ^ mask, width);
}
template <class T> WAVESIM_FUNCTION T __shfl_down(T value, int by, int width = warpSize) {
  int lane = __lane_id() & (width - 1);
  return __shfl(value, lane + by < width ? lane + by : lane, width);
}

template <class T> WAVESIM_FUNCTION T min(T a, T b) { return b < a ? b : a; }
template <class T> WAVESIM_FUNCTION T max(T a, T b) { return a < b ? b : a; }
WAVESIM_FUNCTION float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
WAVESIM_FUNCTION float fminf(float a, float b) { return __builtin_fminf(a, b); }
WAVESIM_FUNCTION float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }
WAVESIM_FUNCTION float fabsf(float a) { return __builtin_fabsf(a); }
WAVESIM_FUNCTION float sqrtf(float a) { return __builtin_sqrtf(a); }
WAVESIM_FUNCTION float expf(float a) { return __builtin_expf(a); }
WAVESIM_FUNCTION float logf(float a) { return __builtin_logf(a); }
