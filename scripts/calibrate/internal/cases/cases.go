// Package cases pairs each published time or rate with a host program that repeats its measurement.
package cases

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

// A Case is a row that is yet to be simulated.
type Case struct {
	results.Row
	// Run returns the figure, in the row's unit. It is nil if the code is not at hand.
	Run func(*host.Host) float64
}

// All returns the project's own cases, and those of the reference material in shared.
// upstream, unless empty, is the folder of the kernels that neither may hold.
func All(shared, upstream string) ([]Case, error) {
	launches, err := readLaunches(filepath.Join(shared, "hardware", "cases"), upstream)
	if err != nil {
		return nil, err
	}
	times, err := readKernelTimes(filepath.Join(shared, "hardware", "kernel-times.csv"))
	if err != nil {
		return nil, err
	}
	own, err := readOwn()
	return slices.Concat(own, launches, times), err
}

// A size holds a program's parameters by name.
type size map[string]int

// parseSize reads NAME=NUMBER;NAME=NUMBER.
func parseSize(text string) (size, error) {
	s := size{}
	for parameter := range strings.SplitSeq(text, ";") {
		name, number, _ := strings.Cut(parameter, "=")
		n, err := strconv.Atoi(number)
		if err != nil {
			return nil, fmt.Errorf("a size is NAME=NUMBER;NAME=NUMBER; found %q", text)
		}
		s[name] = n
	}
	return s, nil
}

// nameOf gives spmv_n1024_k32 for spmv and n=1024;k=32.
func nameOf(program, size string) string {
	return program + "_" + strings.NewReplacer("=", "", ";", "_").Replace(size)
}
