// Every function of symbols.h hands its name and its argument words to Go,
// which knows how many of them mean something.
#include "entry.h"

#define VERSION(name)
#define SYMBOL(name)                                                           \
  word name(word a, word b, word c, word d, word e, word f, word g, word h,    \
            word i, word j, word k, word l, word m, word n, word o, word p) {  \
    word caller = (word)__builtin_return_address(0);                           \
    word words[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, caller};   \
    return enter(#name, words);                                                \
  }
#include "symbols.h"
