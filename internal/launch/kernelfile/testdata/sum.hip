#include <hip/hip_runtime.h>

__global__ void __launch_bounds__(256) sum(const float *x, float *out) {
  __shared__ float part[256];
  part[threadIdx.x] = sqrtf(x[blockIdx.x * blockDim.x + threadIdx.x]) / gridDim.x;
  __syncthreads();
  atomicAdd(out, __shfl_down(part[255 - threadIdx.x], 1));
}
