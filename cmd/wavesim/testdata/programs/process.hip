// What the argument names, of the things that a process does around its kernels.
#include "check.h"
#include <chrono>
#include <csignal>
#include <hip/hiprtc.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

__managed__ int counter = 40;
__global__ void increase() { counter++; }

__global__ void doze() {
  for (int i = 0; i < 50000; i++)
    __builtin_amdgcn_s_sleep(127);
}

static void forked() {
  int status;
  for (int want : {hipSuccess, hipErrorNotInitialized}) {
    counter++;
    if (!fork()) {
      increase<<<1, 1>>>();
      int error = hipDeviceSynchronize();
      exit(error ? error : counter - 42);
    }
    wait(&status);
    EXPECT(WIFEXITED(status) && WEXITSTATUS(status) == want);
    OK(hipDeviceSynchronize());
  }
}

static double seconds(clockid_t id) {
  timespec t;
  clock_gettime(id, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

// The test's chip is so slow that the kernel takes minutes, which dwarf whatever the host takes between two calls.
static void timed() {
  float milliseconds;
  hipEvent_t start, stop;
  timeval before, after;
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  auto steady = std::chrono::steady_clock::now();
  clock_t cpu = clock();
  gettimeofday(&before, nullptr);
  OK(hipEventRecord(start));
  doze<<<1, 1>>>();
  OK(hipEventRecord(stop));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  gettimeofday(&after, nullptr);
  for (double measured : {std::chrono::duration<double>(std::chrono::steady_clock::now() - steady).count(),
                          double(clock() - cpu) / CLOCKS_PER_SEC, after.tv_sec - before.tv_sec + (after.tv_usec - before.tv_usec) / 1e6})
    printf("%.1f ", measured / milliseconds * 1000);

  // A deadline is on the program's clock, which is now far ahead.
  double deadline = seconds(CLOCK_MONOTONIC) + 0.01;
  timespec until = {time_t(deadline), long((deadline - time_t(deadline)) * 1e9)};
  alarm(60);
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr);
  EXPECT(seconds(CLOCK_MONOTONIC) > deadline - 0.001);
}

int main(int, char **argv) {
  int major = 0, minor = 0;
  if (!strcmp(argv[1], "fork"))
    forked();
  if (!strcmp(argv[1], "clock"))
    timed();
  if (!strcmp(argv[1], "hiprtc")) {
    hiprtcResult result = hiprtcVersion(&major, &minor);
    printf("%d.%d: %s\n", major, minor, hiprtcGetErrorString(result));
  }
  if (!strcmp(argv[1], "linger")) {
    increase<<<1, 1>>>();
    signal(SIGINT, SIG_IGN);
    fprintf(fopen("pid", "w"), "%d\n", getpid());
    fflush(nullptr);
    pause();
  }
  puts("passed");
}
