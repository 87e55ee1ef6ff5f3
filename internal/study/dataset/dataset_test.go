package dataset

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wavesim/wavesim/internal/study/batch"
	"github.com/wavesim/wavesim/internal/study/generate"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/validate"
)

const smallChips = `
[draw]
"compute_units xcds shader_engines" = [[2, 1, 1]]
infinity_cache.bytes = 0
`

func read(t *testing.T, text string) *Spec {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spec.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	spec, err := Read(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func build(t *testing.T, text string, o batch.Options) *batch.Manifest[Run] {
	t.Helper()
	m, err := read(t, text).Build(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range m.Runs {
		if r.Error != "" || r.Result.Violations > 0 {
			t.Fatalf("%+v", r)
		}
	}
	return m
}

func TestStrongBottlenecksAreConfirmed(t *testing.T) {
	for i, bottleneck := range generate.Bottlenecks() {
		chip := []string{"mi210", "mi300x", "rx7900xtx", "mi355x"}[i%4]
		r := build(t, fmt.Sprintf("runs = 1\nseed = %d\n%schip = %q\n[generator]\nbottlenecks = %q\nmin_strength = 1\ninstructions = 10000",
			i, smallChips, chip, bottleneck), batch.Options{Dir: t.TempDir()}).Runs[0].Result
		if r.Label != bottleneck {
			t.Errorf("%s on %s is labelled %s: %v", bottleneck, chip, r.Label, r.SpeedUps)
		}
	}
}

const mixed = `runs = 6
rocprofv3 = "csv"` + smallChips + `
[sampling]
methods = ["stochastic", "host_trap"]
intervals = 256
every_wave = true
[generator]
bottlenecks = ["latency", "bank_conflicts"]
instructions = 5000
`

func TestShardsGiveTheSameFiles(t *testing.T) {
	whole, sharded := t.TempDir(), t.TempDir()
	want := build(t, mixed, batch.Options{Dir: whole})
	build(t, mixed, batch.Options{Dir: sharded, Shard: batch.Shard{Index: 1, Count: 2}, Threads: 1})
	got := build(t, mixed, batch.Options{Dir: sharded, Shard: batch.Shard{Count: 2}, Threads: 3})
	sameFiles := func(a, b batch.Record[Run]) bool { return len(a.Files) == 7 && maps.Equal(a.Files, b.Files) }
	if !slices.EqualFunc(got.Runs, want.Runs, sameFiles) || len(got.Files) != 2 || !maps.Equal(got.Files, want.Files) {
		t.Errorf("%+v\n%+v", got, want)
	}
}

func TestImperfections(t *testing.T) {
	dir := t.TempDir()
	s := new(Spec).Summarise(build(t, `runs = 2`+smallChips+`
[sampling]
intervals = 256
every_wave = true
[imperfections]
dropped = 0.25
invalid = 0.1
skid = 0.5
[generator]
bottlenecks = "latency"
instructions = 20000`, batch.Options{Dir: dir}).Runs)
	paths, err := capture.Find([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	result, err := validate.Files(t.Context(), paths, validate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	near := func(part, whole uint64, want float64) bool {
		return math.Abs(float64(part)/float64(whole)-want) < 4*math.Sqrt(want*(1-want)/float64(whole))
	}
	// Most samples wait, and a wait's reason is wrong on the instructions after it.
	if result.Samples != s.Samples || !near(s.Dropped, s.Samples+s.Dropped, 0.25) || !near(result.Undecoded, s.Samples, 0.1) ||
		result.ViolatingSamples < s.Samples/4 || result.ViolatingSamples > s.Samples/2 {
		t.Errorf("%d samples and %d dropped; %d invalid and %d break rules", s.Samples, s.Dropped, result.Undecoded, result.ViolatingSamples)
	}
}

func TestRunsPastTheBudgetAreExtrapolatedAndCounted(t *testing.T) {
	const launch = smallChips + "[[launch]]\nfixture = 'vector_add'\nfamily = 'streams'"
	whole := build(t, "runs = 1\ncounters = 'SQ_WAVES'"+launch, batch.Options{Dir: t.TempDir()}).Runs[0].Result
	part := build(t, "runs = 1\ncounters = 'SQ_WAVES'\nbudget = 30000\nedits = true"+launch, batch.Options{Dir: t.TempDir()}).Runs[0].Result
	if whole.Extrapolated || !part.Extrapolated || whole.Family != "streams" || whole.Counters["SQ_WAVES"] != 4096 || part.Counters["SQ_WAVES"] != 4096 {
		t.Errorf("%+v\n%+v", whole, part)
	}
	if _, tried := whole.SpeedUps["in_flight"]; tried || part.SpeedUps["in_flight"] < 1.2 || slices.Contains(part.Labels, "in_flight") {
		t.Errorf("%v\n%v %v", whole.SpeedUps, part.SpeedUps, part.Labels)
	}
}

func TestLabels(t *testing.T) {
	speedUps := map[string]float64{"latency": 3, "occupancy": 2, "valu": 1.19, "in_flight": 4}
	for _, c := range []struct {
		planted string
		least   float64
		want    string
	}{
		{"", 1.2, "latency [latency occupancy]"}, {"occupancy", 1.2, "occupancy [latency occupancy]"},
		{"valu", 1.2, "latency [latency occupancy]"}, {"valu", 5, "none [none]"},
	} {
		if main, all := labelsOf(speedUps, c.planted, c.least); fmt.Sprint(main, " ", all) != c.want {
			t.Errorf("%+v: got %s %v", c, main, all)
		}
	}
}
