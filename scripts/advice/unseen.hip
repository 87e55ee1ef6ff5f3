// The HIP kernels of the pairs that no tuning has seen, each before its edit. unseen.go has the edits.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void

KERNEL encode(const float *positions, float *features) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  float power = 1, position = positions[i];
#pragma unroll 1
  for (int f = 0; f < 16; f++) {
    power *= position;
    features[i * 16 + f] = power;
  }
}

KERNEL power_iteration(float2 *vectors, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float2 v = vectors[i];
  for (int s = 0; s < steps; s++) {
    float x = 2 * v.x + v.y, y = v.x + 3 * v.y;
    float shrink = 1 / sqrtf(x * x + y * y + 1e-9f);
    v = {x * shrink, y * shrink};
  }
  vectors[i] = v;
}

KERNEL digit_sums(unsigned *numbers, unsigned base, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned number = numbers[i], sum = 0;
  for (int j = 0; j < count; j++) {
    sum += number % base;
    number = number * 5 + sum;
  }
  numbers[i] = sum;
}

KERNEL segment_scan(const float *in, float *out) {
  constexpr int length = 16, pitch = 16;
  __shared__ float segments[256 * pitch];
  int t = threadIdx.x, first = blockIdx.x * 256 * length;
  for (int j = t; j < 256 * length; j += 256)
    segments[j / length * pitch + j % length] = in[first + j];
  __syncthreads();
  float running = 0;
#pragma unroll 1
  for (int j = 0; j < 8 * length; j++)
    running = segments[t * pitch + j % length] += 0.5f * running;
  out[blockIdx.x * 256 + t] = running;
}

KERNEL substep(float *cells) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool stiff = threadIdx.x % 8 == 0;
  float c = cells[i];
  for (int s = 0; s < (stiff ? 400 : 10); s++)
    c += 0.01f * (c - c * c * c) * (1 + 0.1f * c);
  cells[i] = c;
}

KERNEL bin_rows(const unsigned *keys, unsigned *out, int rows) {
  __shared__ unsigned bins[8192];
  bins[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll 1
  for (int r = 0; r < rows; r++)
    atomicAdd(&bins[keys[(blockIdx.x * rows + r) * blockDim.x + threadIdx.x] % blockDim.x], 1);
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = bins[threadIdx.x];
}

KERNEL polynomial(const float *__restrict__ coefficients, float *__restrict__ values, int degree) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = values[i], y = 0;
#pragma unroll 1
  for (int d = 0; d < degree; d++)
    y = y * x + coefficients[d];
  values[i] = y;
}
