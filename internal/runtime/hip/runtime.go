//go:build linux

// Package hip is HIP's runtime API on a simulated device, for the library that
// stands in for libamdhip64 inside a program's own process.
//
// Every call is finished when it returns, so streams run in the order of the
// program's calls.
package hip

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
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
	// Pass, if set, is told of simulated time as it passes.
	Pass func(nanoseconds uint64)
}

// A Runtime answers the calls of all the program's threads, one at a time.
type Runtime struct {
	process   Process
	session   *hipexec.Session
	device    *gpu.Device
	functions map[string]function

	mutex sync.Mutex
	// thread is the caller's state, and release the major version of the HIP that it was built for.
	threads map[uint64]*thread
	thread  *thread
	release int
	callers map[address]int // the release at each return address, or 0
	objects []object
	// passed is the simulated time that the process has been told of.
	passed uint64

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
	limits      map[uint32]uint64

	nullStream        stream
	graphs, instances handles[graph]
	nodes             handles[node]
	captures          []*capture
	// graphMemory counts the nodes that use each allocation which was made in a capture.
	graphMemory map[address]int
}

type thread struct {
	number int
	// lastResult is that of the latest call, and lastError of the latest that failed.
	lastResult, lastError status
	// configurations are the <<<>>> whose kernels are about to be called.
	configurations []configuration
	ranges         []hipexec.Marker
	// stream is hipStreamPerThread. It is the null stream too during a call that has the suffix _spt.
	stream      stream
	perThread   bool
	captureMode captureMode
}

// New starts a runtime with the settings that wavesim exec left in the environment.
func New(process Process) (*Runtime, error) {
	session, err := hipexec.Join(process.Stdout, process.Stderr)
	if err != nil {
		return nil, err
	}
	r := &Runtime{
		process: process, session: session, device: session.Device, release: newestRelease, functions: map[string]function{},
		threads: map[uint64]*thread{}, warned: map[string]bool{}, texts: map[string]address{},
		allocations: map[address]*allocation{}, variables: map[address]variable{},
		callers: map[address]int{}, graphMemory: map[address]int{},
	}
	for _, define := range []func(){
		r.defineErrors, r.defineDevice, r.defineAllocation, r.defineCopies, r.defineModules, r.defineLaunches,
		r.defineOccupancy, r.defineStreams, r.defineMarkers, r.defineLimits, r.defineGraphs,
		r.defineProcAddress, r.defineTensors,
	} {
		define()
	}
	return r, nil
}

// Call does the named function for a thread, and returns its result.
func (r *Runtime) Call(name string, threadID uint64, words *Words) uint64 {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.threads[threadID] == nil {
		r.threads[threadID] = &thread{number: len(r.threads) + 1}
	}
	r.thread = r.threads[threadID]
	if strings.HasPrefix(name, "hiprtc") {
		return r.refuseHiprtc(name)
	}
	r.noteCaller(words.returnAddress())
	result, err := r.call(name, words)
	if err != nil {
		r.thread.lastError = r.report(name, err)
		r.thread.lastResult, result = r.thread.lastError, uint64(r.thread.lastError)
	} else if !strings.HasPrefix(name, "roctx") && !strings.Contains(name, "Error") {
		r.thread.lastResult = success
	}
	r.passTime()
	return result
}

func (r *Runtime) passTime() {
	if now := r.device.Nanoseconds(); now > r.passed && r.process.Pass != nil {
		r.process.Pass(now - r.passed)
		r.passed = now
	}
}

// callBack calls a function of the program's, during which its other threads may make calls.
func (r *Runtime) callBack(function address, a, b, c uint64) error {
	if function == 0 {
		return errInvalidValue
	}
	caller := r.thread
	r.passTime()
	r.mutex.Unlock()
	r.process.Call(uint64(function), a, b, c)
	r.mutex.Lock()
	r.thread = caller
	return nil
}

func (r *Runtime) call(name string, words *Words) (result uint64, err error) {
	// A wild pointer from the program is its error, not our crash.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errInvalidValue, cause)
		}
	}()
	name, r.thread.perThread = strings.CutSuffix(name, "_spt")
	f, ok := r.functions[name]
	if !ok {
		return 0, fmt.Errorf("%w: wavesim does not implement it", errNotSupported)
	}
	if len(r.captures) > 0 {
		return r.callWhileCapturing(name, f, words)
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
	if err != error(code) { //nolint:errorlint // asks whether it is wrapped
		r.warn(name + ": " + advice.Text(err, isFlag))
	}
	return code
}

func (r *Runtime) warn(text string) {
	if !r.warned[text] {
		r.warned[text] = true
		fmt.Fprintln(r.process.Stderr, "wavesim:", text)
	}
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
