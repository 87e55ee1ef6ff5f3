// The way from the program into Go.
//
// Go's threads do not outlive a fork, so Go starts only at the program's first
// HIP call. The kernels that are registered before main wait for that in a list.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "_cgo_export.h"
#include "entry.h"

// These are there under --simulated-clock.
__attribute__((weak)) void wavesim_clock_stop(void), wavesim_clock_start(void), wavesim_clock_pass(int64_t);

// defer.ld defines these.
typedef void constructor(int, char **, char **);
__attribute__((weak)) extern constructor *go_start_begin[], *go_start_end[];

struct registration {
  const char *name;
  word words[CALL_WORDS];
  struct registration *next;
};

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static struct registration *waiting, **waiting_end = &waiting;
static atomic_bool started, replayed, orphaned;
static struct { int count; char **values, **environment; } arguments;

static void after_fork(void) {
  orphaned = started;
  pthread_mutex_init(&starting, NULL);
}

__attribute__((constructor)) static void load(int count, char **values, char **environment) {
  arguments.count = count, arguments.values = values, arguments.environment = environment;
  pthread_atfork(NULL, NULL, after_fork);
}

static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

static word call_go(const char *name, word *words) { return wavesimCall((char *)name, (word)pthread_self(), words); }

static void start(void) {
  pthread_mutex_lock(&starting);
  if (!started) {
    started = true;
    for (constructor **f = go_start_begin; f != go_start_end; f++)
      (*f)(arguments.count, arguments.values, arguments.environment);
    for (struct registration *r; (r = waiting); free(r)) {
      call_go(r->name, r->words);
      waiting = r->next;
    }
    replayed = true;
  }
  pthread_mutex_unlock(&starting);
}

static void *or_exit(void *memory) {
  if (memory == NULL || memory == MAP_FAILED) {
    perror("wavesim: cannot register the program's kernels");
    exit(2);
  }
  return memory;
}

// A module's handle is the address of its fat binary, and so the first word of every registration.
static word register_code(const char *name, word *words) {
  if (strcmp(name, "__hipRegisterManagedVar") == 0) { // which the host may use at once
    void **pointer = (void **)words[1], *initial = (void *)words[2];
    size_t size = words[4];
    *pointer = memcpy(or_exit(mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)), initial, size);
  }
  pthread_mutex_lock(&starting);
  if (!started) {
    struct registration *r = or_exit(calloc(1, sizeof *r));
    r->name = name;
    memcpy(r->words, words, sizeof r->words);
    *waiting_end = r;
    waiting_end = &r->next;
  } else if (!orphaned) {
    call_go(name, words);
  }
  pthread_mutex_unlock(&starting);
  return words[0];
}

// unregister drops what waits of a library that is being unloaded.
static word unregister(word handle) {
  pthread_mutex_lock(&starting);
  for (waiting_end = &waiting; !started && *waiting_end;) {
    struct registration *r = *waiting_end;
    if (r->words[0] == handle) {
      *waiting_end = r->next;
      free(r);
    } else {
      waiting_end = &r->next;
    }
  }
  pthread_mutex_unlock(&starting);
  return 0;
}

static word refuse_orphan(const char *name) {
  enum { NOT_INITIALIZED = 3 };
  static atomic_flag told;
  if (!atomic_flag_test_and_set(&told))
    fprintf(stderr, "wavesim: %s: hipErrorNotInitialized: this process was forked after its parent's first HIP call; "
                    "fork before that, or start a new program\n", name);
  return starts_with(name, "hipGetError") ? (word) "hipErrorNotInitialized" : NOT_INITIALIZED;
}

// find_hiprtc looks in the libraries that this one hides, and then in those that could be loaded.
static void *find_hiprtc(const char *name) {
  static const char *const libraries[] = {"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libhiprtc.so"};
  void *function = dlsym(RTLD_NEXT, name);
  // HIP is not always before it in the order of lookup, so one that is loaded comes first.
  for (int loaded = RTLD_NOLOAD, pass = 0; pass < 2; pass++, loaded = 0)
    for (size_t i = 0; !function && i < sizeof libraries / sizeof *libraries; i++) {
      void *library = dlopen(libraries[i], RTLD_LAZY | loaded);
      function = library ? dlsym(library, name) : NULL;
    }
  return (word)function == find_symbol(name) ? NULL : function;
}

word enter(const char *name, word *words) {
  if (starts_with(name, "__hipRegister"))
    return register_code(name, words);
  if (starts_with(name, "__hipUnregister"))
    return unregister(words[0]);
  word (*real)(word, word, word, word, word, word, word, word) = starts_with(name, "hiprtc") ? find_hiprtc(name) : NULL;
  if (real)
    return real(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7]);
  if (orphaned)
    return refuse_orphan(name);
  if (wavesim_clock_stop)
    wavesim_clock_stop();
  if (!replayed)
    start();
  word result = call_go(name, words);
  if (wavesim_clock_start)
    wavesim_clock_start();
  return result;
}

void call_host(word function, word a, word b, word c) {
  if (wavesim_clock_start)
    wavesim_clock_start();
  ((void (*)(word, word, word))function)(a, b, c);
  if (wavesim_clock_stop)
    wavesim_clock_stop();
}

void pass_time(word nanoseconds) {
  if (wavesim_clock_pass)
    wavesim_clock_pass(nanoseconds);
}
