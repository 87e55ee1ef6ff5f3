// Queries, memory, streams, events, modules, errors and roctx. Its argument is saxpy's code object.
#include "check.h"
#include <thread>

// Weak, because Debian has no roctx to link against.
extern "C" __attribute__((weak)) int roctxRangePushA(const char *), roctxRangePop(), roctxProfilerPause(uint64_t), roctxProfilerResume(uint64_t);

__global__ void add(int *x, int amount) { x[blockIdx.x * blockDim.x + threadIdx.x] += amount; }

static void queries() {
  hipDeviceProp_t p;
  int units, blocks, grid, block;
  OK(hipGetDeviceProperties(&p, 0));
  OK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  printf("%s: %s, %d units of %d lanes, %zu GiB\n", p.name, p.gcnArchName, units, p.warpSize, p.totalGlobalMem >> 30);
  EXPECT(p.multiProcessorCount == units && p.maxThreadsDim[2] == 1024 && p.arch.hasDoubles);
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, p.maxSharedMemoryPerMultiProcessor / 2));
  OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, add));
  EXPECT(blocks == 2 && grid * block == units * p.maxThreadsPerMultiProcessor);
}

static void copies() {
  hipPitchedPtr cube;
  char plane[3][5], word[4];
  OK(hipMalloc3D(&cube, make_hipExtent(5, 3, 2)));
  OK(hipMemset3D(cube, 'a', make_hipExtent(5, 3, 2)));
  char *back = (char *)cube.ptr + 3 * cube.pitch;
  OK(hipMemset2D(back + 1, cube.pitch, 'b', 2, 2));
  OK(hipMemcpy2D(plane, 5, back, cube.pitch, 5, 3, hipMemcpyDeviceToHost));
  EXPECT(!memcmp(plane, "abbaaabbaaaaaaa", 15));
  hipMemcpy3DParms part = {};
  part.srcPtr = cube, part.srcPos = make_hipPos(2, 1, 1), part.extent = make_hipExtent(2, 2, 1);
  part.dstPtr = make_hipPitchedPtr(word, 2, 2, 2), part.kind = hipMemcpyDeviceToHost;
  OK(hipMemcpy3D(&part));
  EXPECT(!memcmp(word, "baaa", 4));

  std::vector<int> mine(64, 1);
  hipPointerAttribute_t about;
  OK(hipHostRegister(mine.data(), 256, 0));
  add<<<1, 64>>>(mine.data(), 2);
  OK(hipPointerGetAttributes(&about, &mine[5]));
  OK(hipHostUnregister(mine.data()));
  EXPECT(mine[63] == 3 && about.hostPointer == &mine[5]);
}

static void streams() {
  hipStream_t stream;
  hipEvent_t start, stop;
  int *x, last, seen = 0;
  float milliseconds;
  OK(hipStreamCreate(&stream));
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  OK(hipMallocAsync((void **)&x, 1 << 16, stream));
  OK(hipMemsetD32Async(x, 7, 1 << 14, stream));
  roctxRangePushA("two, \"timed\"");
  OK(hipEventRecord(start, stream));
  add<<<64, 256, 0, stream>>>(x, 1);
  std::thread([=] { add<<<64, 256>>>(x, 2); }).join();
  OK(hipEventRecord(stop, stream));
  roctxRangePop();
  roctxProfilerPause(0);
  add<<<64, 256>>>(x, 4);
  roctxProfilerResume(0);
  OK(hipMemcpyAsync(&last, x + 9999, 4, hipMemcpyDeviceToHost, stream));
  OK(hipStreamAddCallback(stream, [](hipStream_t, hipError_t, void *seen) { *(int *)seen = 1; }, &seen, 0));
  OK(hipStreamSynchronize(stream));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT(last == 14 && seen && milliseconds > 0.001 && milliseconds < 0.1);
}

static void module(const char *path) {
  hipModule_t module;
  hipFunction_t saxpy;
  struct { float a, *x, *y; int n; } args = {2, 0, 0, 1};
  OK(hipMallocManaged(&args.x, 8));
  args.y = args.x + 1, *args.x = 3;
  OK(hipModuleLoad(&module, path));
  OK(hipModuleGetFunction(&saxpy, module, "saxpy"));
  size_t size = sizeof args;
  void *each[] = {&args.a, &args.x, &args.y, &args.n};
  void *packed[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &args, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  OK(hipModuleLaunchKernel(saxpy, 1, 1, 1, 64, 1, 1, 0, 0, each, nullptr));
  OK(hipModuleLaunchKernel(saxpy, 1, 1, 1, 64, 1, 1, 0, 0, nullptr, packed));
  EXPECT(*args.y == 12 && hipModuleGetFunction(&saxpy, module, "sax") == hipErrorNotFound);
}

__global__ __launch_bounds__(64) void bounded() {}

static void errors() {
  char *small, big[32];
  hipIpcMemHandle_t shared;
  EXPECT(hipMalloc(&small, 1ull << 50) == hipErrorOutOfMemory);
  OK(hipMalloc(&small, 16));
  EXPECT(hipMemcpy(big, small, 32, hipMemcpyDeviceToHost) == hipErrorInvalidValue);
  EXPECT(hipFree(small + 1) == hipErrorInvalidValue && hipSetDevice(1) == hipErrorInvalidDevice);
  EXPECT(hipIpcGetMemHandle(&shared, small) == hipErrorNotSupported);
  add<<<1, 2000>>>(nullptr, 0);
  EXPECT(!strcmp(hipGetErrorName(hipGetLastError()), "hipErrorInvalidConfiguration"));
  OK(hipGetLastError());

  // The codes are those of hip_memory.cpp and ihipLaunchKernel_validate in ROCm/clr.
  EXPECT(hipMemcpy(big, small, 4, (hipMemcpyKind)7) == hipErrorInvalidMemcpyDirection);
  EXPECT(hipMemcpy2D(big, 4, small, 4, 4, 1, (hipMemcpyKind)-1) == hipErrorInvalidMemcpyDirection);
  bounded<<<1, 128>>>();
  EXPECT(hipGetLastError() == hipErrorLaunchFailure);
  bounded<<<1, 64, 1 << 20>>>();
  EXPECT(hipGetLastError() == hipErrorInvalidValue);
  OK(hipDeviceSynchronize());
#define NAMED(error) EXPECT(!strcmp(hipGetErrorName(error), #error))
  NAMED(hipErrorNoDevice), NAMED(hipErrorLaunchTimeOut), NAMED(hipErrorStreamCaptureIsolation), NAMED(hipErrorRuntimeOther);
}

int main(int, char **argv) {
  queries();
  copies();
  streams();
  module(argv[1]);
  errors();
  puts("passed");
}
