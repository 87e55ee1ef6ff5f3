// Command libremu is a drop-in for remu, the RDNA3 emulator that tinygrad loads:
//
//	go build -buildmode=c-shared -o libremu.so ./cmd/libremu
package main

/*
#include <stdint.h>

typedef const char const_char;
typedef const uint64_t const_uint64_t;
*/
import "C"

import (
	"fmt"
	"os"
	"unsafe"

	"github.com/wavesim/wavesim/internal/runtime/remu"
)

// run_asm returns 0, or 1 after a message on standard error.
//
//export run_asm
func run_asm(code *C.const_char, size, gx, gy, gz, lx, ly, lz C.uint32_t, args *C.const_uint64_t) C.int {
	var bytes []byte
	if code != nil {
		bytes = unsafe.Slice((*byte)(unsafe.Pointer(code)), size)
	}
	grid, block := [3]int{int(gx), int(gy), int(gz)}, [3]int{int(lx), int(ly), int(lz)}
	if err := remu.Run(os.Getenv("WAVESIM_REMU_TARGET"), bytes, uint64(uintptr(unsafe.Pointer(code))), grid, block, uint64(uintptr(unsafe.Pointer(args)))); err != nil {
		fmt.Fprintln(os.Stderr, "libremu:", err)
		return 1
	}
	return 0
}

func main() {}
