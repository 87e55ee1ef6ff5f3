//go:build linux

package hip

import "testing"

// As in hipGetProcAddress of the runtime's hip_device.cpp.
func TestProcAddressFollowsTheCallersVersion(t *testing.T) {
	r, _ := newRuntime(t)
	r.process.Symbol = func(name string) uint64 {
		return map[string]uint64{"hipMalloc": 1, "hipGetDeviceProperties": 2, "hipGetDevicePropertiesR0600": 3}[name]
	}
	for _, c := range []struct {
		name                     string
		version, function, found uint64
		want                     status
	}{
		{"hipMalloc", 700, 1, 0, success}, {"hipGetDeviceProperties", 500, 2, 0, success},
		{"hipGetDeviceProperties", 600, 3, 0, success}, {"malloc", 700, 0, 1, errInvalidValue},
	} {
		data, host := hostMemory(t)
		copy(data[16:], c.name)
		got := status(r.Call("hipGetProcAddress", 1, &Words{host + 16, host, c.version, 0, host + 8}))
		if function, found := *at[uint64](address(host)), *at[uint64](address(host + 8)); got != c.want || function != c.function || found != c.found {
			t.Errorf("%s of version %d gives %v, function %d and outcome %d", c.name, c.version, got, function, found)
		}
	}
}
