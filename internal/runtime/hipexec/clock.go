package hipexec

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// clockLibrary gives a program the simulated time. It lies beside the HIP library.
const clockLibrary = "libwavesim-clock.so"

func linkClock(library, folder string) error {
	path := filepath.Join(filepath.Dir(library), clockLibrary)
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("--simulated-clock needs %s, which %s builds: %w", clockLibrary, buildCommand, err)
	}
	return os.Symlink(path, filepath.Join(folder, clockLibrary))
}

var timer = regexp.MustCompile(`^(clock|clock_gettime|gettimeofday|timespec_get|omp_get_wtime|MPI_Wtime|_ZNSt.*chrono.*_clock3nowEv)$`)

// readsClock reports whether a HIP program calls a function that benchmarks time themselves with.
func readsClock(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	symbols, _ := file.ImportedSymbols()
	return slices.ContainsFunc(symbols, func(s elf.ImportedSymbol) bool { return timer.MatchString(s.Name) }) &&
		slices.ContainsFunc(symbols, func(s elf.ImportedSymbol) bool { return strings.HasPrefix(s.Name, "hip") })
}
