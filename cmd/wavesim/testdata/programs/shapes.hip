// A grid that ends in partial workgroups, and a stack beyond the default.
#include "check.h"
#include <hip/hip_ext.h>

// HIP 5.2's headers lack it.
extern "C" hipError_t hipDeviceSetLimit(hipLimit_t, size_t);
extern "C" hipError_t hipGetFuncBySymbol(hipFunction_t *, const void *);

enum { WIDTH = 70, HEIGHT = 9, PITCH = 128 };

// Each work-item learns how many its workgroup has.
__global__ void count(int *out) {
  __shared__ int items;
  if (threadIdx.x + threadIdx.y == 0)
    items = 0;
  __syncthreads();
  atomicAdd(&items, 1);
  __syncthreads();
  out[(blockIdx.y * 4 + threadIdx.y) * PITCH + blockIdx.x * 64 + threadIdx.x] = items == blockDim.x * blockDim.y ? items : -1;
}

__device__ __noinline__ int sumDown(int n) {
  volatile int frame[64];
  frame[n % 64] = n;
  return n ? sumDown(n - 1) + frame[n % 64] : 0;
}

__global__ void recurse(int *out, int depth) { *out = sumDown(depth); }

int main() {
  int *out;
  hipFunction_t f;
  void *args[] = {&out};
  OK(hipMallocManaged(&out, 4 * PITCH * 16));
  OK(hipGetFuncBySymbol(&f, (void *)count));
  OK(hipExtModuleLaunchKernel(f, WIDTH, HEIGHT, 1, 64, 4, 1, 0, 0, args, nullptr));
  for (int y = 0; y < 16; y++)
    for (int x = 0; x < PITCH; x++)
      EXPECT(out[y * PITCH + x] == (x >= WIDTH || y >= HEIGHT ? 0 : (x < 64 ? 64 : 6) * (y < 8 ? 4 : 1)));

  OK(hipDeviceSetLimit((hipLimit_t)0, 100000));
  recurse<<<1, 1>>>(out, 200);
  OK(hipDeviceSynchronize());
  EXPECT(*out == 200 * 201 / 2);
  puts("passed");
}
