// Finds a function of symbols.h by its name, for hipGetProcAddress.
#include <string.h>

#include "entry.h"

#define VERSION(name)
#define SYMBOL(name) void name(void);
#include "symbols.h"
#undef SYMBOL

#define SYMBOL(name) {#name, name},
static const struct {
  const char *name;
  void (*function)(void);
} functions[] = {
#include "symbols.h"
};

uint64_t find_symbol(const char *name) {
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
    if (strcmp(functions[i].name, name) == 0)
      return (uint64_t)functions[i].function;
  return 0;
}
