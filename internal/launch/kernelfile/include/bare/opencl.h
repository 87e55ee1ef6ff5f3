// OpenCL's commonest functions over compiler builtins, for a machine without
// ROCm's device library.
#define WAVESIM_FUNCTION static inline __attribute__((overloadable, always_inline, unused))
#define WAVESIM_AXIS(name, d, beyond)                                          \
  (d == 0   ? __builtin_amdgcn_##name##_x()                                    \
   : d == 1 ? __builtin_amdgcn_##name##_y()                                    \
   : d == 2 ? __builtin_amdgcn_##name##_z()                                    \
            : beyond)

WAVESIM_FUNCTION size_t get_local_id(uint d) { return WAVESIM_AXIS(workitem_id, d, 0); }
WAVESIM_FUNCTION size_t get_group_id(uint d) { return WAVESIM_AXIS(workgroup_id, d, 0); }
WAVESIM_FUNCTION size_t get_local_size(uint d) { return WAVESIM_AXIS(workgroup_size, d, 1); }
WAVESIM_FUNCTION size_t get_global_size(uint d) { return WAVESIM_AXIS(grid_size, d, 1); }
WAVESIM_FUNCTION size_t get_num_groups(uint d) { return (uint)get_global_size(d) / (uint)get_local_size(d); }
WAVESIM_FUNCTION size_t get_global_id(uint d) { return get_group_id(d) * get_local_size(d) + get_local_id(d); }

WAVESIM_FUNCTION void barrier(cl_mem_fence_flags flags) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define WAVESIM_FLOAT(T, suffix)                                               \
  WAVESIM_FUNCTION T fma(T a, T b, T c) { return __builtin_fma##suffix(a, b, c); } \
  WAVESIM_FUNCTION T mad(T a, T b, T c) { return a * b + c; }                  \
  WAVESIM_FUNCTION T fmin(T a, T b) { return __builtin_fmin##suffix(a, b); }   \
  WAVESIM_FUNCTION T fmax(T a, T b) { return __builtin_fmax##suffix(a, b); }   \
  WAVESIM_FUNCTION T fabs(T a) { return __builtin_fabs##suffix(a); }           \
  WAVESIM_FUNCTION T floor(T a) { return __builtin_floor##suffix(a); }         \
  WAVESIM_FUNCTION T sqrt(T a) { return __builtin_sqrt##suffix(a); }
#define WAVESIM_ORDER(T)                                                       \
  WAVESIM_FUNCTION T min(T a, T b) { return b < a ? b : a; }                   \
  WAVESIM_FUNCTION T max(T a, T b) { return a < b ? b : a; }
#define WAVESIM_ATOMIC(name, T, space)                                         \
  WAVESIM_FUNCTION T atomic_##name(volatile space T *p, T value) {             \
    return __atomic_fetch_##name(p, value, __ATOMIC_RELAXED);                  \
  }
#define WAVESIM_ATOMICS(T, space)                                              \
  WAVESIM_ATOMIC(add, T, space) WAVESIM_ATOMIC(sub, T, space)                  \
  WAVESIM_ATOMIC(min, T, space) WAVESIM_ATOMIC(max, T, space)                  \
  WAVESIM_FUNCTION T atomic_inc(volatile space T *p) { return atomic_add(p, (T)1); }

WAVESIM_FLOAT(float, f)
WAVESIM_FLOAT(double, )
WAVESIM_FUNCTION float exp(float a) { return __builtin_expf(a); }
WAVESIM_FUNCTION float log(float a) { return __builtin_logf(a); }
WAVESIM_ORDER(int)
WAVESIM_ORDER(uint)
WAVESIM_ORDER(long)
WAVESIM_ORDER(ulong)
WAVESIM_ORDER(float)
WAVESIM_ATOMICS(int, global)
WAVESIM_ATOMICS(uint, global)
WAVESIM_ATOMICS(int, local)
WAVESIM_ATOMICS(uint, local)
