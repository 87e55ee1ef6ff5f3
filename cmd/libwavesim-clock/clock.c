// The library that wavesim exec --simulated-clock preloads. The program's clocks
// stand still while the simulator works, and then move by the simulated time.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>
#include <time.h>

enum { BILLION = 1000000000 };

// REAL is the C library's function of a name.
#define REAL(name)                                                             \
  ({                                                                           \
    static _Atomic(__typeof__(name) *) found;                                  \
    found ? found : (found = dlsym(RTLD_NEXT, #name));                         \
  })

// The simulator leaves the host's caches cold, so the program's first steps after
// a call are slow. For so many nanoseconds its clocks run at a fraction of their speed.
enum { RECOVERY = 100000, SLOWDOWN = 32 };

// A signal handler may read a timer, and so can take no lock. Above its lowest
// bit, which says that the timer stands still, state holds the reading if it
// does, and otherwise how far it is behind its source once it has recovered.
struct timer {
  clockid_t source;
  _Atomic int64_t state, started_at;
};

static struct timer wall = {.source = CLOCK_MONOTONIC}, cpu = {.source = CLOCK_PROCESS_CPUTIME_ID};
static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
static int calls_under_way;

static int64_t real_time(clockid_t id) {
  struct timespec t = {0, 0};
  REAL(clock_gettime)(id, &t);
  return t.tv_sec * BILLION + t.tv_nsec;
}

static int64_t reading(struct timer *t) {
  for (;;) {
    int64_t state = t->state, started_at = t->started_at, recovered = real_time(t->source) - (state >> 1);
    int64_t slow = started_at + (recovered + RECOVERY - started_at) / SLOWDOWN;
    if (state == t->state)
      return state & 1 ? state >> 1 : slow > recovered ? slow : recovered;
  }
}

static void stop(struct timer *t) { t->state = 2 * reading(t) + 1; }

static void start(struct timer *t) {
  t->started_at = t->state >> 1;
  t->state = 2 * (real_time(t->source) + RECOVERY - t->started_at);
}

// The stand-in HIP library calls these three.

void wavesim_clock_stop(void) {
  pthread_mutex_lock(&writing);
  if (calls_under_way++ == 0) {
    stop(&wall);
    stop(&cpu);
  }
  pthread_mutex_unlock(&writing);
}

void wavesim_clock_pass(int64_t nanoseconds) {
  wall.state += 2 * nanoseconds;
  cpu.state += 2 * nanoseconds; // HIP waits by spinning
}

void wavesim_clock_start(void) {
  pthread_mutex_lock(&writing);
  if (--calls_under_way == 0) {
    start(&cpu);
    start(&wall);
  }
  pthread_mutex_unlock(&writing);
}

// A child's CPU time starts from 0, and no other thread's call goes on in it.
static void after_fork(void) {
  if (wall.state & 1)
    start(&wall);
  cpu.state = cpu.started_at = calls_under_way = 0;
  pthread_mutex_init(&writing, NULL);
}

__attribute__((constructor)) static void load(void) { pthread_atfork(NULL, NULL, after_fork); }

static bool is_wall_clock(clockid_t id) {
  return id == CLOCK_REALTIME || id == CLOCK_MONOTONIC || id == CLOCK_MONOTONIC_RAW || id == CLOCK_REALTIME_COARSE ||
         id == CLOCK_MONOTONIC_COARSE || id == CLOCK_BOOTTIME || id == CLOCK_TAI;
}

// Every wall clock keeps the distance from the monotonic one that it first had, so none can run backwards.
static int64_t wall_time(clockid_t id) {
  static _Atomic int64_t distances[CLOCK_TAI + 1];
  int64_t unset = 0;
  if (id != CLOCK_MONOTONIC && distances[id] == unset)
    atomic_compare_exchange_strong(&distances[id], &unset, (real_time(id) - real_time(CLOCK_MONOTONIC)) | 1);
  return reading(&wall) + distances[id];
}

int clock_gettime(clockid_t id, struct timespec *t) {
  if (id != CLOCK_PROCESS_CPUTIME_ID && !is_wall_clock(id))
    return REAL(clock_gettime)(id, t);
  int64_t now = is_wall_clock(id) ? wall_time(id) : reading(&cpu);
  *t = (struct timespec){now / BILLION, now % BILLION};
  return 0;
}

int timespec_get(struct timespec *t, int base) {
  return base == TIME_UTC ? clock_gettime(CLOCK_REALTIME, t) + base : REAL(timespec_get)(t, base);
}

int gettimeofday(struct timeval *restrict t, void *restrict zone) {
  int result = REAL(gettimeofday)(t, zone);
  int64_t now = wall_time(CLOCK_REALTIME);
  *t = (struct timeval){now / BILLION, now % BILLION / 1000};
  return result;
}

time_t time(time_t *also) {
  time_t now = wall_time(CLOCK_REALTIME) / BILLION;
  return also ? *also = now : now;
}

clock_t clock(void) { return reading(&cpu) / (BILLION / CLOCKS_PER_SEC); }

// real_deadline moves a deadline from the program's clock to the kernel's. Otherwise a wait would end at once.
static struct timespec real_deadline(const struct timespec *deadline) {
  int64_t nanoseconds = deadline->tv_nsec + real_time(CLOCK_MONOTONIC) - reading(&wall) + RECOVERY;
  struct timespec moved = {0, (nanoseconds % BILLION + BILLION) % BILLION};
  if (deadline->tv_nsec < 0 || deadline->tv_nsec >= BILLION ||
      __builtin_add_overflow(deadline->tv_sec, (nanoseconds - moved.tv_nsec) / BILLION, &moved.tv_sec) || moved.tv_sec < 0)
    return *deadline;
  return moved;
}

int clock_nanosleep(clockid_t id, int flags, const struct timespec *until, struct timespec *left) {
  struct timespec moved = flags & TIMER_ABSTIME && is_wall_clock(id) ? real_deadline(until) : *until;
  return REAL(clock_nanosleep)(id, flags, &moved, left);
}

#define WAIT(name, arguments, ...)                                             \
  int name(__VA_ARGS__, const struct timespec *until) {                        \
    struct timespec moved = real_deadline(until);                              \
    return REAL(name) arguments;                                               \
  }

WAIT(pthread_cond_timedwait, (c, m, &moved), pthread_cond_t *c, pthread_mutex_t *m)
WAIT(pthread_cond_clockwait, (c, m, id, &moved), pthread_cond_t *c, pthread_mutex_t *m, clockid_t id)
WAIT(pthread_mutex_timedlock, (m, &moved), pthread_mutex_t *m)
WAIT(pthread_mutex_clocklock, (m, id, &moved), pthread_mutex_t *m, clockid_t id)
WAIT(sem_timedwait, (s, &moved), sem_t *s)
WAIT(sem_clockwait, (s, id, &moved), sem_t *s, clockid_t id)
