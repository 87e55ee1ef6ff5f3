// Templates, structs by value, dynamic LDS, globals, atomics, shuffles and printf.
#include "check.h"

struct Line { char tag; double slope; float offset[3]; };
__constant__ int weights[4];
__device__ unsigned visits = 5;
__managed__ int shared_with_host = 40;

template <class T> __global__ void apply(T *y, Line line) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = line.slope * i + line.offset[2] + line.tag;
}

__global__ void reverse(int *x) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = x[threadIdx.x] * weights[threadIdx.x % 4];
  __syncthreads();
  x[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
  atomicAdd(&visits, 1);
}

__global__ void total(const float *x, float *sum) {
  float part = x[blockIdx.x * blockDim.x + threadIdx.x];
  for (int by = warpSize / 2; by > 0; by /= 2)
    part += __shfl_down(part, by);
  if (threadIdx.x % warpSize == 0)
    atomicAdd(sum, part);
}

__global__ void speak() {
  if (threadIdx.x == 3 && blockIdx.x == 1)
    printf("work-item %d of %s has %5.2f and %d\n", (int)threadIdx.x, "a rather long name, in several packets", 0.25, shared_with_host += 2);
}

int main() {
  const int n = 4096;
  float *y, *sum;
  int *x;
  OK(hipMalloc(&y, n * sizeof *y));
  OK(hipMallocManaged(&sum, sizeof *sum));
  OK(hipHostMalloc(&x, n * sizeof *x));
  apply<<<n / 256, 256>>>(y, Line{1, 0.5, {0, 0, 2}});
  apply<<<1, 128>>>(x, Line{0, 1, {}});
  *sum = 0;
  hipLaunchKernelGGL(total, n / 128, 128, 0, 0, y, sum);
  OK(hipDeviceSynchronize());
  EXPECT(*sum == 3 * n + n * (n - 1) / 4);

  int values[] = {1, 2, 3, 4};
  unsigned count;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(weights), values, sizeof values));
  reverse<<<1, 128, 128 * sizeof(int)>>>(x);
  OK(hipMemcpyFromSymbol(&count, HIP_SYMBOL(visits), sizeof count));
  EXPECT(x[0] == 127 * 4 && x[126] == 2 && count == 133);

  puts("before");
  speak<<<2, 64>>>();
  OK(hipDeviceSynchronize());
  EXPECT(shared_with_host == 42);
  OK(hipFree(y));
  OK(hipFree(sum));
  OK(hipHostFree(x));
  puts("passed");
}
