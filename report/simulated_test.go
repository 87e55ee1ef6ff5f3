package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
)

// simulate runs a fixture from a file, as a user would, and returns the paths of that file and of the samples.
func simulate(t *testing.T, name, chipName string) (object string, samples []string) {
	t.Helper()
	dir, fixture, c := t.TempDir(), must(fixtures.Lookup(name)), must(chip.Load(chipName))
	j := must(launch.OfFixture(fixture, fixture.Launch(1), c))
	j.File.Name = filepath.Join(dir, "a kernel.hsaco")
	if err := os.WriteFile(j.File.Name, must(fixture.Object(c.Target)), 0o666); err != nil {
		t.Fatal(err)
	}
	loaded := must(j.Load())
	recorder := must(loaded.Device.NewRecorder(gpu.Sampling{}))
	files := must(launch.CreateFiles(dir, "run", recorder.Truth.Chip, []capture.Format{capture.Arrow}, recorder.Capture))
	recorder.To = []record.Writer{files}
	must(loaded.Run(t.Context(), recorder))
	return j.File.Name, must(files.Close(recorder.Truth.Dispatches...))[:1]
}

// Following the code must find every load that the simulator knows a wait was for.
func TestBlameFromCodeCoversTheTruth(t *testing.T) {
	for _, run := range [][2]string{{"gemm", "mi300x"}, {"softmax", "mi300x"}, {"spill_call", "mi210"}, {"gemm", "rx7900xtx"}} {
		_, samples := simulate(t, run[0], run[1])
		exact := decoded(t, must(Files(t.Context(), samples, Options{})))
		sampled := decoded(t, must(Files(t.Context(), samples, Options{SamplesOnly: true})))
		if !exact.Exact || sampled.Exact {
			t.Fatal(exact.Notes)
		}
		found, all := uint64(0), uint64(0)
		for _, wait := range exact.Kernels[0].Instructions {
			i := slices.IndexFunc(sampled.Kernels[0].Instructions, func(other instructionJSON) bool { return *other.Offset == *wait.Offset })
			if i < 0 || strings.Contains(wait.Instruction, "expcnt(0)") { // a function's first wait is for its caller's loads
				continue
			}
			for _, load := range wait.WaitsFor {
				all += load.WaveCycles
				if slices.ContainsFunc(sampled.Kernels[0].Instructions[i].WaitsFor, func(b blameJSON) bool { return *b.Offset == *load.Offset }) {
					found += load.WaveCycles
				}
			}
		}
		if all == 0 || found != all {
			t.Errorf("%v: the code explains %d of %d cycles; %v", run, found, all, sampled.Notes)
		}
	}
}

func TestTruthThatLacksInstructionsGivesWayToTheSamples(t *testing.T) {
	_, samples := simulate(t, "saxpy", "mi300x")
	path := capture.Prefix(samples[0]) + "_truth.json"
	whole := string(must(os.ReadFile(path)))
	for _, key := range []string{`"instructions"`, `"wave_cycles"`} {
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(whole, key, `"lost"`)), 0o666); err != nil {
			t.Fatal(err)
		}
		out := decoded(t, must(Files(t.Context(), samples, Options{})))
		if notes := strings.Join(out.Notes, "\n"); out.Exact || !strings.Contains(notes, "account for 0 of") {
			t.Errorf("without %s: %s", key, notes)
		}
	}
}

func TestStaleFilesBesideTheSamples(t *testing.T) {
	object, samples := simulate(t, "saxpy", "mi300x")
	_, other := simulate(t, "vector_add", "mi300x")
	truthOf := func(samples []string) string { return capture.Prefix(samples[0]) + "_truth.json" }
	if err := os.Rename(truthOf(other), truthOf(samples)); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(object, must(must(fixtures.Lookup("saxpy")).Object("gfx90a")), 0o666); err != nil {
		t.Fatal(err)
	}
	out := decoded(t, must(Files(t.Context(), samples, Options{})))
	if notes := strings.Join(out.Notes, "\n"); out.Exact || !strings.Contains(notes, "describes another run") || !strings.Contains(notes, "rebuilt") {
		t.Error(notes)
	}
}
