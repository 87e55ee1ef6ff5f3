//go:build linux && amd64

// Command libamdhip64 is the library that stands in for HIP and roctx under
// wavesim exec. scripts/build-hip-library builds it.
package main

/*
#include <stdio.h>

#include "entry.h"
*/
import "C"

import (
	"fmt"
	"io"
	"os"
	"sync"
	"unsafe"

	"github.com/wavesim/wavesim/internal/runtime/hip"
)

// A stream is one of the C library's.
type stream struct{ file *C.FILE }

func (s stream) Write(text []byte) (int, error) {
	n := int(C.fwrite(unsafe.Pointer(unsafe.SliceData(text)), 1, C.size_t(len(text)), s.file))
	if C.fflush(s.file) != 0 || n < len(text) {
		return n, io.ErrShortWrite
	}
	return n, nil
}

var runtime = sync.OnceValue(func() *hip.Runtime {
	r, err := hip.New(hip.Process{
		Stdout: stream{C.stdout}, Stderr: stream{C.stderr},
		Call: func(function, a, b, c uint64) {
			C.call_host(C.uint64_t(function), C.uint64_t(a), C.uint64_t(b), C.uint64_t(c))
		},
		Pass: func(nanoseconds uint64) { C.pass_time(C.uint64_t(nanoseconds)) },
		Symbol: func(name string) uint64 {
			return uint64(C.find_symbol((*C.char)(unsafe.Pointer(unsafe.StringData(name + "\x00")))))
		},
	})
	if err != nil {
		// No hipError_t could say what is wrong.
		fmt.Fprintln(os.Stderr, "wavesim:", err)
		os.Exit(2)
	}
	return r
})

//export wavesimCall
func wavesimCall(name *C.char, thread C.uint64_t, words *C.uint64_t) C.uint64_t {
	return C.uint64_t(runtime().Call(C.GoString(name), uint64(thread), (*hip.Words)(unsafe.Pointer(words))))
}

func main() {}
