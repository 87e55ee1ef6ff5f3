package cases

import (
	"slices"
	"strings"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/table"
)

// streams is the family of a kernel from which DRAM's rate is set, and which so tests nothing.
const streams = "streams"

// timedKernels are those of kernel-times.csv. The sizes that are run are each
// one's shortest, its median, and its longest of under 10⁹ wave-instructions.
var timedKernels = map[string]struct {
	family string
	sizes  []string
	args   func(*host.Host, size) []host.Arg
}{
	"vectoradd": {streams, []string{"n=4194304", "n=33554432", "n=134217728"}, vectorAddArgs},
	"fir":       {"convolution", []string{"n=262144;taps=64"}, firArgs},
	"stencil2d": {"stencil", []string{"n=2048", "n=8192", "n=32768"}, stencilArgs},
	"fft512":    {"fft", []string{"n=524288", "n=8388608", "n=134217728"}, fftArgs},
	"spmv":      {"spmv", []string{"n=65536;k=16", "n=16384;k=32", "n=262144;k=32"}, spmvArgs},
	"matmul":    {"gemm", []string{"n=64", "n=768", "n=3072"}, matmulArgs},
	"nbody":     {"nbody", []string{"n=256", "n=6144", "n=32768"}, nbodyArgs},
	"im2col":    {"convolution", []string{"n=64;m=5", "n=128;m=7", "n=1024;m=7"}, im2colArgs},
}

// readKernelTimes reads times of single launches, each after another that warmed the caches.
func readKernelTimes(path string) (all []Case, err error) {
	err = table.Read(path, func(cells *table.Record) {
		name, sizeText := cells.Text("kernel"), cells.Text("size")
		timed := timedKernels[name]
		if !slices.Contains(timed.sizes, sizeText) {
			return
		}
		s, err := parseSize(sizeText)
		cells.Check(err)
		var grid, block host.Dim
		for i, axis := range []string{"x", "y", "z"} {
			grid[i], block[i] = int(cells.Number("grid_"+axis)), int(cells.Number("block_"+axis))
		}
		row := results.Row{
			Chip: strings.ToLower(cells.Text("chip")), Family: timed.family, Name: nameOf(name, sizeText), Role: results.Application,
			Unit: results.Microseconds, Measured: cells.Number("measured_us"), Source: "sarchlab/mgpusim@d01e70d5",
		}
		if row.Family == streams {
			row.Role = results.Microbenchmark
		}
		all = append(all, Case{row, func(h *host.Host) float64 {
			kernel, args := h.Kernel(name, name), timed.args(h, s)
			h.Launch(kernel, grid, block, args...)
			return h.Timed(h.Launch(kernel, grid, block, args...))
		}})
	})
	return all, err
}

func vectorAddArgs(h *host.Host, s size) []host.Arg {
	n := s["n"]
	return []host.Arg{h.Floats(n), h.Floats(n), h.Floats(n), host.Int(n), host.Int(1)}
}

func firArgs(h *host.Host, s size) []host.Arg {
	n, taps := s["n"], s["taps"]
	return []host.Arg{h.Floats(n), h.Floats(taps), h.Floats(n), h.Floats(taps), host.Int(taps)}
}

func stencilArgs(h *host.Host, s size) []host.Arg {
	const alignment = 16
	pixels := (s["n"] + 2) * (s["n"] + alignment)
	return []host.Arg{h.Floats(pixels), h.Floats(pixels), host.Int(alignment), host.Float(0.25), host.Float(0.15), host.Float(0.05)}
}

func fftArgs(h *host.Host, s size) []host.Arg { return []host.Arg{h.Floats(2 * s["n"])} }

func spmvArgs(h *host.Host, s size) []host.Arg {
	n, k := s["n"], s["k"]
	column := func(i int) int { return (i/k + i%k) % n }
	rowStart := func(row int) int { return row * k }
	return []host.Arg{h.Floats(n * k), h.Floats(n), h.Ints(n*k, column), h.Ints(n+1, rowStart), host.Int(n), h.Floats(n)}
}

func matmulArgs(h *host.Host, s size) []host.Arg {
	n := s["n"]
	return []host.Arg{h.Floats(n * n), h.Floats(n * n), h.Floats(n * n), host.Int(n), h.Floats(4 * 256)}
}

func nbodyArgs(h *host.Host, s size) []host.Arg {
	bodies := func() host.Buffer { return h.Floats(4 * s["n"]) }
	return []host.Arg{bodies(), bodies(), host.Int(s["n"]), host.Float(0.005), host.Float(50), h.Floats(4 * 256), bodies(), bodies()}
}

func im2colArgs(h *host.Host, s size) []host.Arg {
	n, m := s["n"], s["m"]
	positions := (n - m + 1) * (n - m + 1)
	return []host.Arg{
		h.Floats(n * n), h.Floats(m * m * positions),
		host.Pair{n, n}, host.Pair{m, m}, host.Pair{1, 1}, host.Pair{0, 0}, host.Pair{1, 1}, host.Int(1), host.Int(1),
	}
}
