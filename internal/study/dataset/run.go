package dataset

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/study/batch"
	"github.com/wavesim/wavesim/internal/study/generate"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/validate"
)

// maxRunSamples bounds memory: a run's samples wait there for its label.
const maxRunSamples = 5_000_000

// Run is what the manifest says of one run.
type Run struct {
	Seed     uint32         `json:"seed"`
	Kernel   string         `json:"kernel"`
	Family   string         `json:"family"`
	Launch   uint64         `json:"launch,omitempty"` // of a program, from 1
	Split    string         `json:"split"`
	Planted  string         `json:"planted,omitempty"`
	Strength float64        `json:"strength,omitempty"`
	Chip     string         `json:"chip"`
	Trust    string         `json:"trust,omitempty"` // how far the chip's times have been checked
	Settings []spec.Setting `json:"settings"`
	Grid     [3]int         `json:"grid"`
	Block    [3]int         `json:"block"`
	Method   string         `json:"method"`
	Interval uint64         `json:"interval"`

	Cycles           uint64           `json:"cycles"`
	TimeNS           uint64           `json:"time_ns"`
	WaveInstructions uint64           `json:"wave_instructions"`
	Extrapolated     bool             `json:"extrapolated,omitempty"`
	WaveCycles       truth.WaveCycles `json:"wave_cycles"`
	Counters         counters.Values  `json:"counters,omitempty"`
	Samples          uint64           `json:"samples"`
	Dropped          uint64           `json:"dropped"`
	Violations       uint64           `json:"violations"` // before any imperfection

	Label    string             `json:"label"`
	Labels   []string           `json:"labels"` // the largest speed-up first
	TopLimit string             `json:"top_limit"`
	SpeedUps map[string]float64 `json:"speed_ups"` // a limit is absent if the kernel failed without it
	Sampled  sampled            `json:"sampled"`
}

// Build makes the dataset, or a shard of it.
func (s *Spec) Build(ctx context.Context, o batch.Options) (*batch.Manifest[Run], error) {
	work := batch.Work[Run]{Kind: "dataset", Spec: s.text, Inputs: s.inputs, Items: s.Runs, Do: s.run, Settle: s.settleSplits, Finish: s.finish}
	return work.Run(ctx, o)
}

// A trial is a run under way.
type trial struct {
	Run
	spec   *Spec
	index  int
	random *rand.Rand
	job    *launch.Job
	source string      // of a generated kernel
	even   *launch.Job // the same without divergence
}

func pick[T any](random *rand.Rand, choices []T) (choice T) {
	if len(choices) > 0 {
		choice = choices[random.IntN(len(choices))]
	}
	return choice
}

// run depends on nothing but the spec and the index.
func (s *Spec) run(ctx context.Context, index int, files *batch.Files) (Run, error) {
	t := &trial{spec: s, index: index, random: rand.New(rand.NewPCG(s.seed, uint64(index)))}
	t.Seed = t.random.Uint32()
	err := t.drawAndSimulate(ctx, files)
	return t.Run, err
}

func (t *trial) drawSource() *source {
	var total float64
	for _, from := range t.spec.sources {
		total += from.weight
	}
	left := t.random.Float64() * total
	for i := range t.spec.sources {
		if left -= t.spec.sources[i].weight; left < 0 {
			return &t.spec.sources[i]
		}
	}
	return &t.spec.sources[0]
}

func (t *trial) drawAndSimulate(ctx context.Context, files *batch.Files) error {
	from := t.drawSource()
	t.Family, t.Settings = from.family, []spec.Setting{}
	for _, axis := range t.spec.axesOf(from) {
		t.Settings = append(t.Settings, axis.Settings(t.random.IntN(len(axis.Values)))...)
	}
	drawn, err := from.launch.With(t.Settings...)
	switch drawn.Seed = uint64(t.Seed); {
	case err != nil:
	case drawn.Program != nil:
		return t.simulateProgram(ctx, drawn, files)
	case from.bottlenecks != nil:
		err = t.generate(from, drawn)
	default:
		t.job, err = t.spec.loaderOf(from).Job(ctx, drawn)
	}
	if err != nil {
		return err
	}
	return t.simulate(ctx, files)
}

func (t *trial) generate(from *source, drawn spec.Spec) error {
	c, err := drawn.LoadChip()
	if err != nil {
		return err
	}
	t.Planted = pick(t.random, from.bottlenecks)
	t.Strength = math.Round(100*(from.weakest+float64(t.random.Float64()*(from.strongest-from.weakest)))) / 100
	// The name says nothing of the bottleneck, and is shared only by equal kernels.
	const placeholder = "KERNEL"
	k := generate.New(generate.Request{
		Name: placeholder, Chip: c, Bottleneck: t.Planted, Strength: t.Strength, Instructions: from.instructions, Seed: uint64(t.Seed),
	})
	name := fmt.Sprintf("generated_%.6x", sha256.Sum256([]byte(k.Source)))
	t.source = strings.ReplaceAll(k.Source, placeholder, name)
	jobOf := func(source string) (*launch.Job, error) {
		file, err := kernelfile.Read(name+".s", []byte(source), c.Target)
		if err != nil {
			return nil, err
		}
		file.AssemblyLine = nil // generated code needs no check of its waits, which is slow
		return &launch.Job{
			File: file, Chip: c, Grid: [3]int{k.Grid, 1, 1}, Block: [3]int{k.Block, 1, 1}, Warmup: drawn.Warmup,
			Args:    []launch.Arg{{Size: k.BufferBytes, Fill: func([]byte) error { return nil }}},
			Options: gpu.Options{SkipResults: true, VGPRs: drawn.VGPRs, LDSBytes: drawn.LDSUse},
		}, nil
	}
	if t.job, err = jobOf(t.source); err == nil && k.Even != "" {
		t.even, err = jobOf(k.Even)
	}
	return err
}

// prepare sets how a job of the run is simulated.
func (t *trial) prepare(j *launch.Job) {
	j.Threads, j.Budget = 1, t.spec.budget
	if t.spec.budget == 0 {
		j.Mode = gpu.Exact
	}
}

func (t *trial) simulate(ctx context.Context, files *batch.Files) error {
	t.prepare(t.job)
	t.Chip, t.Trust = t.job.Chip.Name, t.job.Chip.Trust
	loaded, err := t.job.Load()
	if err != nil {
		return err
	}
	method := pick(t.random, t.spec.methods)
	t.Kernel, t.Grid, t.Block, t.Method = loaded.Launch.Kernel.FormattedName(), loaded.Launch.Grid, loaded.Launch.Block, method.String()
	t.Family = cmp.Or(t.Family, loaded.Launch.Kernel.TruncatedName())
	t.Split = t.spec.firstSplit(t.Family)
	loaded.Launch.Module.URI = "memory://1#offset=0x0&size=0" // a path would make the files depend on the machine
	recorder, err := loaded.Device.NewRecorder(gpu.Sampling{
		Method: method, Interval: pick(t.random, t.spec.intervals[method]), EveryWave: t.spec.everyWave, Seed: uint64(t.Seed), Limit: maxRunSamples,
	})
	if err != nil {
		return err
	}
	var samples []record.Sample
	checker := validate.NewChecker(recorder.Capture, validate.Options{})
	recorder.To = []record.Writer{checker, record.WriterFunc(func(batch []record.Sample) error {
		samples = append(samples, batch...)
		return nil
	})}
	exact, err := loaded.Run(ctx, recorder)
	if err != nil {
		return err
	}
	t.Interval, t.Cycles, t.TimeNS, t.WaveInstructions, t.WaveCycles = exact.Interval, exact.Cycles, exact.TimeNS, exact.WaveInstructions, exact.WaveCycles
	t.Extrapolated, t.Counters = exact.Extrapolated, counters.OfLaunch(&exact.Counters).Values(t.spec.counters)
	t.Violations = checker.Finish().Violations
	if err := t.label(ctx, exact); err != nil {
		return err
	}
	flawed := spoil(&t.spec.flaws, t.random, recorder.Capture, exact, samples)
	t.Samples, t.Dropped = uint64(len(flawed.samples)), exact.Samples-uint64(len(flawed.samples))
	t.Sampled = summarise(recorder.Capture, flawed.samples)
	t.write(files, recorder.Capture, flawed, exact)
	if t.source != "" {
		files.Write("kernels/"+t.Kernel+".s", func(w io.Writer) error {
			_, err := io.WriteString(w, t.source)
			return err
		})
	}
	return nil
}
