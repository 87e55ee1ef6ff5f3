// Package host stands in for the programs that launched and timed the measured kernels.
package host

import (
	"context"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/kernels"
)

// Settings say how to simulate.
type Settings struct {
	// Overrides are KEY=VALUE changes to every chip.
	Overrides []string
	// Budget is the wave-instructions of a launch above which it is extrapolated, or 0 for the default.
	Budget  int64
	Threads int
	// Observe, if set, is shown each launch.
	Observe func(*truth.Dispatch)
}

// A Simulator runs host programs, and compiles each kernel once. Its zero value is ready.
type Simulator struct {
	loader spec.Loader
	files  map[string]*kernelfile.File
}

// Run gives a program a new device, and returns the first error that it met.
func (s *Simulator) Run(ctx context.Context, chipName string, settings Settings, program func(*Host)) error {
	c, err := chip.Load(chipName)
	if err != nil {
		return err
	}
	if c, err = c.With(settings.Overrides...); err != nil {
		return err
	}
	h := &Host{Settings: settings, ctx: ctx, simulator: s, programs: map[*kernelfile.File]*launch.Program{}}
	h.start(c)
	program(h)
	return h.err
}

func (s *Simulator) compile(ctx context.Context, source, target string, defines []string) (*kernelfile.File, error) {
	key := strings.Join(append([]string{source, target}, defines...), " ")
	if file := s.files[key]; file != nil {
		return file, nil
	}
	object, err := kernels.Compile(ctx, source, target, defines...)
	if err != nil {
		return nil, err
	}
	file, err := kernelfile.Read(source, object, target)
	if s.files == nil {
		s.files = map[string]*kernelfile.File{}
	}
	s.files[key] = file
	return file, err
}
