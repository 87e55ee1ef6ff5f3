// Kernels as a textbook first writes them, each before its edit. textbook.go has the edits.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void

KERNEL tree_sum(const float *in, float *sums) {
  __shared__ float part[1024];
  unsigned t = threadIdx.x;
  part[t] = in[blockIdx.x * blockDim.x + t];
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    if (t % (2 * step) == 0) part[t] += part[t + step];
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}

KERNEL matrix_vector(const float *matrix, const float *x, float *y, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, rows = gridDim.x * blockDim.x;
  float dot = 0;
#pragma unroll 8
  for (int column = 0; column < n; column++)
    dot += matrix[row * n + column] * x[column];
  y[row] = dot;
}

KERNEL product(const float *a, const float *b, float *c, int n) {
  constexpr int rows = 1;
  int row = blockIdx.y * rows, column = blockIdx.x * blockDim.x + threadIdx.x;
  float total[rows] = {};
#pragma unroll 8
  for (int k = 0; k < n; k++)
    for (int r = 0; r < rows; r++)
      total[r] += a[(row + r) * n + k] * b[k * n + column];
  for (int r = 0; r < rows; r++)
    c[(row + r) * n + column] = total[r];
}

KERNEL dot_product(const float *a, const float *b, float *result) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float term = a[i] * b[i];
  unsafeAtomicAdd(result + threadIdx.x % 2, term);
}

__device__ float damp(float x) { return x * 0.999 + 0.001 / (1.0 + x * x); }

KERNEL decay(float *state, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float level = state[i];
  for (int s = 0; s < steps; s++)
    level = damp(level);
  state[i] = level;
}

KERNEL oscillate(float *phases, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float phase = phases[i];
  for (int s = 0; s < steps; s++)
    phase += 0.1f * sinf(phase + s);
  phases[i] = phase;
}

KERNEL hash(unsigned *keys, unsigned buckets, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned key = keys[i];
  for (int r = 0; r < rounds; r++)
    key = (key + r) % buckets ^ key >> 3;
  keys[i] = key;
}

KERNEL narrow_groups(float *values, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float u = values[i], v = u + 1, w = u + 2;
#pragma unroll 8
  for (int s = 0; s < steps; s++) {
    u = u * v + w;
    v = v * w - u;
    w = w * u + 0.5f;
  }
  values[i] = u + v + w;
}

KERNEL brighten(unsigned char *pixels) {
  using Pixels = unsigned char __attribute__((ext_vector_type(1)));
  Pixels *own = (Pixels *)pixels + blockIdx.x * blockDim.x + threadIdx.x;
  *own = *own / 2 + 100;
}

KERNEL tally(const unsigned *keys, unsigned *out, int n) {
  __shared__ unsigned counts[256][32];
  for (int b = 0; b < 32; b++)
    counts[threadIdx.x][b] = 0;
  unsigned key = keys[blockIdx.x * blockDim.x + threadIdx.x];
  for (int j = 0; j < n; j++)
    counts[threadIdx.x][j * j % 32] += key + j;
  out[blockIdx.x * blockDim.x + threadIdx.x] = counts[threadIdx.x][key % 32];
}

KERNEL uneven_rounds(float *values, int steps) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 9 * 1024; i += gridDim.x * blockDim.x) {
    float z = values[i];
#pragma unroll 16
    for (int s = 0; s < steps; s++)
      z = z * z + 0.2f;
    values[i] = z;
  }
}

KERNEL lookup(const float *in, const unsigned *indices, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float table[64];
  for (int j = 0; j < 64; j++)
    table[j] = in[i] * j;
  float picked = 0;
  for (int j = 0; j < n; j++)
    picked += table[(indices[i] + j * 5) % 64];
  out[i] = picked;
}
