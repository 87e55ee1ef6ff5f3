package hipexec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/testkit/asmtest"
	"github.com/wavesim/wavesim/report"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/truth"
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

// joinSession returns a session, and a function that launches a kernel in it.
func joinSession(t testing.TB, s Settings, kernel string) (*Session, func()) {
	settings, _ := json.Marshal(handover{protocol, t.TempDir(), s})
	t.Setenv(settingsVariable, string(settings))
	session, err := Join(io.Discard, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	module, err := session.Device.Load(asmtest.Kernel(t, "gfx90a", kernel+"s_endpgm").Object)
	if err != nil {
		t.Fatal(err)
	}
	return session, func() {
		l := &gpu.Launch{Module: module, Kernel: module.Kernels[0]}
		l.Grid, l.Block = [3]int{2, 1, 1}, [3]int{64, 1, 1}
		if err := session.Launch(l, 0, 1); err != nil {
			t.Fatal(err)
		}
	}
}

func TestALongRunListsItsKernelOnce(t *testing.T) {
	const launches, additions = 50, 100
	h, launch := joinSession(t, Settings{Chip: "mi210", Sampling: gpu.Sampling{EveryWave: true}}, strings.Repeat("v_add_f32 v0, v0, v0\n", additions))
	for range launches {
		launch()
	}
	dir := t.TempDir()
	if _, err := (Output{Dir: dir, Prefix: "app", Formats: []capture.Format{capture.JSON}}).collect(h.Folder, &chip.Chip{Name: "mi210"}, h.Settings, new(Totals)); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(filepath.Join(dir, "app"+truth.Suffix))
	if n := strings.Count(string(text), "v_add_f32"); n != additions {
		t.Errorf("the truth lists %d additions", n)
	}
	profile, err := report.Files(t.Context(), []string{filepath.Join(dir, "app_results.json")}, report.Options{})
	var described strings.Builder
	if err = cmp.Or(err, profile.WriteJSON(&described)); err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(described.String(), fmt.Sprintf(`"executed": %d,`, 2*launches)); n < additions {
		t.Errorf("%d instructions ran in both waves of every launch", n)
	}
}

// BenchmarkLongRun reports the memory that a launch of 1,500 instructions leaves behind.
func BenchmarkLongRun(b *testing.B) {
	_, launch := joinSession(b, Settings{Chip: "mi210"}, strings.Repeat("v_add_f32 v0, v0, v0\n", 1500))
	live := func() float64 {
		var stats runtime.MemStats
		launch()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := live()
	for b.Loop() {
		launch()
	}
	b.ReportMetric((live()-before)/float64(b.N), "kept-B/op")
	runtime.KeepAlive(launch)
}

func TestAJournalThatIsCutShortKeepsItsEarlierLaunches(t *testing.T) {
	h, launch := joinSession(t, Settings{Chip: "mi210", Sampling: gpu.Sampling{EveryWave: true}}, "s_sleep 20\n")
	for range 3 {
		launch()
	}
	journals, _ := filepath.Glob(filepath.Join(h.Folder, "*"+journalExtension))
	data, _ := os.ReadFile(journals[0])
	if err := os.WriteFile(journals[0], data[:len(data)-3], 0o600); err != nil {
		t.Fatal(err)
	}
	processes, err := Output{Dir: t.TempDir(), Prefix: "app", Formats: []capture.Format{capture.JSON}}.collect(h.Folder, &chip.Chip{Name: "mi210"}, h.Settings, new(Totals))
	if err != nil || len(processes) != 1 || processes[0].Timed != 2 || processes[0].Samples == 0 {
		t.Errorf("got %+v, %v; want two whole launches, with samples", processes, err)
	}
}
