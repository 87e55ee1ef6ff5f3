//go:build linux

package hip

import "fmt"

// errNoCompiler is HIPRTC_ERROR_INTERNAL_ERROR.
const errNoCompiler = 11

// refuseHiprtc answers a function of hiprtc, which comes here only if there is no real library to pass it to.
// Its results are no hipError_t.
func (r *Runtime) refuseHiprtc(name string) uint64 {
	if name == "hiprtcGetErrorString" {
		return uint64(r.cString("no libhiprtc.so was found"))
	}
	r.warn(fmt.Sprintf("%s: no libhiprtc.so was found to pass it to; put ROCm's on LD_LIBRARY_PATH", name))
	return errNoCompiler
}
