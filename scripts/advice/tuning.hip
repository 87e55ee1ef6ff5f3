// The HIP kernels of the pairs that the findings were tuned on, each before its edit. tuning.go has the edits.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void

KERNEL transpose(const float *in, float *out, int n) {
  __shared__ float tile[32][32];
  int x = threadIdx.x, y = threadIdx.y;
  for (int j = 0; j < 32; j += 8)
    tile[y + j][x] = in[(blockIdx.y * 32 + y + j) * n + blockIdx.x * 32 + x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8)
    out[(blockIdx.x * 32 + y + j) * n + blockIdx.y * 32 + x] = tile[x][y + j];
}

KERNEL add_matrices(const float *a, const float *b, float *c, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y;
  c[row * n + column] = a[row * n + column] + b[row * n + column];
}

struct Particle {
  float x, y, z, mass, vx, vy, vz, charge;
};

KERNEL weigh(const Particle *particles, const float *masses, float *weights, float gravity) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  weights[i] = gravity * particles[i].mass;
}

KERNEL histogram(const unsigned *values, unsigned *bins, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    unsigned bin = values[i] * 2654435761u >> 24;
    atomicAdd(&bins[bin], 1);
  }
}

KERNEL moving_sum(const float *in, float *out, int steps, int width) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float window[32] = {}, sum = 0, value = in[i];
  int slot = 0;
  for (int step = 0; step < steps; step++) {
    value = value * 0.99f + 0.1f;
    sum += value - window[slot];
    window[slot] = value;
    slot = slot + 1 == width ? 0 : slot + 1;
  }
  out[i] = sum;
}

KERNEL outer_products(const float *a, const float *b, float *c, int depth) {
  constexpr int side = 13;
  int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  float sums[side][side] = {};
  for (int k = 0; k < depth; k++) {
#pragma unroll
    for (int r = 0; r < side; r++) {
      float left = a[(k * side + r) * 256 + threadIdx.x];
#pragma unroll
      for (int s = 0; s < side; s++)
        sums[r][s] += left * b[k * side + s];
    }
  }
  float largest = 0;
#pragma unroll
  for (int r = 0; r < side * side; r++)
    largest = fmaxf(largest, sums[r / side][r % side]);
  c[i % n] = largest;
}

KERNEL two_species(float *state, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = state[i], y = 0.5f;
  if (i % 2 == 0) {
    for (int s = 0; s < steps; s++) {
      x = 3.7f * x * (1 - x);
      y = y * 0.9f + x * x;
    }
  } else {
    for (int s = 0; s < steps; s++) {
      y = 1 - 1.4f * x * x + 0.3f * y;
      x = fminf(y * x, 0.9f) - 0.1f;
    }
  }
  state[i] = x + y;
}

KERNEL relax(float *state, float damping, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float position = state[i], velocity = 0;
  for (int s = 0; s < steps; s++) {
    float force = 1 - position * position * position;
    velocity = (velocity + force) / damping;
    position += 0.01f * velocity;
  }
  state[i] = position;
}

KERNEL potential(const float4 *bodies, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 own = bodies[i];
  float sum = 0;
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    float square = dx * dx + dy * dy + dz * dz + 0.01f;
    sum += other.w * (1.0f / sqrtf(square));
  }
  out[i] = sum;
}

KERNEL smooth(const float *in, float *out) {
  __shared__ float line[12288];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  line[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = line[threadIdx.x] + 0.5f * (line[threadIdx.x ^ 1] + line[threadIdx.x ^ 2]);
}

KERNEL scale(const float *in, float *out, float factor, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = factor * in[i];
}

KERNEL column_sums(const float *matrix, float *sums, int rows, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
#pragma unroll 1
  for (int row = 0; row < rows; row++)
    sum += matrix[row * columns + column];
  sums[column] = sum;
}

using Quad = float __attribute__((ext_vector_type(4)));

KERNEL blend(const Quad *a, const Quad *b, Quad *c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = a[i] + b[i];
}
