# Adds the files for the examples that take other tools.
cp fixtures/kernels/saxpy.hip fixtures/kernels/device.h .
cp saxpy.hip k.hip
echo 'kernel void k(global int *x) { *x = 1; }' >k.cl
cat >app.hip <<'PROGRAM'
#include <hip/hip_runtime.h>
__global__ void saxpy(float *y) { y[threadIdx.x] += 2; }
__global__ void gemm(float *y) { y[threadIdx.x] *= 2; }
int main() {
  float *y;
  if (hipMalloc(&y, 1024))
    return 1;
  saxpy<<<1, 256>>>(y);
  for (int i = 0; i < 3; i++)
    gemm<<<1, 256>>>(y);
  return hipDeviceSynchronize();
}
PROGRAM
clang++-22 --offload-arch=gfx942 -O2 -w -D__AMDGCN_WAVEFRONT_SIZE=64 --rocm-path=/usr \
  --rocm-device-lib-path="$WAVESIM_DEVICE_LIBS" -include internal/launch/kernelfile/include/rocm5.h app.hip -lamdhip64 -o app

# The Python examples read these.
wavesim convert out/run_results.json run.parquet
cp -R cmd/wavesim/testdata/stored/v1/dataset data
