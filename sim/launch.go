package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// ErrFault is in the error of a launch whose kernel is wrong: it went out of
// bounds, trapped, hung, or failed a check.
var ErrFault = errors.New("the kernel faulted")

// Dim is a size in x, y and z. A 0 after the first counts as 1.
type Dim [3]int

func (d Dim) filled() [3]int {
	if d == (Dim{}) {
		return d
	}
	return [3]int{d[0], cmp.Or(d[1], 1), cmp.Or(d[2], 1)}
}

// A Launch is one run of a kernel. What the file fixes may be left out: all of
// a saved dispatch, a required block, and Triton's block, LDS and last arguments.
type Launch struct {
	// Kernel may be left empty if the module has only one.
	Kernel string
	// Grid counts workgroups, and Block the work-items in each.
	Grid, Block Dim
	// LDS is the bytes of dynamic LDS.
	LDS  int
	Args []Arg

	// Functional gives results only. Exact times every workgroup, where a very
	// large launch would otherwise be timed in part and scaled.
	Functional, Exact bool
	// Check reports missing waits and wait states, LDS races and reads of unwritten LDS.
	Check bool
	// ContinueOutOfBounds is "--out-of-bounds continue".
	ContinueOutOfBounds bool
	// Stdout and Stderr, if set, take what the kernel prints. Stderr also takes warnings.
	Stdout, Stderr io.Writer
	// Threads is the number of host threads, or 0 for all cores.
	Threads int
	// Sampling, if set, asks for PC samples.
	Sampling *Sampling
}

// Sampling says how a launch is sampled. The zero value is stochastic sampling
// at an interval chosen from the launch.
type Sampling struct {
	Method record.Method
	// Interval is in cycles, or under host trap in microseconds.
	Interval uint64
	// EveryWave samples every resident wave at each tick, which hardware cannot.
	EveryWave bool
	Seed      uint64
}

// A Result is what a launch measured.
type Result struct {
	truth.Dispatch
	// Capture and Samples are set if the launch was sampled. They are what
	// validate.NewChecker and report.NewBuilder take.
	Capture *record.Capture
	Samples []record.Sample
}

// Launch runs one of the module's kernels.
func (m *Module) Launch(ctx context.Context, l Launch) (*Result, error) {
	prepared, err := m.prepare(&l)
	if err != nil {
		return nil, err
	}
	device, result := m.program.Device, new(Result)
	device.Threads, device.Stdout, device.Stderr, device.Warn = l.Threads, l.Stdout, l.Stderr, launch.WarningsTo(l.Stderr)
	if s := l.Sampling; s != nil && !l.Functional {
		prepared.Recorder, err = device.NewRecorder(gpu.Sampling{Method: s.Method, Interval: s.Interval, EveryWave: s.EveryWave, Seed: s.Seed})
		if err != nil {
			return nil, err
		}
		result.Capture, prepared.Recorder.To = prepared.Recorder.Capture, []record.Writer{(*sampleList)(&result.Samples)}
	}
	exact, err := device.Launch(ctx, prepared)
	if gpu.IsKernelFault(err) {
		return nil, fmt.Errorf("%w: %w", ErrFault, err)
	} else if err != nil {
		return nil, err
	}
	result.Dispatch = *exact
	return result, nil
}

func (m *Module) prepare(l *Launch) (*gpu.Launch, error) {
	module, kernel, err := m.program.Kernel(l.Kernel)
	if err != nil {
		return nil, err
	}
	prepared := &gpu.Launch{Module: module, Kernel: kernel, Shape: codeobj.Shape{Grid: l.Grid.filled(), Block: l.Block.filled(), DynamicLDS: l.LDS}}
	for i, arg := range l.Args {
		if arg == nil {
			return nil, fmt.Errorf("argument %d is nil; a null pointer is Value(uint64(0))", i)
		}
		prepared.Args = append(prepared.Args, arg.bytes())
	}
	settings := launch.Settings{Check: l.Check, PassStrays: l.ContinueOutOfBounds}
	if l.Functional {
		settings.Mode = gpu.Functional
	} else if l.Exact {
		settings.Mode = gpu.Exact
	}
	settings.ApplyTo(&prepared.Options)
	return prepared, m.program.Complete(prepared)
}

type sampleList []record.Sample

func (s *sampleList) Write(batch []record.Sample) error {
	*s = append(*s, batch...)
	return nil
}
