// What the device library does through the runtime: malloc, and a barrier for the whole grid.
#include "check.h"
#include <hip/hip_cooperative_groups.h>

extern "C" __device__ unsigned long long __ockl_dm_alloc(unsigned long long size);

__global__ void pass_round(int **boxes, int *got) {
  if (threadIdx.x == 0)
    *(boxes[blockIdx.x] = (int *)__ockl_dm_alloc(sizeof(int))) = 10 + blockIdx.x;
  cooperative_groups::this_grid().sync();
  got[blockIdx.x] = *boxes[(blockIdx.x + 1) % gridDim.x];
}

int main() {
  int **boxes, *got;
  OK(hipMalloc(&boxes, 3 * sizeof *boxes));
  OK(hipMallocManaged(&got, 3 * sizeof *got));
  void *args[] = {&boxes, &got};
  OK(hipLaunchCooperativeKernel((void *)pass_round, 3, 64, args, 0, 0));
  EXPECT(got[0] == 11 && got[2] == 10);
  puts("passed");
}
