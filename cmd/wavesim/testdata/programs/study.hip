// Two kernels with different limits, whose results show any launch that is done twice or without its barrier.
#include "check.h"

__global__ void chase(int *x, int steps) {
  int at = 0;
  for (int i = 0; i < steps; i++)
    at = x[at] + 64 * (i + 1);
  x[2] = at;
  printf("chased %d\n", ++x[1]);
}

__global__ void relay(float *x) {
  __shared__ float passed;
  if (threadIdx.x == 255) {
    float value = x[0];
    for (int i = 0; i < 2000; i++)
      value = value * x[1] + 1;
    passed = value;
  }
  __syncthreads();
  if (threadIdx.x == 0)
    x[2] += passed;
}

int main(int, char **argv) {
  int *links;
  float *x;
  OK(hipMallocManaged(&links, 1 << 20));
  OK(hipMallocManaged(&x, 12));
  x[1] = 1;
  chase<<<1, 1>>>(links, atoi(argv[1]));
  for (int i = 0; i < 2; i++)
    relay<<<1, 256>>>(x);
  OK(hipDeviceSynchronize());
  EXPECT(links[1] == 1 && x[2] == 4000);
}
