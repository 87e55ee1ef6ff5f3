package cases

import (
	"embed"
	"fmt"
	"io/fs"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/table"
)

// measured holds published figures: those of the programs, and in sizes.csv more launches of the reference material's kernels.
//
//go:embed measured/*.csv sizes.csv
var measured embed.FS

// A program repeats one kind of measurement.
type program struct {
	role results.Role
	unit results.Unit
	run  func(*host.Host, size) float64
}

func micro(unit results.Unit, run func(*host.Host, size) float64) program {
	return program{results.Microbenchmark, unit, run}
}

func application(run func(*host.Host, size) float64) program {
	return program{results.Application, results.Microseconds, run}
}

// programs repeat the measurements of RRZE-HPC/gpu-benches at 1038c5d, and of
// sarchlab/gpu_benchmarks at 4d25e388, the version whose parameters are those of
// the published times. Applications whose times include copies from the host are left out.
var programs = map[string]program{
	"cedd":            application(detectEdges),
	"cg":              application(conjugateGradients),
	"mg":              application(multigrid),
	"cutcp":           application(coulomb),
	"parboil_sgemm":   application(product),
	"shoc_gemm":       application(product),
	"2mm":             application(twoProducts),
	"parboil_spmv":    application(raggedProduct),
	"parboil_stencil": application(sevenPoints),
	"shoc_stencil2d":  application(ninePoints),
	"gramschmidt":     application(gramSchmidt),
	"gaussian":        application(eliminate),
	"lud":             application(decompose),
	"pathfinder":      application(descend),
	"devicememory":    application(threePasses),
	"sort":            application(bitonicSort),

	"add_once":         application(courseAddition("add_once")),
	"add_tiles":        application(courseAddition("add_tiles")),
	"add_looping":      application(courseAddition("add_looping")),
	"add_fours":        application(courseAddition("add_fours")),
	"plain_product":    application(courseProduct("plain_product")),
	"tiled_product":    application(courseProduct("tiled_product")),
	"norm_by_item":     application(courseNorm("norm_by_item", true)),
	"norm_by_group":    application(courseNorm("norm_by_group", false)),
	"softmax_by_group": application(courseSoftmax),
	"sum_once":         application(courseSum("sum_once")),
	"sum_looping":      application(courseSum("sum_looping")),
	"sum_alone":        micro(results.Microseconds, courseSum("sum_looping")),
	"sum_atomically":   micro(results.Microseconds, courseSum("sum_atomically")),

	// At its narrowest, the path's kernel is too short to count.
	"queue":        micro(results.Microseconds, descend),
	"empty":        micro(results.Cycles, dispatchRate),
	"mad_i32":      micro(results.Microseconds, oneWorkgroup("mad_i32", 1)),
	"fma_f16":      micro(results.Microseconds, oneWorkgroup("fma_f16", 1)),
	"shuffle":      micro(results.Microseconds, oneWorkgroup("swap_lanes", 4)),
	"mixbench":     micro(results.Microseconds, mixed),
	"sweep":        micro(results.Microseconds, sweep),
	"scalar_chase": micro(results.Cycles, scalarChain.follow),

	"f32_strided":  micro(results.Cycles, strided("float")),
	"f64_strided":  micro(results.Cycles, strided("double")),
	"f32_tiled":    micro(results.Cycles, tiled("float")),
	"f64_tiled":    micro(results.Cycles, tiled("double")),
	"chase":        micro(results.Cycles, pointerChain.follow),
	"reread":       micro(results.GBPerSecond, reread),
	"slices":       micro(results.GBPerSecond, readSlices),
	"back_to_back": micro(results.GBPerSecond, backToBack),
	"write":        micro(results.GBPerSecond, stream{"write", 1}.fromDRAM),
	"read":         micro(results.GBPerSecond, stream{"read", 1}.fromDRAM),
	"scale":        micro(results.GBPerSecond, stream{"scale", 2}.fromDRAM),
	"triad":        micro(results.GBPerSecond, stream{"triad", 4}.fromDRAM),
	"point3":       micro(results.GBPerSecond, stream{"point3", 2}.fromDRAM),
	"point5":       micro(results.GBPerSecond, stream{"point5", 2}.fromDRAM),
	"cached_write": micro(results.GBPerSecond, stream{"write", 1}.fromCache),
	"cached_read":  micro(results.GBPerSecond, stream{"read", 1}.fromCache),
	"cached_scale": micro(results.GBPerSecond, stream{"scale", 2}.fromCache),
	"cached_triad": micro(results.GBPerSecond, stream{"triad", 4}.fromCache),
}

func readOwn() (all []Case, err error) {
	paths, err := fs.Glob(measured, "measured/*")
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := table.ReadFS(measured, path, func(cells *table.Record) { all = append(all, ownCase(cells)) }); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func ownCase(cells *table.Record) Case {
	name, sizeText := cells.Text("program"), cells.Text("size")
	p, known := programs[name]
	if !known {
		cells.Check(fmt.Errorf("there is no program %q", name))
	}
	s, err := parseSize(sizeText)
	cells.Check(err)
	row := results.Row{
		Chip: cells.Text("chip"), Family: cells.Text("family"), Name: nameOf(name, sizeText),
		Role: p.role, Unit: p.unit, Measured: cells.Number("measured"), Source: cells.Text("source"),
	}
	return Case{row, func(h *host.Host) float64 { return p.run(h, s) }}
}
