// Debian's rocPRIM, rocRAND and rocSPARSE, and half precision, each against the host.
#include "check.h"
#include <algorithm>
#include <array>
#include <hip/hip_fp16.h>
#include <numeric>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_scan.hpp>
#include <rocrand/rocrand.h>
#include <rocsparse/rocsparse.h>

template <class T> static T *managed(size_t count) {
  T *memory;
  OK(hipMallocManaged(&memory, count * sizeof(T)));
  return memory;
}

__global__ void halves(float *x) {
  __half2 pair = h2rcp(__floats2half2_rn(x[0], x[1]));
  x[0] = __low2float(pair), x[1] = __high2float(pair), x[2] = hrcp(hsqrt(__half(x[2])));
}

static void halfPrecision() {
  float *x = managed<float>(3);
  x[0] = 2, x[1] = -8, x[2] = 16;
  halves<<<1, 1>>>(x);
  EXPECT(x[0] == 0.5f && x[1] == -0.125f && x[2] == 0.25f);
}

static void primitives() {
  const size_t n = 20000;
  unsigned *in = managed<unsigned>(n), *out = managed<unsigned>(n);
  std::generate_n(in, n, rand);
  std::vector<unsigned> want(n);
  size_t bytes;
  OK(rocprim::inclusive_scan(nullptr, bytes, in, out, n));
  OK(rocprim::inclusive_scan(managed<char>(bytes), bytes, in, out, n));
  std::partial_sum(in, in + n, want.begin());
  EXPECT(std::equal(out, out + n, want.begin()));

  OK(rocprim::radix_sort_keys(nullptr, bytes, in, out, n));
  OK(rocprim::radix_sort_keys(managed<char>(bytes), bytes, in, out, n));
  std::sort(in, in + n);
  EXPECT(std::equal(out, out + n, in));
}

// Philox4x32-10, as Salmon and others define it in "Parallel random numbers: as easy as 1, 2, 3".
static std::array<unsigned, 4> philox(unsigned counter, unsigned seed) {
  std::array<unsigned, 4> x = {counter};
  for (unsigned round = 0; round < 10; round++) {
    uint64_t a = 0xD2511F53ull * x[0], b = 0xCD9E8D57ull * x[2];
    x = {unsigned(b >> 32) ^ x[1] ^ (seed + round * 0x9E3779B9), unsigned(b), unsigned(a >> 32) ^ x[3] ^ round * 0xBB67AE85, unsigned(a)};
  }
  return x;
}

static void randomNumbers() {
  const size_t n = 4096;
  unsigned *out = managed<unsigned>(n);
  rocrand_generator generator;
  EXPECT(!rocrand_create_generator(&generator, ROCRAND_RNG_PSEUDO_PHILOX4_32_10) && !rocrand_set_seed(generator, 7));
  EXPECT(!rocrand_generate(generator, out, n));
  for (size_t i = 0; i < n; i++)
    EXPECT(out[i] == philox(i / 4, 7)[i % 4]);
}

// The matrix has 1 on its diagonal and -1 below, so each row of the solve waits for the one before.
static void sparse() {
  const int n = 500, entries = 2 * n - 1;
  int *starts = managed<int>(n + 1), *columns = managed<int>(entries);
  float *values = managed<float>(entries), *x = managed<float>(n), *y = managed<float>(n), *solved = managed<float>(n), one = 1, zero = 0;
  for (int i = 0; i < entries; i++)
    columns[i] = i / 2, values[i] = i % 2 ? -1 : 1;
  for (int i = 0; i < n; i++)
    starts[i + 1] = 2 * i + 1, x[i] = i * i;
  rocsparse_handle handle;
  rocsparse_mat_descr matrix;
  rocsparse_mat_info info;
  const auto plain = rocsparse_operation_none;
  const auto policy = rocsparse_solve_policy_auto;
  size_t bytes;
  EXPECT(!rocsparse_create_handle(&handle) && !rocsparse_create_mat_descr(&matrix) && !rocsparse_create_mat_info(&info));
  EXPECT(!rocsparse_scsrmv(handle, plain, n, n, entries, &one, matrix, values, starts, columns, nullptr, x, &zero, y));
  EXPECT(!rocsparse_scsrsv_buffer_size(handle, plain, n, entries, matrix, values, starts, columns, info, &bytes));
  char *buffer = managed<char>(bytes);
  EXPECT(!rocsparse_scsrsv_analysis(handle, plain, n, entries, matrix, values, starts, columns, info, rocsparse_analysis_policy_reuse, policy, buffer));
  EXPECT(!rocsparse_scsrsv_solve(handle, plain, n, entries, &one, matrix, values, starts, columns, info, y, solved, policy, buffer));
  for (int i = 1; i < n; i++)
    EXPECT(y[i] == 2 * i - 1 && solved[i] == i * i);
}

int main() {
  halfPrecision();
  primitives();
  randomNumbers();
  sparse();
  puts("passed");
}
