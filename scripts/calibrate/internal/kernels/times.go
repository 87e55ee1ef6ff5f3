package kernels

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A Timing is a launch with the time that it took on hardware.
type Timing struct {
	Case
	// Size is the kernel's parameters as published, such as n=1024;k=32.
	Size string
	// Microseconds includes the launch overhead, and was measured with warm caches.
	Microseconds float64
}

// A size holds a kernel's parameters by name.
type size map[string]int

var timedArgs = map[string]func(s size) []Arg{
	"vectoradd": func(s size) []Arg {
		n := s["n"]
		return []Arg{floats(n), floats(n), floats(n), integer(n), integer(1)}
	},
	"fir": func(s size) []Arg {
		n, taps := s["n"], s["taps"]
		return []Arg{floats(n), floats(taps), floats(n), floats(taps), integer(taps)}
	},
	"stencil2d": func(s size) []Arg {
		const alignment = 16
		image := floats((s["n"] + 2) * (s["n"] + alignment))
		return []Arg{image, image, integer(alignment), value[float32](0.25), value[float32](0.15), value[float32](0.05)}
	},
	"fft512": func(s size) []Arg { return []Arg{floats(2 * s["n"])} },
	"spmv": func(s size) []Arg {
		n, k := s["n"], s["k"]
		columns := integers(n*k, func(i int) int { return (i/k + i%k) % n })
		rowStart := integers(n+1, func(row int) int { return row * k })
		return []Arg{floats(n * k), floats(n), columns, rowStart, integer(n), floats(n)}
	},
	"matmul": func(s size) []Arg {
		matrix := floats(s["n"] * s["n"])
		return []Arg{matrix, matrix, matrix, integer(s["n"]), floats(4 * 256)}
	},
	"nbody": func(s size) []Arg {
		bodies := floats(4 * s["n"])
		return []Arg{bodies, bodies, integer(s["n"]), value[float32](0.005), value[float32](50), floats(4 * 256), bodies, bodies}
	},
	"im2col": func(s size) []Arg {
		n, m := s["n"], s["m"]
		positions := (n - m + 1) * (n - m + 1)
		return []Arg{floats(n * n), floats(m * m * positions), pair(n), pair(m), pair(1), pair(0), pair(1), integer(1), integer(1)}
	},
}

const timesHeader = "chip,kernel,size,grid_x,grid_y,grid_z,block_x,block_y,block_z,launches,measured_us"

// ReadTimings reads a CSV table of kernel times measured on gfx942.
func ReadTimings(r io.Reader) ([]Timing, error) {
	rows, err := csv.NewReader(r).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || !slices.Equal(rows[0], strings.Split(timesHeader, ",")) {
		return nil, fmt.Errorf("the first line is not %s", timesHeader)
	}
	timings := make([]Timing, len(rows)-1)
	for i, row := range rows[1:] {
		if timings[i], err = parseTiming(row); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+2, err)
		}
	}
	return timings, nil
}

func parseTiming(row []string) (Timing, error) {
	t := Timing{Case: Case{Chip: strings.ToLower(row[0]), Target: "gfx942", Kernel: row[1]}, Size: row[2]}
	var launches int
	_, err := fmt.Sscan(strings.Join(row[3:], " "),
		&t.Grid[0], &t.Grid[1], &t.Grid[2], &t.Block[0], &t.Block[1], &t.Block[2], &launches, &t.Microseconds)
	if err != nil {
		return t, err
	}
	if launches != 1 {
		return t, fmt.Errorf("the time covers %d launches; want 1", launches)
	}
	parameters := size{}
	for parameter := range strings.SplitSeq(t.Size, ";") {
		name, number, _ := strings.Cut(parameter, "=")
		if parameters[name], err = strconv.Atoi(number); err != nil {
			return t, err
		}
	}
	args, ok := timedArgs[t.Kernel]
	if !ok {
		return t, fmt.Errorf("there is no source for the kernel %q", t.Kernel)
	}
	t.Args = args(parameters)
	return t, nil
}
