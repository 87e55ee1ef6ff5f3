package gpu_test

import (
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/sampler/record"
)

func TestSamplesComeAsFromHardware(t *testing.T) {
	j, _ := fixture(t, loadChip(t, "mi300x"), "saxpy", 1)
	s := sample(t, j, gpu.Sampling{})
	var newest, overtaken uint64
	for _, one := range s.samples {
		if newest = max(newest, one.Timestamp); one.Timestamp < newest {
			overtaken++
		}
		if newest-one.Timestamp > 80 {
			t.Fatalf("a sample comes %d ns late", newest-one.Timestamp)
		}
		if since := one.Timestamp - s.capture.Dispatches[0].Start; since%10 != 0 || one.Hardware.VM == 0 || one.Hardware.Queue == 0 {
			t.Fatalf("after %d ns, a sample is %+v", since, one)
		}
	}
	if overtaken == 0 || !s.capture.Fields.Has(record.FieldLockError) {
		t.Errorf("%d samples are out of order, and the fields are %b", overtaken, s.capture.Fields)
	}
}

func TestEachImperfectionBefallsItsShareOfSamples(t *testing.T) {
	j, _ := fixture(t, loadChip(t, "mi210", "compute_units=8", "sampling.reorder_cycles=0"), "saxpy", 1)
	sampling := gpu.Sampling{Interval: 256}
	clean := sample(t, j, sampling)
	for text, c := range map[string]struct {
		befell func(now, before record.Sample) bool
		// kept is the share that is left, and marked that of those which befell holds for.
		kept, marked float64
	}{
		"dropped=0.2":     {func(_, _ record.Sample) bool { return false }, 0.8, 0},
		"lock_error=0.25": {func(s, _ record.Sample) bool { return s.LockError }, 0.8, 0.25},
		"invalid=0.2": {func(s, _ record.Sample) bool {
			return s.Instruction == record.NoInstruction && s.PC.CodeObject == 0 && s.DispatchID == 0
		}, 1, 0.2},
		"lost_dispatch=0.2": {func(s, before record.Sample) bool { return s.PC == before.PC && s.DispatchID == 0 }, 1, 0.2},
		"skid=0.2": {func(s, before record.Sample) bool {
			return s.PC.Offset > before.PC.Offset && s.PC.Offset <= before.PC.Offset+16
		}, 1, 0.2},
	} {
		sampling.Flaws = gpu.Flaws{}
		if err := sampling.Flaws.Set(text); err != nil {
			t.Fatal(err)
		}
		flawed := sample(t, j, sampling)
		var marked, attributed uint64
		for i, s := range flawed.samples {
			if attributed += s.DispatchID; c.befell(s, clean.samples[i]) {
				marked++
			}
		}
		within(t, text+": the share kept", float64(len(flawed.samples))/float64(len(clean.samples)), c.kept-0.04, c.kept+0.04)
		within(t, text+": the share marked", float64(marked)/float64(len(flawed.samples)), c.marked-0.04, c.marked+0.04)
		if flawed.Cycles != clean.Cycles || flawed.Samples != attributed || noteWith(flawed.Dispatch, text) == "" {
			t.Errorf("%s: %d cycles, %d of %d samples, and the notes %q", text, flawed.Cycles, flawed.Samples, attributed, flawed.Notes)
		}
	}
}

func FuzzFlaws(f *testing.F) {
	f.Add("skid=0.02, invalid=1e-3")
	f.Add("skid=nan")
	f.Fuzz(func(t *testing.T, text string) {
		var flaws, again gpu.Flaws
		if flaws.Set(text) == nil && flaws != again && (again.Set(flaws.String()) != nil || again != flaws) {
			t.Errorf("%q reads as %v, and then as %v", text, flaws, again)
		}
	})
}
