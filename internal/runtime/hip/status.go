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
	errInvalidDirection       status = 21
	errMissingConfiguration   status = 52
	errInvalidDeviceFunction  status = 98
	errInvalidDevice          status = 101
	errInvalidImage           status = 200
	errNoBinaryForGPU         status = 209
	errUnsupportedLimit       status = 215
	errFileNotFound           status = 301
	errInvalidHandle          status = 400
	errIllegalState           status = 401
	errNotFound               status = 500
	errIllegalAddress         status = 700
	errAssert                 status = 710
	errAlreadyRegistered      status = 712
	errNotRegistered          status = 713
	errLaunchFailure          status = 719
	errCooperativeLaunchLarge status = 720
	errNotSupported           status = 801
	errCaptureUnsupported     status = 900
	errCaptureInvalidated     status = 901
	errCaptureMerge           status = 902
	errCaptureUnmatched       status = 903
	errCaptureUnjoined        status = 904
	errCaptureImplicit        status = 906
	errCapturedEvent          status = 907
	errCaptureWrongThread     status = 908
	errGraphUpdate            status = 910
	errUnknown                status = 999
)

// statuses holds every hipError_t of ROCm 7.
var statuses = map[status]struct{ name, meaning string }{
	0:    {"hipSuccess", "no error"},
	1:    {"hipErrorInvalidValue", "invalid argument"},
	2:    {"hipErrorOutOfMemory", "out of memory"},
	3:    {"hipErrorNotInitialized", "the runtime is not initialized"},
	4:    {"hipErrorDeinitialized", "the runtime is shutting down"},
	5:    {"hipErrorProfilerDisabled", "the profiler is turned off"},
	6:    {"hipErrorProfilerNotInitialized", "the profiler is not ready"},
	7:    {"hipErrorProfilerAlreadyStarted", "the profiler is running already"},
	8:    {"hipErrorProfilerAlreadyStopped", "the profiler has stopped already"},
	9:    {"hipErrorInvalidConfiguration", "invalid configuration argument"},
	12:   {"hipErrorInvalidPitchValue", "invalid pitch argument"},
	13:   {"hipErrorInvalidSymbol", "invalid device symbol"},
	17:   {"hipErrorInvalidDevicePointer", "not a device pointer"},
	21:   {"hipErrorInvalidMemcpyDirection", "invalid direction of a copy"},
	35:   {"hipErrorInsufficientDriver", "the driver is too old"},
	52:   {"hipErrorMissingConfiguration", "the launch was not configured"},
	53:   {"hipErrorPriorLaunchFailure", "an earlier launch failed"},
	98:   {"hipErrorInvalidDeviceFunction", "invalid device function"},
	100:  {"hipErrorNoDevice", "there is no device"},
	101:  {"hipErrorInvalidDevice", "invalid device ordinal"},
	200:  {"hipErrorInvalidImage", "invalid kernel image"},
	201:  {"hipErrorInvalidContext", "invalid context"},
	202:  {"hipErrorContextAlreadyCurrent", "the context is current already"},
	205:  {"hipErrorMapFailed", "cannot map the buffer"},
	206:  {"hipErrorUnmapFailed", "cannot unmap the buffer"},
	207:  {"hipErrorArrayIsMapped", "the array is still mapped"},
	208:  {"hipErrorAlreadyMapped", "mapped already"},
	209:  {"hipErrorNoBinaryForGpu", "no kernel image for this device"},
	210:  {"hipErrorAlreadyAcquired", "acquired already"},
	211:  {"hipErrorNotMapped", "not mapped"},
	212:  {"hipErrorNotMappedAsArray", "not mapped as an array"},
	213:  {"hipErrorNotMappedAsPointer", "not mapped as a pointer"},
	214:  {"hipErrorECCNotCorrectable", "a memory error that ECC cannot correct"},
	215:  {"hipErrorUnsupportedLimit", "unsupported limit"},
	216:  {"hipErrorContextAlreadyInUse", "another thread is using the context"},
	217:  {"hipErrorPeerAccessUnsupported", "the devices cannot reach each other's memory"},
	218:  {"hipErrorInvalidKernelFile", "not a kernel file"},
	219:  {"hipErrorInvalidGraphicsContext", "invalid graphics context"},
	300:  {"hipErrorInvalidSource", "invalid kernel source"},
	301:  {"hipErrorFileNotFound", "file not found"},
	302:  {"hipErrorSharedObjectSymbolNotFound", "the shared object lacks the symbol"},
	303:  {"hipErrorSharedObjectInitFailed", "cannot initialize the shared object"},
	304:  {"hipErrorOperatingSystem", "a system call failed"},
	400:  {"hipErrorInvalidHandle", "invalid resource handle"},
	401:  {"hipErrorIllegalState", "not possible in this state"},
	500:  {"hipErrorNotFound", "named symbol not found"},
	600:  {"hipErrorNotReady", "device not ready"},
	700:  {"hipErrorIllegalAddress", "illegal memory access"},
	701:  {"hipErrorLaunchOutOfResources", "the launch needs more than the device has"},
	702:  {"hipErrorLaunchTimeOut", "the launch took too long"},
	704:  {"hipErrorPeerAccessAlreadyEnabled", "peer access is on already"},
	705:  {"hipErrorPeerAccessNotEnabled", "peer access is off"},
	708:  {"hipErrorSetOnActiveProcess", "cannot be set once the device is in use"},
	709:  {"hipErrorContextIsDestroyed", "the context no longer exists"},
	710:  {"hipErrorAssert", "device-side assert triggered"},
	712:  {"hipErrorHostMemoryAlreadyRegistered", "host memory is already registered"},
	713:  {"hipErrorHostMemoryNotRegistered", "host memory is not registered"},
	719:  {"hipErrorLaunchFailure", "launch failure"},
	720:  {"hipErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch"},
	801:  {"hipErrorNotSupported", "operation not supported"},
	900:  {"hipErrorStreamCaptureUnsupported", "not allowed during a capture"},
	901:  {"hipErrorStreamCaptureInvalidated", "an earlier error spoiled the capture"},
	902:  {"hipErrorStreamCaptureMerge", "two captures would merge"},
	903:  {"hipErrorStreamCaptureUnmatched", "another stream began the capture"},
	904:  {"hipErrorStreamCaptureUnjoined", "a stream has not rejoined the capture"},
	905:  {"hipErrorStreamCaptureIsolation", "the capture would depend on work outside it"},
	906:  {"hipErrorStreamCaptureImplicit", "the null stream would depend on a capture"},
	907:  {"hipErrorCapturedEvent", "the event belongs to a capture"},
	908:  {"hipErrorStreamCaptureWrongThread", "another thread began the capture"},
	910:  {"hipErrorGraphExecUpdateFailure", "the graph differs too much to update its instance"},
	911:  {"hipErrorInvalidChannelDescriptor", "invalid channel descriptor"},
	912:  {"hipErrorInvalidTexture", "invalid texture"},
	999:  {"hipErrorUnknown", "unknown error"},
	1052: {"hipErrorRuntimeMemory", "a memory call of the HSA runtime failed"},
	1053: {"hipErrorRuntimeOther", "a call of the HSA runtime failed"},
	1054: {"hipErrorTbd", "unknown error"},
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
