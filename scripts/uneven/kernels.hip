// Launches whose work differs between workgroups, or changes as they run.
#define KERNEL extern "C" __global__ void
#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)
#define LAPS _Pragma("unroll 1") for

constexpr unsigned words = 1u << 24;

static __device__ unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

static __device__ float compute(float x, unsigned laps) {
  LAPS(unsigned i = 0; i < laps; i++) x = ((x * 1.01f + 0.3f) * 0.98f + 0.1f) * x + 0.2f;
  return x;
}

// Sums rows that no other workgroup reads soon.
static __device__ float stream(const float *data, unsigned laps) {
  float sum = 0;
  LAPS(unsigned i = 0; i < laps; i++) sum += data[(scramble(blockIdx.x + i * 1000003u) * 256 + threadIdx.x) % words];
  return sum;
}

static __device__ void work(float *data, unsigned laps, unsigned reads) {
  data[ITEM % words] = reads ? stream(data, laps) : compute(threadIdx.x, laps);
}

// The laps go evenly from the first workgroup's to the last's.
KERNEL ramp(float *data, int first, int last, unsigned reads) {
  work(data, first + (last - first) * (float(blockIdx.x) / gridDim.x), reads);
}

// The workgroups from one percentile up to another are heavy.
KERNEL band(float *data, unsigned from, unsigned to, unsigned light, unsigned heavy, unsigned reads) {
  unsigned place = 100.f * blockIdx.x / gridDim.x;
  work(data, from <= place && place < to ? heavy : light, reads);
}

KERNEL every(float *data, unsigned period, unsigned light, unsigned heavy, unsigned reads) {
  work(data, blockIdx.x % period == period / 2 ? heavy : light, reads);
}

// Row lengths follow a power law.
KERNEL sparse(float *data, unsigned shortest, unsigned longest, float tail, unsigned reads) {
  float uniform = (scramble(blockIdx.x) / 256 + 1) / 16777216.f;
  work(data, __builtin_fminf(shortest * __builtin_amdgcn_exp2f(-tail * __builtin_amdgcn_logf(uniform)), longest), reads);
}

// Only the workgroups on and below the diagonal of a square have work.
KERNEL triangle(float *data, unsigned side, unsigned laps, unsigned reads) {
  if (blockIdx.x % side <= float(blockIdx.x) / gridDim.x * side) work(data, laps, reads);
}

// A percentage of the workgroups leave at once.
KERNEL early_exit(float *data, unsigned leaving, unsigned laps, unsigned reads) {
  if (scramble(blockIdx.x) % 100 >= leaving) work(data, laps, reads);
}

// Each block of queries meets the tiles of keys up to its own, through LDS.
KERNEL causal(float *data, unsigned blocks, unsigned laps) {
  __shared__ float tile[256];
  float sum = 0;
  LAPS(unsigned key = 0; key <= blockIdx.x % blocks; key++) {
    tile[threadIdx.x] = data[((blockIdx.x / blocks * blocks + key) * 256 + threadIdx.x) % words];
    __syncthreads();
    sum += compute(tile[(threadIdx.x + key) % 256], laps);
    __syncthreads();
  }
  data[words / 2 + ITEM % (words / 2)] = sum;
}

KERNEL two_loops(float *data, unsigned computed, unsigned read, unsigned readsFirst) {
  float x = readsFirst ? stream(data, read) : 0;
  x = compute(x + threadIdx.x, computed);
  data[ITEM % words] = readsFirst ? x : x + stream(data, read);
}

// One loop misses the caches from one lap up to another, and otherwise hits.
KERNEL phases(float *data, unsigned laps, unsigned from, unsigned to) {
  float sum = 0;
  LAPS(unsigned i = 0; i < laps; i++) sum += data[(ITEM + i * 155648u) % (from <= i && i < to ? words : 1024)];
  data[ITEM % words] = sum;
}

// Rows are read again by the workgroups that are a plane before and after.
KERNEL stencil(float *data, float *out, unsigned plane) {
  unsigned i = ITEM;
  out[i % words] = data[i % words] + data[(i + 1024) % words] + data[(i - 1024) % words] + data[(i + plane) % words] + data[(i - plane) % words];
}

// One wave of each workgroup has most of its work.
KERNEL one_wave(float *data, unsigned light, unsigned heavy) { work(data, threadIdx.x < 64 ? heavy : light, 0); }

KERNEL queue(float *data, unsigned *next, unsigned tasks, unsigned laps) {
  for (;;) {
    unsigned task = 0;
    if (threadIdx.x % 64 == 0) task = __hip_atomic_fetch_add(next, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    if ((task = __builtin_amdgcn_readfirstlane(task)) >= tasks * gridDim.x) return;
    work(data, scramble(task) % laps, 0);
  }
}

// The laps rise and fall along the grid, so many times.
KERNEL ripple(float *data, unsigned crests, unsigned most, unsigned reads) {
  float phase = float(blockIdx.x) / gridDim.x * crests;
  work(data, most * __builtin_fabsf(2 * (phase - unsigned(phase)) - 1), reads);
}

// Each lane iterates until it escapes, as in the Mandelbrot set. A row of the image has 64 workgroups.
KERNEL escape(float *data, unsigned most) {
  float a = ITEM % 16384 / 16384.f * 3 - 2, b = blockIdx.x / 64 * 64.f / gridDim.x * 2.4f - 1.2f, x = 0, y = 0;
  unsigned laps = 0;
  LAPS(; laps < most && x * x + y * y < 4; laps++) {
    float next = x * x - y * y + a;
    y = 2 * x * y + b, x = next;
  }
  data[ITEM % words] = laps;
}

// Each wave sums a row of its own length, whose entries pick from a vector that all share.
KERNEL gather(float *data, unsigned longest, unsigned columns) {
  unsigned row = ITEM / 64, draw = scramble(row) % 1024;
  float sum = 0;
  LAPS(unsigned i = 0; i <= longest * draw * draw >> 20; i++) sum += data[(scramble(row + i) * 16 + threadIdx.x % 64) % columns];
  data[words / 2 + ITEM % (words / 2)] = sum;
}
