// A library that prints the release of HIP that it is answered as.
#include "check.h"

extern "C" void describe() {
  int *x, version;
  hipPointerAttribute_t attributes;
  OK(hipMalloc(&x, 4));
  OK(hipRuntimeGetVersion(&version));
  OK(hipPointerGetAttributes(&attributes, x));
  printf("release %d, device memory is %d\n", version / 10000000, attributes.memoryType);
}
