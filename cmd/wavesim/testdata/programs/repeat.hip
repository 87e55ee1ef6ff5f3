// Repeats a launch until it is reused, changes its input in one of HIP's ways, and checks the next result.
#include "check.h"

__device__ int offset;

__global__ void sum(int *total, const int *a, const int *b) { total[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x] + offset; }
__global__ void set(int *a, int value) { a[63] = value; }
__global__ void greet() { printf("greeted\n"); }

int main() {
  const size_t bytes = 64 * sizeof(int);
  int *total, *a, *pinned, seven = 7, hundred = 100;
  OK(hipMalloc(&total, bytes));
  OK(hipMalloc(&a, bytes));
  OK(hipHostMalloc(&pinned, bytes));
  OK(hipMemset(a, 0, bytes));
  memset(pinned, 0, bytes);
  auto repeat = [&] {
    int first, last;
    for (int i = 0; i < 6; i++) {
      sum<<<1, 64>>>(total, a, pinned);
      OK(hipMemcpy(i == 0 ? &first : &last, total + 63, sizeof(int), hipMemcpyDeviceToHost));
    }
    EXPECT(first == last);
    return last;
  };
  EXPECT(repeat() == 0);
  set<<<1, 1>>>(a, 5);
  EXPECT(repeat() == 5);
  OK(hipMemset(a, 0, bytes));
  EXPECT(repeat() == 0);
  OK(hipMemcpy(a + 63, &seven, sizeof(int), hipMemcpyHostToDevice));
  EXPECT(repeat() == 7);
  OK(hipDeviceSynchronize());
  pinned[63] = 10;
  EXPECT(repeat() == 17);
  OK(hipMemcpy(a, total, bytes, hipMemcpyDeviceToDevice));
  EXPECT(repeat() == 27);
  OK(hipMemcpyToSymbol(HIP_SYMBOL(offset), &hundred, sizeof(int)));
  EXPECT(repeat() == 127);
  OK(hipMemset(total, 0, bytes));
  EXPECT(repeat() == 127);
  for (int i = 0; i < 6; i++)
    greet<<<1, 1>>>();
  OK(hipDeviceSynchronize());
  puts("passed");
}
