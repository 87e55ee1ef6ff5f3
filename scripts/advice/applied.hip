// Kernels as applications have them, each before its edit. applied.go has the edits.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void

KERNEL jacobi(const float *old, float *next, int pitch) {
  int y = blockIdx.x * blockDim.x + threadIdx.x + 1, x = blockIdx.y * blockDim.y + threadIdx.y + 1;
  int at = y * pitch + x;
  next[at] = 0.25f * (old[at - 1] + old[at + 1] + old[at - pitch] + old[at + pitch]);
}

__device__ float squash(float x) { return 1 / (1 + expf(-x)); }

KERNEL recurrent_cell(const float *weights, float *hidden, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float h = hidden[i], w = weights[i];
  for (int t = 0; t < steps; t++)
    h = squash(w * h + 0.1f);
  hidden[i] = h;
}

KERNEL refine_corners(float *cells, int rounds) {
  int t = threadIdx.x;
  if (t % 4 != 0) return;
  float *corner = cells + blockIdx.x * blockDim.x + t;
  float a = *corner, b = 1 - a;
  for (int r = 0; r < rounds; r++) {
    a = a * (1.5f - 0.5f * b * a * a);
    b = 0.5f * (b + a * b) + 0.01f;
  }
  *corner = a + b;
}

KERNEL gram(const float *points, float *products, int n, int depth) {
  __shared__ float near[32][32], far[32][32];
  int tx = threadIdx.x, ty = threadIdx.y;
  float product = 0;
  for (int first = 0; first < depth; first += 32) {
    near[ty][tx] = points[(blockIdx.y * 32 + ty) * depth + first + tx];
    far[ty][tx] = points[(blockIdx.x * 32 + ty) * depth + first + tx];
    __syncthreads();
    for (int d = 0; d < 32; d++)
      product += near[ty][d] * far[tx][d];
    __syncthreads();
  }
  products[(blockIdx.y * 32 + ty) * n + blockIdx.x * 32 + tx] = product;
}

KERNEL column_peaks(const int *image, int *peaks, int rows) {
  int column = threadIdx.x, peak = 0;
  for (int r = blockIdx.x * rows; r < (blockIdx.x + 1) * rows; r++)
    atomicMax(&peaks[column], image[r * blockDim.x + column]);
}

__device__ __attribute__((noinline)) void rotate(float *state, float by) {
  for (int j = 0; j < 8; j++)
    state[j] = state[j] * by + state[(j + 1) % 8];
}

KERNEL mix(float *seeds, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float state[8];
  for (int j = 0; j < 8; j++)
    state[j] = seeds[i] + j;
  for (int r = 0; r < rounds; r++)
    rotate(state, 0.25f);
  seeds[i] = state[0] + state[5];
}

using Real = double;

KERNEL leapfrog(Real *position, Real *velocity, const Real *force, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    Real v = velocity[i] + Real(0.01) * force[i];
    position[i] += Real(0.01) * v;
    velocity[i] = v;
  }
}
