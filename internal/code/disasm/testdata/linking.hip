// What the fixtures lack: globals, tables of addresses, indirect and recursive
// calls, several kernels, and names that assembly must quote or tag.
#define DEVICE __attribute__((device))
#define KERNEL extern "C" __attribute__((global)) void

DEVICE int counter = 3;
DEVICE int zeros[100];
DEVICE int *pointers[2] = {&counter, &zeros[7]};
__attribute__((visibility("default"))) DEVICE float exported[3] = {1, 2, 3};
extern __attribute__((visibility("default"))) DEVICE int elsewhere;
static DEVICE const short squares[9] = {0, 1, 4, 9, 16, 25, 36, 49, 64};

__attribute__((noinline)) static DEVICE int twice(int x) { return 2 * x; }
__attribute__((noinline)) static DEVICE int depth(int x) { return x < 2 ? x : depth(x - 1) + depth(x - 2); }
static DEVICE int (*const functions[2])(int) = {twice, depth};

KERNEL y(int *out, int n) { out[0] = functions[n & 1](n) + squares[n] + *pointers[n & 1]; }
KERNEL uses_globals(float *out, int n) { out[0] = exported[n] + elsewhere + counter++; }

template <class T> __attribute__((global)) void halves(T *out, T a, short s) {
  int i = __builtin_amdgcn_workitem_id_x();
  out[i] = out[i] * a + (T)1.5 + (T)(short)(s * 0x3c00);
}
template __attribute__((global)) void halves(_Float16 *, _Float16, short);
template __attribute__((global)) void halves(double *, double, short);
