//go:build linux

// Package hip is HIP's runtime API on a simulated device, for the library that
// stands in for libamdhip64 inside a program's own process.
//
// Every call is finished when it returns, so streams run in the order of the
// program's calls.
package hip

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wavesim/wavesim/internal/base/advice"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/runtime/hipexec"
)

// Process is what the runtime needs from the program that it is in.
type Process struct {
	// Stdout and Stderr are the C library's streams, so that all output keeps its order.
	Stdout, Stderr io.Writer
	// Call calls a C function with three integer arguments.
	Call func(function, a, b, c uint64)
	// Symbol returns the address of one of the library's own functions, or 0.
	Symbol func(name string) uint64
}

// A Runtime answers the calls of all the program's threads, one at a time.
type Runtime struct {
	process Process
	session *hipexec.Session
	device  *gpu.Device
	// release is the major version of the HIP that the program was linked with.
	release   int
	functions map[string]function

	mutex sync.Mutex
	// thread is the caller's state, and afterwards is run for it once the mutex is free.
	threads    map[uint64]*thread
	thread     *thread
	afterwards func()

	// fault is the error of a kernel that faulted, which every later use of the device returns.
	fault  status
	warned map[string]bool
	texts  map[string]address

	allocations map[address]*allocation
	allocated   uint64
	allocCount  int
	modules     handles[module]
	kernels     handles[kernel]
	streams     handles[stream]
	events      handles[event]
	ranges      handles[hipexec.Marker]
	variables   map[address]variable
	limits      map[int32]uint64
}

type thread struct {
	number int
	// lastResult is that of the latest call, and lastError of the latest that failed.
	lastResult, lastError status
	// configurations are the <<<>>> whose kernels are about to be called.
	configurations []configuration
	ranges         []hipexec.Marker
}

// New starts a runtime with the settings that wavesim exec left in the environment.
func New(process Process) (*Runtime, error) {
	session, err := hipexec.Join(process.Stdout, process.Stderr)
	if err != nil {
		return nil, err
	}
	r := &Runtime{
		process: process, session: session, device: session.Device, release: linkedRelease(), functions: map[string]function{},
		threads: map[uint64]*thread{}, warned: map[string]bool{}, texts: map[string]address{},
		allocations: map[address]*allocation{}, variables: map[address]variable{}, limits: defaultLimits(),
	}
	for _, define := range []func(){
		r.defineErrors, r.defineDevice, r.defineAllocation, r.defineCopies, r.defineModules, r.defineLaunches,
		r.defineOccupancy, r.defineStreams, r.defineMarkers,
		r.defineProcAddress, r.defineTensors,
	} {
		define()
	}
	return r, nil
}

func linkedRelease() int {
	const newest = 7
	file, err := elf.Open("/proc/self/exe")
	if err != nil {
		return newest
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries()
	for _, name := range libraries {
		if release, err := strconv.Atoi(strings.TrimPrefix(name, "libamdhip64.so.")); err == nil {
			return release
		}
	}
	return newest
}

// Call does the named function for a thread, and returns its result.
func (r *Runtime) Call(name string, threadID uint64, words *Words) uint64 {
	r.mutex.Lock()
	if r.threads[threadID] == nil {
		r.threads[threadID] = &thread{number: len(r.threads) + 1}
	}
	r.thread, r.afterwards = r.threads[threadID], nil
	result, err := r.call(name, words)
	if err != nil {
		r.thread.lastError = r.report(name, err)
		r.thread.lastResult, result = r.thread.lastError, uint64(r.thread.lastError)
	} else if !strings.HasPrefix(name, "roctx") && !strings.Contains(name, "Error") {
		r.thread.lastResult = success
	}
	afterwards := r.afterwards
	r.mutex.Unlock()
	if afterwards != nil {
		afterwards()
	}
	return result
}

func (r *Runtime) call(name string, words *Words) (result uint64, err error) {
	// A wild pointer from the program is its error, not our crash.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errInvalidValue, cause)
		}
	}()
	// The _spt variants differ only in which stream is the default one.
	f, ok := r.functions[strings.TrimSuffix(name, "_spt")]
	if !ok {
		return 0, fmt.Errorf("%w: wavesim does not implement it", errNotSupported)
	}
	return f.call(words)
}

// report returns the status of a failed call. What the status cannot say goes to the user, once.
func (r *Runtime) report(name string, err error) status {
	code, ok := errors.AsType[status](err)
	if !ok {
		code = errUnknown
	}
	// Of the flags that a launch advises, exec lacks only this one.
	isFlag := func(flag string) bool { return flag != "grid" }
	if text := "wavesim: " + name + ": " + advice.Text(err, isFlag); err != error(code) && !r.warned[text] { //nolint:errorlint // asks whether it is wrapped
		r.warned[text] = true
		fmt.Fprintln(r.process.Stderr, text)
	}
	return code
}

func pop[T any](stack *[]T) (top T, ok bool) {
	last := len(*stack) - 1
	if last < 0 {
		return top, false
	}
	top, *stack = (*stack)[last], slices.Clip((*stack)[:last])
	return top, true
}

func programName() string {
	name, _ := os.Executable() // only for messages
	return name
}
