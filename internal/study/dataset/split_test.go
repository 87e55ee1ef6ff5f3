package dataset

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/study/batch"
)

// settled takes a run for each "FAMILY:LABEL".
func settled(s *Spec, runs ...string) (records []batch.Record[Run]) {
	for i, run := range runs {
		family, label, _ := strings.Cut(run, ":")
		records = append(records, batch.Record[Run]{Index: i, Result: Run{Family: family, Split: s.firstSplit(family), Label: label, Labels: []string{label}}})
	}
	s.settleSplits(records)
	return records
}

func TestEachLabelGetsItsShareOfManyFamilies(t *testing.T) {
	var runs []string
	for i := range 1000 {
		runs = append(runs, fmt.Sprint("kernel", i, ":", []string{"fetch", "valu", "latency"}[min(i/50, 2)]))
	}
	s := &Spec{testShare: 0.2}
	for label, n := range s.Summarise(settled(s, runs...)).Labels {
		if n.Train != 4*n.Test {
			t.Errorf("%s: %+v", label, n)
		}
	}
}

func TestFewFamiliesAreSplitSoThatLabelsAreLearnedAndTested(t *testing.T) {
	for seed := range uint64(50) {
		s := &Spec{testShare: 0.3, seed: seed}
		records := settled(s, slices.Repeat(strings.Fields("a:bandwidth b:bandwidth c:latency c:valu d:latency d:valu e:matrix"), 5)...)
		splits := map[string]string{}
		for _, r := range records {
			if other, seen := splits[r.Result.Family]; seen && other != r.Result.Split {
				t.Fatalf("seed %d: %s is in both splits", seed, r.Result.Family)
			}
			splits[r.Result.Family] = r.Result.Split
		}
		warnings := s.Summarise(records).Warnings
		if splits["a"] == splits["b"] || splits["c"] == splits["d"] || splits["e"] != train ||
			!strings.HasPrefix(warnings[0], "The test split lacks these labels: matrix.") {
			t.Errorf("seed %d: %v %q", seed, splits, warnings)
		}
	}
}

func TestFilesFollowTheirSplit(t *testing.T) {
	// Both families start in the train split.
	const text = "runs = 4\nseed = 1\ntest_share = 0.1" + smallChips + `
[generator]
family = "generated"
bottlenecks = "latency"
min_strength = 1
instructions = 3000
[[launch]]
fixture = "pointer_chase"
grid = 1`
	if s := read(t, text); s.firstSplit("generated") != s.firstSplit("pointer_chase") {
		t.Fatal("no file has to move")
	}
	dir := t.TempDir()
	m := build(t, text, batch.Options{Dir: dir})
	want, splits := maps.Clone(m.Files), map[string]bool{}
	for _, r := range m.Runs {
		maps.Copy(want, r.Files)
		splits[r.Result.Split] = true
		if name := fmt.Sprintf("waits/split=%s/label=latency/run-%06d.parquet", r.Result.Split, r.Index); r.Files[name] == "" {
			t.Errorf("%s is not among %v", name, r.Files)
		}
	}
	found, err := fs.Glob(os.DirFS(dir), "*/split=*/*/*")
	if err != nil || len(found) != 3*len(m.Runs) || len(splits) != 2 {
		t.Fatal(found, splits, err)
	}
	for _, name := range found {
		if want[name] == "" {
			t.Errorf("%s is not in the manifest", name)
		}
	}
	if again := build(t, text, batch.Options{Dir: dir}); again.Done != 0 || !maps.Equal(again.Files, m.Files) {
		t.Errorf("%d runs were done again", again.Done)
	}
	card, err := os.ReadFile(path.Join(dir, "README.md"))
	if err != nil || !strings.Contains(string(card), "**Warning.** These columns of runs.parquet are empty: speed_up_divergence.") ||
		!strings.Contains(string(card), "- `mi300x`: On this chip") {
		t.Errorf("%v\n%s", err, card)
	}
}
