package hipexec

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/testkit/asmtest"
	"github.com/wavesim/wavesim/sampler/capture"
)

func TestFiltersCountFromOne(t *testing.T) {
	f := Filter{Include: regexp.MustCompile("gemm"), Exclude: regexp.MustCompile("<half>")}
	if err := f.Iterations.Set("[1, 3,[5-6]]"); err != nil {
		t.Fatal(err)
	}
	var admitted []uint64
	for i := range uint64(8) {
		if f.admits("void gemm<float>()", i, 100) {
			admitted = append(admitted, i)
		}
	}
	if !slices.Equal(admitted, []uint64{1, 3, 5, 6}) || f.admits("void gemm<half>()", 1, 1) || f.admits("copy", 1, 1) {
		t.Errorf("admitted iterations %v, or the wrong kernel", admitted)
	}
}

func FuzzRanges(f *testing.F) {
	f.Add("[1,2-9]")
	f.Fuzz(func(t *testing.T, text string) {
		var ranges, again Ranges
		if ranges.Set(text) == nil && (again.Set(ranges.String()) != nil || !slices.Equal(ranges, again) || ranges.contain(0)) {
			t.Errorf("%q reads as %v, and then as %v", text, ranges, again)
		}
	})
}

func TestAJournalThatIsCutShortKeepsItsEarlierLaunches(t *testing.T) {
	h := handover{protocol, t.TempDir(), Settings{Chip: "mi210", Sampling: gpu.Sampling{EveryWave: true}}}
	settings, _ := json.Marshal(h)
	t.Setenv(settingsVariable, string(settings))
	session, err := Join(io.Discard, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	module, err := session.Device.Load(asmtest.Kernel(t, "gfx90a", "s_sleep 20\ns_endpgm").Object)
	if err != nil {
		t.Fatal(err)
	}
	for range 3 {
		l := &gpu.Launch{Module: module, Kernel: module.Kernels[0]}
		l.Grid, l.Block = [3]int{2, 1, 1}, [3]int{64, 1, 1}
		if err := session.Launch(l, 0, 1); err != nil {
			t.Fatal(err)
		}
	}
	journals, _ := filepath.Glob(filepath.Join(h.Folder, "*"+journalExtension))
	data, _ := os.ReadFile(journals[0])
	if err := os.WriteFile(journals[0], data[:len(data)-3], 0o600); err != nil {
		t.Fatal(err)
	}
	processes, err := Output{t.TempDir(), "app", []capture.Format{capture.JSON}}.collect(h.Folder, "mi210", h.Settings)
	if err != nil || len(processes) != 1 || len(processes[0].Truth.Dispatches) != 2 || processes[0].Samples == 0 {
		t.Errorf("got %+v, %v; want two whole launches, with samples", processes, err)
	}
}
