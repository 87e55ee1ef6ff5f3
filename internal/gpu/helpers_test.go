package gpu_test

import (
	"encoding/binary"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
	"github.com/wavesim/wavesim/internal/testkit/asmtest"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

func loadChip(t testing.TB, name string, overrides ...string) *chip.Chip {
	t.Helper()
	c, err := chip.Load(name)
	if err == nil {
		c, err = c.With(overrides...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// assembled returns the job of one wave of a kernel whose argument is a buffer of 4 KiB.
func assembled(t testing.TB, c *chip.Chip, body string, descriptor ...string) *launch.Job {
	t.Helper()
	object := asmtest.Kernel(t, c.Target, body+"\ns_endpgm", descriptor...).Object
	return &launch.Job{
		File: &kernelfile.File{Name: "kernel.s", Objects: []*codeobj.Object{object}}, Chip: c,
		Grid: [3]int{1, 1, 1}, Block: [3]int{c.Unit.Lanes, 1, 1}, Args: []launch.Arg{zeros(4096)},
	}
}

func zeros(bytes int64) launch.Arg {
	return launch.Arg{Size: bytes, Fill: func([]byte) error { return nil }}
}

func u32(n int) launch.Arg {
	return launch.Arg{Value: binary.LittleEndian.AppendUint32(nil, uint32(n))}
}

func fixture(t testing.TB, c *chip.Chip, name string, scale int) (*launch.Job, fixtures.Launch) {
	t.Helper()
	f, err := fixtures.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	sized := f.Launch(scale)
	j, err := launch.OfFixture(f, sized, c)
	if err != nil {
		t.Fatal(err)
	}
	return j, sized
}

func run(t testing.TB, j *launch.Job) *truth.Dispatch {
	t.Helper()
	d, err := j.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func runFixture(t testing.TB, c *chip.Chip, name string) *truth.Dispatch {
	t.Helper()
	j, _ := fixture(t, c, name, 1)
	return run(t, j)
}

// sampled is all that a recorded run leaves.
type sampled struct {
	*truth.Dispatch
	capture *record.Capture
	samples []record.Sample
	buffers [][]byte
}

func (s *sampled) Write(batch []record.Sample) error {
	s.samples = append(s.samples, batch...)
	return nil
}

func sample(t testing.TB, j *launch.Job, sampling gpu.Sampling) *sampled {
	t.Helper()
	loaded, err := j.Load()
	if err != nil {
		t.Fatal(err)
	}
	recorder, err := loaded.Device.NewRecorder(sampling)
	if err != nil {
		t.Fatal(err)
	}
	s := &sampled{capture: recorder.Capture, buffers: loaded.Buffers}
	recorder.To = []record.Writer{s}
	if s.Dispatch, err = loaded.Run(t.Context(), recorder); err != nil {
		t.Fatal(err)
	}
	return s
}

func share(d *truth.Dispatch, reason string) float64 {
	return float64(d.WaveCycles[reason]) / float64(d.WaveCycles.Total())
}

func slowdown(slow, fast *truth.Dispatch) float64 { return float64(slow.Cycles) / float64(fast.Cycles) }

func within(t testing.TB, what string, got, low, high float64) {
	t.Helper()
	if !(low <= got && got <= high) {
		t.Errorf("%s is %.4g, want %.4g to %.4g", what, got, low, high)
	}
}

func words(data []byte) []uint32 {
	out := make([]uint32, len(data)/4)
	_, _ = binary.Decode(data, binary.LittleEndian, out) // the sizes agree
	return out
}
