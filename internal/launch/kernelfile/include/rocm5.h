// Lets HIP 5's headers work with a current clang and device library, which no
// longer have some functions that they call. Give it to clang with -include.
#pragma once
#include <hip/hip_runtime.h>

#if HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR < 5
extern "C" __device__ inline void __atomic_work_item_fence(
    __cl_mem_fence_flags, __memory_order, __memory_scope scope) {
  if (scope == __memory_scope_work_group)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  else if (scope == __memory_scope_device)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  else
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}

// These two are for hip_fp16.h.
typedef _Float16 wavesim_half2 __attribute__((ext_vector_type(2)));
__device__ inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 x) { return __builtin_amdgcn_rcph(x); }
__device__ inline wavesim_half2 __llvm_amdgcn_rcp_2f16(wavesim_half2 x) {
  return {__llvm_amdgcn_rcp_f16(x.x), __llvm_amdgcn_rcp_f16(x.y)};
}
#endif
