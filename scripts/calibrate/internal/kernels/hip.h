// What HIP's headers would provide, in the forms that compile to the same code.
#pragma once

#define KERNEL extern "C" __attribute__((global))
#define INLINE static __attribute__((device)) inline __attribute__((always_inline))
#define SHARED __attribute__((shared))
#define LAUNCH_BOUNDS(work_items) __attribute__((amdgpu_flat_work_group_size(1, work_items)))

// HIP's vector types are structs, whose operators work on the native vectors.
typedef float float2 __attribute__((ext_vector_type(2)));
typedef float float4 __attribute__((ext_vector_type(4)));
typedef unsigned uint2 __attribute__((ext_vector_type(2)));

extern "C" {
__attribute__((device, const)) unsigned long __ockl_get_num_groups(unsigned axis);
__attribute__((device)) float __ocml_sin_f32(float);
__attribute__((device)) float __ocml_cos_f32(float);
__attribute__((device, const)) float __ocml_atan2_f32(float, float);
__attribute__((device)) double __ocml_sin_f64(double);
__attribute__((device, pure)) double __ocml_pow_f64(double, double);
}

INLINE unsigned thread_x() { return __builtin_amdgcn_workitem_id_x(); }
INLINE unsigned thread_y() { return __builtin_amdgcn_workitem_id_y(); }
INLINE unsigned block_x() { return __builtin_amdgcn_workgroup_id_x(); }
INLINE unsigned block_y() { return __builtin_amdgcn_workgroup_id_y(); }
INLINE unsigned block_z() { return __builtin_amdgcn_workgroup_id_z(); }
INLINE unsigned block_width() { return __builtin_amdgcn_workgroup_size_x(); }
INLINE unsigned block_height() { return __builtin_amdgcn_workgroup_size_y(); }
INLINE unsigned grid_width() { return __ockl_get_num_groups(0); }
INLINE unsigned grid_height() { return __ockl_get_num_groups(1); }
INLINE unsigned global_x() { return block_x() * block_width() + thread_x(); }
INLINE unsigned global_y() { return block_y() * block_height() + thread_y(); }

INLINE void sync_threads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// The value that a lane of this wave of 64 holds.
INLINE double shuffle(double value, int lane) {
  int self = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  int address = ((lane & 63) + (self & ~63)) << 2;
  uint2 words = __builtin_bit_cast(uint2, value);
  words.x = __builtin_amdgcn_ds_bpermute(address, words.x);
  words.y = __builtin_amdgcn_ds_bpermute(address, words.y);
  return __builtin_bit_cast(double, words);
}

INLINE int smaller(int a, int b) { return a < b ? a : b; }
INLINE int larger(int a, int b) { return a > b ? a : b; }

// Arrays that no other argument overlaps.
typedef const float *__restrict In;
typedef float *__restrict Out;
typedef const int *__restrict Indices;
