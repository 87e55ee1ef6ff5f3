#include <stdio.h>

#include "libremu.h"

static const uint32_t code[] = {
    0xf4040000, 0xf8000000, // s_load_b64 s[0:1], s[0:1], null
    0x7e0202aa,             // v_mov_b32 v1, 42
    0xbf89fc07,             // s_waitcnt lgkmcnt(0)
    0xdc6a0000, 0x00000100, // global_store_b32 v0, v1, s[0:1]
    0xbfb00000,             // s_endpgm
};

static int run(uint64_t target) { return run_asm((const char *)code, sizeof code, 1, 1, 1, 1, 1, 1, &target); }

int main(void) {
  int word = 0, status = run((uint64_t)&word);
  printf("stored %d, status %d; with a wild pointer, status %d\n", word, status, run(0x123400000000));
}
