package spec

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/argspec"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
)

// A Loader makes jobs. It opens, and so compiles, each kernel file once for
// each target. Its zero value is ready, and it is safe for concurrent use.
type Loader struct {
	files sync.Map // by path and target
}

// Job returns a launch, with settings applied, as a job that does not keep its results.
func (l *Loader) Job(ctx context.Context, s Spec, settings ...Setting) (j *launch.Job, err error) {
	switch s, err = s.With(settings...); {
	case err != nil:
	case s.Fixture != "":
		j, err = s.fixtureJob()
	case s.File != "":
		j, err = l.fileJob(ctx, s)
	default:
		err = errors.New("a launch needs a file, a fixture or a program")
	}
	if err != nil {
		return nil, err
	}
	if s.Args != nil {
		specs, err := argspec.ParseAll(s.Args)
		if err != nil {
			return nil, err
		}
		j.Args = launch.ArgsOf(specs, s.Seed)
	}
	j.Kernel, j.Grid, j.Block, j.LDS = s.Kernel, cmp.Or(s.Grid, j.Grid), cmp.Or(s.Block, j.Block), cmp.Or(s.LDS, j.LDS)
	j.Warmup, j.VGPRs, j.LDSBytes, j.SkipResults = s.Warmup, s.VGPRs, s.LDSUse, true
	return j, nil
}

func (l *Loader) fileJob(ctx context.Context, s Spec) (_ *launch.Job, err error) {
	var c *chip.Chip
	var target string
	if s.Chip != "" {
		if c, err = loadChip(s.Chip); err != nil {
			return nil, err
		}
		target = c.Target
	}
	open, _ := l.files.LoadOrStore([2]string{s.File, target}, sync.OnceValues(func() (*kernelfile.File, error) {
		return kernelfile.Open(ctx, s.File, target)
	}))
	file, err := open.(func() (*kernelfile.File, error))()
	if err != nil {
		return nil, err
	}
	return launch.New(file, c, s.Overrides)
}

func (s *Spec) fixtureJob() (*launch.Job, error) {
	fixture, err := fixtures.Lookup(s.Fixture)
	if err != nil {
		return nil, err
	}
	c, err := s.LoadChip()
	if err != nil {
		return nil, err
	}
	return launch.OfFixture(fixture, fixture.Launch(max(s.Scale, 1)), c)
}
