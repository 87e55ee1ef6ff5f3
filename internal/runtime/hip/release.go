//go:build linux

package hip

import (
	"debug/elf"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

const newestRelease = 7

// noteCaller takes the release from the program or library that a call came
// from. One that does not say, as after dlopen or a tail call, leaves it as it was.
func (r *Runtime) noteCaller(returnAddress address) {
	release, known := r.callers[returnAddress]
	if !known && returnAddress != 0 {
		if i := slices.IndexFunc(r.objects, func(o object) bool { return o.start <= returnAddress && returnAddress < o.end }); i >= 0 {
			release = r.objects[i].release
		} else if o, ok := objectAt(returnAddress); ok {
			release, r.objects = o.release, append(r.objects, o)
		}
		r.callers[returnAddress] = release
	}
	if release != 0 {
		r.release = release
	}
}

// An object is the code of a program or a library in memory, and its release of HIP, or 0.
type object struct {
	start, end address
	release    int
}

func objectAt(code address) (o object, ok bool) {
	mappings, _ := os.ReadFile("/proc/self/maps") // without it no caller is known
	for line := range strings.Lines(string(mappings)) {
		if _, err := fmt.Sscanf(line, "%x-%x", &o.start, &o.end); err == nil && o.start <= code && code < o.end {
			if _, path, isFile := strings.Cut(line, " /"); isFile {
				o.release = linkedRelease("/" + strings.TrimSuffix(path, "\n"))
			}
			return o, true
		}
	}
	return o, false
}

func linkedRelease(path string) int {
	file, err := elf.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries()
	symbols, _ := file.ImportedSymbols()
	return releaseOf(libraries, symbols)
}

// releaseOf goes by the soname that was linked. This library's has no number,
// so there only the use of a function that ROCm 6 renamed tells ROCm 5.
func releaseOf(libraries []string, symbols []elf.ImportedSymbol) int {
	const soname = "libamdhip64.so"
	i := slices.IndexFunc(libraries, func(name string) bool { return strings.HasPrefix(name, soname) })
	if i < 0 {
		return 0
	}
	uses := func(names ...string) bool {
		return slices.ContainsFunc(symbols, func(s elf.ImportedSymbol) bool { return slices.Contains(names, s.Name) })
	}
	switch release, err := strconv.Atoi(strings.TrimPrefix(libraries[i], soname+".")); {
	case err != nil && uses("hipGetDeviceProperties", "hipChooseDevice"):
		return 5
	case err != nil:
		return newestRelease
	case release == 5 && uses("hipGetDevicePropertiesR0600", "hipChooseDeviceR0600"):
		return newestRelease // it was linked with a wavesim that had ROCm 5's soname
	default:
		return release
	}
}
