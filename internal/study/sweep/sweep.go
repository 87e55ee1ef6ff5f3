// Package sweep runs what-if studies: one launch, or a whole program, at many settings of the chip,
// the launch and the kernel.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/base/tomlfile"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/runtime/hipexec"
	"github.com/wavesim/wavesim/internal/study/batch"
	"github.com/wavesim/wavesim/sampler/truth"
)

// MaxPoints bounds a study.
const MaxPoints = 10_000

// asGiven is an axis's value at a point that leaves it as the launch has it.
const asGiven = -1

// Study is a launch and the axes along which it changes.
type Study struct {
	text    string
	inputs  []string
	base    spec.Spec
	axes    []spec.Axis
	options hipexec.Settings // of a launch, only its launch.Settings count
	// points holds, for each point, the index of each axis's value.
	points [][]int
	loader spec.Loader
	// subject is known once the study has been checked.
	subject subject
}

// Point is the result at one point.
type Point struct {
	Settings []spec.Setting `json:"settings"`
	Measures
	// Kernels is for a program, whose Measures are their sum. The longest is first.
	Kernels []KernelTotal `json:"kernels,omitempty"`
}

// Measures are those of a launch, or the sum over many.
type Measures struct {
	Cycles           uint64           `json:"cycles"`
	TimeNS           uint64           `json:"time_ns"`
	WaveInstructions uint64           `json:"wave_instructions"`
	Extrapolated     bool             `json:"extrapolated"`
	WavesPerCU       float64          `json:"waves_per_cu"`
	WaveCycles       truth.WaveCycles `json:"wave_cycles"`
	Counters         counters.Values  `json:"counters,omitempty"`
}

// Read reads a study, and checks all that can be checked without running it.
func Read(ctx context.Context, path string) (*Study, error) {
	f, err := tomlfile.Read(path, versions.Spec)
	if err != nil {
		return nil, err
	}
	s := &Study{text: f.Text, base: spec.Spec{Dir: f.Dir, Seed: uint64(f.Int("seed", 0, 0, 1<<62))}}
	isGrid := f.Choice("design", "grid", "one_at_a_time") == "grid"
	if f.Bool("exact", false) {
		s.options.Mode = gpu.Exact
	}
	s.options.PassStrays = f.Choice("out_of_bounds", "stop", "continue") == "continue"
	s.options.Counters.Names, err = counters.Choose("", f.List("counters"))
	f.Fail("counters", err)
	s.base.Read(f.Child("launch"))
	axes := f.Child("axes")
	s.axes, s.inputs = spec.ReadAxes(axes, s.base)
	for _, a := range s.axes {
		axes.Fail(a.Name(), a.CheckDistinct())
	}
	if err := f.Err(); err != nil {
		return nil, err
	}
	if f.Fail("axes", s.layOut(isGrid)); !f.Failed() {
		f.Fail("launch", s.check(ctx))
	}
	return s, f.Err()
}

// New returns the full grid of a launch's axes.
func New(ctx context.Context, base spec.Spec, axes []spec.Axis, options hipexec.Settings) (*Study, error) {
	s := &Study{base: base, axes: axes, options: options, text: fileText(base, axes, options)}
	var err error
	if s.options.Counters.Names, err = counters.Choose("", options.Counters.Names); err != nil {
		return nil, err
	}
	for i := range axes {
		inputs, err := axes[i].Check(base)
		err = cmp.Or(err, axes[i].CheckDistinct())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", axes[i].Name(), err)
		}
		s.inputs = append(s.inputs, inputs...)
	}
	if err := s.layOut(true); err != nil {
		return nil, err
	}
	return s, s.check(ctx)
}

func (s *Study) check(ctx context.Context) error {
	s.inputs = append(s.inputs, s.base.Inputs()...)
	s.describe(ctx)
	if !s.isGrid() {
		return s.loader.Check(ctx, s.base, nil, hipexec.Check)
	}
	return s.loader.Check(ctx, s.base, s.axes, hipexec.Check)
}

// isGrid is false if the first point is the launch as it is, and each other changes one axis.
func (s *Study) isGrid() bool { return s.points[0][0] != asGiven }

// layOut lists the points: every combination, or else the launch as it is and then each value by itself.
func (s *Study) layOut(isGrid bool) error {
	count := 1.0
	var keys []string
	for _, a := range s.axes {
		if isGrid {
			count *= float64(len(a.Values))
		} else {
			count += float64(len(a.Values))
		}
		keys = append(keys, a.Keys...)
	}
	switch {
	case s.axes == nil:
		return errors.New("a study needs at least one axis, such as dram.latency = [400, 800]")
	case count > MaxPoints:
		return limit.Errorf("the study has %.0f points, more than the limit of %s", count, terminal.Count(MaxPoints))
	case len(slices.Compact(slices.Sorted(slices.Values(keys)))) < len(keys):
		return errors.New("a key is on two axes")
	}
	s.points = [][]int{slices.Repeat([]int{asGiven}, len(s.axes))}
	for axis, a := range s.axes {
		from, kept := s.points[:1], s.points
		if isGrid {
			from, kept = s.points, nil
		}
		s.points = kept
		for _, point := range from {
			for value := range a.Values {
				s.points = append(s.points, slices.Replace(slices.Clone(point), axis, axis+1, value))
			}
		}
	}
	return nil
}

// Points returns the number of points.
func (s *Study) Points() int { return len(s.points) }

// Run runs the study, or a shard of it.
func (s *Study) Run(ctx context.Context, o batch.Options) (*batch.Manifest[Point], error) {
	work := batch.Work[Point]{Kind: "sweep", Spec: s.text, Inputs: s.inputs, Items: len(s.points), Do: s.simulate, Finish: s.finish}
	return work.Run(ctx, o)
}

// settings returns what a point changes in the launch.
func (s *Study) settings(point int) []spec.Setting {
	settings := []spec.Setting{}
	for axis, value := range s.points[point] {
		if value != asGiven {
			settings = append(settings, s.axes[axis].Settings(value)...)
		}
	}
	return settings
}

func (s *Study) simulate(ctx context.Context, index int, _ *batch.Files) (Point, error) {
	p := Point{Settings: s.settings(index)}
	if s.base.Program != nil {
		err := s.measureProgram(ctx, &p)
		return p, err
	}
	j, err := s.loader.Job(ctx, s.base, p.Settings...)
	if err != nil {
		return p, err
	}
	j.Threads = 1
	s.options.ApplyTo(&j.Options)
	d, err := j.Run(ctx)
	if err != nil {
		return p, err
	}
	p.Measures = Measures{d.Cycles, d.TimeNS, d.WaveInstructions, d.Extrapolated, d.Counters.Occupancy.Achieved, d.WaveCycles, nil}
	p.Counters = counters.OfLaunch(&d.Counters).Values(s.options.Counters.Names)
	return p, nil
}
