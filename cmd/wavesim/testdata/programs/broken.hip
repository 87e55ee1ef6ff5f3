// One good launch, and then the mishap that the argument names.
#include "check.h"
#include <cassert>
#include <csignal>
#include <unistd.h>

__global__ void fill(int *x, int n) {
  assert(n > 0);
  x[blockIdx.x * blockDim.x + threadIdx.x] = n;
}

int main(int, char **argv) {
  int *x;
  OK(hipMalloc(&x, 1 << 16));
  fill<<<64, 256>>>(x, 1);
  if (!strcmp(argv[1], "crash"))
    raise(SIGKILL);
  if (!strcmp(argv[1], "interrupt"))
    kill(getppid(), SIGINT), pause();
  if (!strcmp(argv[1], "assert"))
    fill<<<1, 1>>>(x, 0);
  else
    fill<<<65, 256>>>(x, 2);
  puts(hipGetErrorName(hipDeviceSynchronize()));
  return 7;
}
