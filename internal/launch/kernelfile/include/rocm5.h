// Lets HIP 5's headers work with a current clang and device library, which no
// longer has the fence that they call. Give it to clang with -include.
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
#endif
