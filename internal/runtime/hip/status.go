//go:build linux

package hip

import "cmp"

// A status is a hipError_t.
type status int32

const (
	success                   status = 0
	errInvalidValue           status = 1
	errOutOfMemory            status = 2
	errInvalidConfiguration   status = 9
	errInvalidPitch           status = 12
	errInvalidSymbol          status = 13
	errMissingConfiguration   status = 52
	errInvalidDeviceFunction  status = 98
	errInvalidDevice          status = 101
	errInvalidImage           status = 200
	errNoBinaryForGPU         status = 209
	errUnsupportedLimit       status = 215
	errFileNotFound           status = 301
	errInvalidHandle          status = 400
	errNotFound               status = 500
	errNotReady               status = 600
	errIllegalAddress         status = 700
	errAssert                 status = 710
	errAlreadyRegistered      status = 712
	errNotRegistered          status = 713
	errLaunchFailure          status = 719
	errCooperativeLaunchLarge status = 720
	errNotSupported           status = 801
	errUnknown                status = 999
)

var statuses = map[status]struct{ name, meaning string }{
	success:                   {"hipSuccess", "no error"},
	errInvalidValue:           {"hipErrorInvalidValue", "invalid argument"},
	errOutOfMemory:            {"hipErrorOutOfMemory", "out of memory"},
	errInvalidConfiguration:   {"hipErrorInvalidConfiguration", "invalid configuration argument"},
	errInvalidPitch:           {"hipErrorInvalidPitchValue", "invalid pitch argument"},
	errInvalidSymbol:          {"hipErrorInvalidSymbol", "invalid device symbol"},
	errMissingConfiguration:   {"hipErrorMissingConfiguration", "the launch was not configured"},
	errInvalidDeviceFunction:  {"hipErrorInvalidDeviceFunction", "invalid device function"},
	errInvalidDevice:          {"hipErrorInvalidDevice", "invalid device ordinal"},
	errInvalidImage:           {"hipErrorInvalidImage", "invalid kernel image"},
	errNoBinaryForGPU:         {"hipErrorNoBinaryForGpu", "no kernel image for this device"},
	errUnsupportedLimit:       {"hipErrorUnsupportedLimit", "unsupported limit"},
	errFileNotFound:           {"hipErrorFileNotFound", "file not found"},
	errInvalidHandle:          {"hipErrorInvalidHandle", "invalid resource handle"},
	errNotFound:               {"hipErrorNotFound", "named symbol not found"},
	errNotReady:               {"hipErrorNotReady", "device not ready"},
	errIllegalAddress:         {"hipErrorIllegalAddress", "illegal memory access"},
	errAssert:                 {"hipErrorAssert", "device-side assert triggered"},
	errAlreadyRegistered:      {"hipErrorHostMemoryAlreadyRegistered", "host memory is already registered"},
	errNotRegistered:          {"hipErrorHostMemoryNotRegistered", "host memory is not registered"},
	errLaunchFailure:          {"hipErrorLaunchFailure", "launch failure"},
	errCooperativeLaunchLarge: {"hipErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch"},
	errNotSupported:           {"hipErrorNotSupported", "operation not supported"},
	errUnknown:                {"hipErrorUnknown", "unknown error"},
}

func (s status) Error() string { return cmp.Or(statuses[s].name, statuses[errUnknown].name) }

func (s status) meaning() string { return cmp.Or(statuses[s].meaning, statuses[errUnknown].meaning) }

func (r *Runtime) defineErrors() {
	r.define("hipGetErrorName", func(s status) address { return r.cString(s.Error()) })
	r.define("hipGetErrorString", func(s status) address { return r.cString(s.meaning()) })
	r.define("hipDrvGetErrorName", func(s status, text *address) { *text = r.cString(s.Error()) })
	r.define("hipDrvGetErrorString", func(s status, text *address) { *text = r.cString(s.meaning()) })
	// Before ROCm 7, a call that succeeds clears the last error.
	last := func() *status {
		if r.release < 7 {
			return &r.thread.lastResult
		}
		return &r.thread.lastError
	}
	take := func(from *status) (taken status) {
		taken, *from = *from, success
		return cmp.Or(taken, r.fault)
	}
	r.define("hipPeekAtLastError", func() status { return cmp.Or(*last(), r.fault) })
	r.define("hipGetLastError", func() status { return take(last()) })
	r.define("hipExtGetLastError", func() status { return take(&r.thread.lastResult) })
}

// healthy returns the error of a kernel that has faulted, if one has.
func (r *Runtime) healthy() error {
	if r.fault != success {
		return r.fault
	}
	return nil
}
