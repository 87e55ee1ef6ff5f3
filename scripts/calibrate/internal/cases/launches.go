package cases

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/table"
)

// elsewhere starts the name of a kernel file that is not beside the table.
const elsewhere = "upstream:"

// kinds sorts the table of launches, by how a name starts.
var kinds = []struct {
	prefix, family string
	role           results.Role
}{
	{"empty_", "dispatch", results.Microbenchmark},
	{"launch_", "launches", results.Microbenchmark},
	{"fma", "arithmetic", results.Microbenchmark},
	{"lds_", "lds", results.Microbenchmark},
	{"one_counter_", "atomics", results.Microbenchmark},
	{"stream_", "streams", results.Microbenchmark},
	{"l1_", "strides", results.Microbenchmark},
	{"histogram_", "histogram", results.Application},
	{"gemm_", "gemm", results.Application},
	{"sgemm", "gemm", results.Application},
	{"transpose_", "transpose", results.Application},
	{"spmv_", "spmv", results.Application},
	{"triad_", "vector", results.Application},
	{"conv2d_", "convolution", results.Application},
	{"nbody_", "nbody", results.Application},
	{"laplace", "stencil", results.Application},
	{"yax_", "yax", results.Application},
}

// A countedLaunch is a part of a measurement.
type countedLaunch struct {
	spec.Spec
	count float64
}

// readLaunches reads the reference material's cases.csv, and sizes.csv. Lines of one chip and name add up to one time.
func readLaunches(dir, upstream string) (all []Case, err error) {
	launches := map[string][]countedLaunch{}
	add := func(cells *table.Record) {
		c := Case{Row: launchRow(cells)}
		id := c.ID()
		file, outside := strings.CutPrefix(cells.Text("kernel_file"), elsewhere)
		from := dir
		if outside {
			c.Outside, from = true, upstream
		}
		if from != "" {
			launches[id] = append(launches[id], parseLaunch(from, file, cells))
			c.Run = func(h *host.Host) (total float64) {
				for _, l := range launches[id] {
					_, microseconds := h.LaunchAlone(l.Spec)
					total += l.count * microseconds
				}
				return total
			}
		}
		if !slices.ContainsFunc(all, func(other Case) bool { return other.ID() == id }) {
			all = append(all, c)
		}
	}
	if err := table.Read(filepath.Join(dir, "cases.csv"), add); err != nil {
		return nil, err
	}
	err = table.ReadFS(measured, "sizes.csv", add)
	return all, err
}

func launchRow(cells *table.Record) results.Row {
	source, _, _ := strings.Cut(cells.Text("source"), " ")
	r := results.Row{Chip: cells.Text("chip"), Name: cells.Text("name"), Unit: results.Microseconds, Measured: cells.Number("measured_us"), Source: source}
	for _, kind := range kinds {
		if strings.HasPrefix(r.Name, kind.prefix) {
			r.Family, r.Role = kind.family, kind.role
			return r
		}
	}
	cells.Check(fmt.Errorf("%s is in no family; add it to the kinds of package cases", r.Name))
	return r
}

func parseLaunch(dir, file string, cells *table.Record) countedLaunch {
	l := countedLaunch{spec.Spec{Dir: dir}, cells.Number("count")}
	cells.Check(l.Set("file", file))
	for _, key := range []string{"kernel", "chip", "grid", "block", "lds", "warmup"} {
		cells.Check(l.Set(key, cells.Text(key)))
	}
	for arg := range strings.FieldsSeq(cells.Optional("args")) {
		cells.Check(l.AddArg(arg))
	}
	return l
}
