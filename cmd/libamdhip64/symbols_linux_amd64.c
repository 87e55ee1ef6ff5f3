// Every function of symbols.h hands its name and its argument words to Go,
// which knows how many of them mean something.
#include <pthread.h>

#include "_cgo_export.h"

typedef uint64_t word;

#define VERSION(name)
#define SYMBOL(name)                                                           \
  word name(word a, word b, word c, word d, word e, word f, word g, word h,    \
            word i, word j, word k, word l, word m, word n, word o, word p) {  \
    word words[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p};           \
    return wavesimCall(#name, (word)pthread_self(), words);                    \
  }
#include "symbols.h"

void call_host(word function, word a, word b, word c) {
  ((void (*)(word, word, word))function)(a, b, c);
}
