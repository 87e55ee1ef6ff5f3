//go:build linux

package hip

import (
	"bytes"
	"debug/elf"
	"os"
	"regexp"
	"strings"
	"testing"
)

// Whole programs are tried in cmd/wavesim's reference tests.
func newRuntime(t *testing.T) (*Runtime, *strings.Builder) {
	t.Setenv("WAVESIM_EXEC", `{"Protocol": 2, "Chip": "mi300x"}`)
	var messages strings.Builder
	r, err := New(Process{Stdout: &messages, Stderr: &messages})
	if err != nil {
		t.Fatal(err)
	}
	return r, &messages
}

func hostMemory(t *testing.T) ([]byte, uint64) {
	pages, err := mapPages(4096)
	if err != nil {
		t.Fatal(err)
	}
	return pages, uint64(addressOf(pages))
}

func TestEveryFunctionIsExported(t *testing.T) {
	symbols, err := os.ReadFile("../../../cmd/libamdhip64/symbols.h")
	if err != nil {
		t.Fatal(err)
	}
	r, _ := newRuntime(t)
	for _, match := range regexp.MustCompile(`SYMBOL\((\w+)\)`).FindAllSubmatch(symbols, -1) {
		delete(r.functions, string(match[1]))
	}
	for name := range r.functions {
		t.Errorf("symbols.h lacks %s", name)
	}
}

func TestNullArgumentsNeverCrash(t *testing.T) {
	r, messages := newRuntime(t)
	for name := range r.functions {
		if r.Call(name, 1, &Words{}); strings.Contains(messages.String(), "runtime error") {
			t.Fatal(messages)
		}
	}
}

func TestErrorsAreEachThreadsOwn(t *testing.T) {
	r, messages := newRuntime(t)
	_, host := hostMemory(t)
	const unmapped = 0x1234_5000
	r.Call("hipIpcGetMemHandle", 1, &Words{})
	r.Call("hipIpcGetMemHandle", 1, &Words{})
	r.Call("hipMemcpy", 2, &Words{host, unmapped, 4})
	for thread, want := range map[uint64]status{1: errNotSupported, 2: errInvalidValue, 3: success} {
		if got := status(r.Call("hipGetLastError", thread, &Words{})); got != want {
			t.Errorf("thread %d has %v, want %v", thread, got, want)
		}
	}
	if strings.Count(messages.String(), "hipIpcGetMemHandle") != 1 {
		t.Errorf("the missing function is not named once: %s", messages)
	}
}

// The offsets are those that clang gives the structs of HIP 5.2 and 7.1.
func TestBothLayoutsOfTheDeviceProperties(t *testing.T) {
	r, _ := newRuntime(t)
	for name, c := range map[string]struct{ size, archName, units, warpSize int }{
		"hipGetDeviceProperties": {792, 396, 336, 276}, "hipGetDevicePropertiesR0600": {1472, 1160, 388, 308},
	} {
		data, host := hostMemory(t)
		data[c.size] = 1
		r.Call(name, 1, &Words{host})
		if !bytes.HasPrefix(data[c.archName:], []byte("gfx942\x00")) || *at[int32](address(host + uint64(c.units))) != 304 ||
			data[c.warpSize] != 64 || data[c.size] != 1 {
			t.Errorf("%s gives %x", name, data[:c.size+1])
		}
	}
}

// As in HIP_RETURN of the runtime's hip_internal.hpp, before and since ROCm 7.
func TestASuccessClearsTheLastErrorBeforeROCm7(t *testing.T) {
	for _, c := range []struct {
		release int
		query   string
		want    status
	}{{6, "hipGetLastError", success}, {5, "hipPeekAtLastError", success}, {7, "hipGetLastError", errInvalidDevice}, {7, "hipExtGetLastError", success}} {
		r, _ := newRuntime(t)
		r.release = c.release
		r.Call("hipSetDevice", 1, &Words{9})
		r.Call("hipGetErrorName", 1, &Words{1})
		r.Call("roctxRangePop", 1, &Words{})
		if got := status(r.Call("hipPeekAtLastError", 1, &Words{})); got != errInvalidDevice {
			t.Errorf("ROCm %d has %v after the failure", c.release, got)
		}
		r.Call("hipSetDevice", 1, &Words{0})
		if got := status(r.Call(c.query, 1, &Words{})); got != c.want {
			t.Errorf("%s of ROCm %d gives %v, want %v", c.query, c.release, got, c.want)
		}
	}
}

// As in hip_device_runtime.cpp, with the hipLimitRange of each release.
func TestLimits(t *testing.T) {
	r, _ := newRuntime(t)
	_, host := hostMemory(t)
	for _, c := range []struct {
		release      int
		limit, value uint64
		want         status
	}{
		{6, stackLimit, 1 << 17, errInvalidValue}, {6, 1, 4096, errUnsupportedLimit}, {6, 99, 1, errInvalidValue},
		{7, 99, 1, errUnsupportedLimit}, {7, 0x1003, 1, errInvalidValue}, {7, heapLimit, 1 << 50, errInvalidValue}, {7, stackLimit, 5000, success},
	} {
		r.release = c.release
		if got := status(r.Call("hipDeviceSetLimit", 1, &Words{c.limit, c.value})); got != c.want {
			t.Errorf("%+v gives %v", c, got)
		}
	}
	if r.Call("hipDeviceGetLimit", 1, &Words{host, stackLimit}); *at[uint64](address(host)) != 5008 {
		t.Errorf("the stack has %d bytes", *at[uint64](address(host)))
	}
}

func TestTheReleaseOfACaller(t *testing.T) {
	for _, c := range []struct {
		library, symbol string
		want            int
	}{
		{"libamdhip64.so.5", "hipMalloc", 5}, {"libamdhip64.so.6", "hipGetDevicePropertiesR0600", 6}, {"libc.so.6", "puts", 0},
		{"libamdhip64.so", "hipMalloc", 7}, {"libamdhip64.so", "hipGetDeviceProperties", 5}, {"libamdhip64.so.5", "hipGetDevicePropertiesR0600", 7},
	} {
		if got := releaseOf([]string{"libm.so.6", c.library}, []elf.ImportedSymbol{{Name: c.symbol}}); got != c.want {
			t.Errorf("%+v gives %d", c, got)
		}
	}
}
