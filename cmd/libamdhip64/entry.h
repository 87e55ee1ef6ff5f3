#pragma once
#include <stdint.h>

typedef uint64_t word;

// A call's words are its arguments and then its return address, as in Go's hip.Words.
enum { ARGUMENT_WORDS = 16, CALL_WORDS };

#define INTERNAL __attribute__((visibility("hidden")))

// enter does a call of the named function.
INTERNAL word enter(const char *name, word *words);
// call_host calls one of the program's functions from within a call.
INTERNAL void call_host(word function, word a, word b, word c);
// pass_time tells the program's clocks of simulated time.
INTERNAL void pass_time(word nanoseconds);
// find_symbol returns the address of one of the library's own functions, or 0.
INTERNAL word find_symbol(const char *name);
