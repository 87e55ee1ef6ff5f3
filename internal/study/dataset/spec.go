// Package dataset builds labelled datasets of simulated samples, with the truth behind them.
package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/base/suggest"
	"github.com/wavesim/wavesim/internal/base/tomlfile"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/launch/whatif"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
)

// MaxRuns bounds a dataset.
const MaxRuns = 1_000_000

// Spec says what a dataset is drawn from.
type Spec struct {
	Runs int

	text       string
	inputs     []string
	seed       uint64
	testShare  float64
	minSpeedUp float64
	formats    []capture.Format // of rocprofv3's files
	counters   []string
	edits      []whatif.Limit // tried beside the limits
	budget     int64          // 0 never extrapolates

	base    spec.Spec
	axes    []spec.Axis // drawn for every run
	sources []source

	methods   []record.Method
	intervals [2][]uint64 // by method; 0 is chosen from the launch
	everyWave bool
	flaws     gpu.Flaws

	loader spec.Loader
	calls  sync.Map // lists each program's launches, once for each of its settings
}

// Read reads a spec, and checks all that can be checked without running it.
func Read(ctx context.Context, path string) (*Spec, error) {
	f, err := tomlfile.Read(path, versions.Spec)
	if err != nil {
		return nil, err
	}
	s := &Spec{
		text: f.Text, Runs: int(f.Int("runs", 100, 1, math.MaxInt32)), seed: uint64(f.Int("seed", 0, 0, 1<<62)),
		testShare: f.Float("test_share", 0.2, 0, 1), minSpeedUp: f.Float("min_speed_up", 1.2, 1, 1000),
		budget: f.Int("budget", 0, 0, math.MaxInt64), base: spec.Spec{Dir: f.Dir},
	}
	if f.Bool("edits", false) {
		s.edits = whatif.Edits
	}
	if s.Runs > MaxRuns {
		f.Fail("runs", limit.Errorf("%d is past the limit of %d", s.Runs, MaxRuns))
	}
	for _, name := range f.List("rocprofv3") {
		f.Fail("rocprofv3", suggest.OneOf(name, []string{string(capture.CSV), string(capture.JSON)}))
		s.formats = append(s.formats, capture.Format(name))
	}
	s.formats = slices.Compact(slices.Sorted(slices.Values(s.formats)))
	s.counters, err = counters.Choose("", f.List("counters"))
	f.Fail("counters", err)
	s.axes, s.inputs = spec.ReadAxes(f.Child("draw"), s.base)
	s.readSampling(f.Child("sampling"))
	t := f.Child("imperfections")
	s.flaws = gpu.Flaws{gpu.Dropped: t.Float("dropped", 0, 0, 1), gpu.Invalid: t.Float("invalid", 0, 0, 1), gpu.Skid: t.Float("skid", 0, 0, 1)}
	for _, t := range f.Children("generator") {
		s.readGenerator(t)
	}
	for _, t := range f.Children("launch") {
		s.readLaunch(ctx, t)
	}
	if s.sources == nil {
		f.Fail("generator", errors.New("a dataset needs a [generator] or a [[launch]] to take kernels from"))
	}
	return s, f.Err()
}

func (s *Spec) readSampling(t *tomlfile.Table) {
	for _, name := range t.List("methods", record.Stochastic.String()) {
		method, err := record.ParseMethod(name)
		t.Fail("methods", err)
		s.methods = append(s.methods, method)
	}
	if s.methods == nil {
		t.Fail("methods", errors.New("needs at least one value"))
	}
	for method, key := range [...]string{record.Stochastic: "intervals", record.HostTrap: "host_trap_intervals"} {
		for _, text := range t.List(key) {
			interval, err := strconv.ParseUint(text, 10, 64)
			if err != nil || interval == 0 {
				err = fmt.Errorf("%s is not a whole number above 0", text)
			}
			t.Fail(key, cmp.Or(err, gpu.Sampling{Method: record.Method(method), Interval: interval}.Check()))
			s.intervals[method] = append(s.intervals[method], interval)
		}
	}
	s.everyWave = t.Bool("every_wave", false)
}
