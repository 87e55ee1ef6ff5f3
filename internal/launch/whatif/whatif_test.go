package whatif

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/sampler/truth"
)

// slice is a thirty-eighth of an MI300X, which the fixtures' smallest launches fill.
var slice = []string{"compute_units=8", "xcds=1", "dram.bandwidth=110", "infinity_cache.bandwidth=155"}

func run(t *testing.T, fixture string) (*launch.Job, *truth.Dispatch) {
	t.Helper()
	given := spec.Spec{Fixture: fixture, Overrides: slice}
	if fixture == "pointer_chase" { // its few waves would use up a slice's bandwidth
		given.Overrides = nil
	}
	j, err := new(spec.Loader).Job(t.Context(), given)
	if err != nil {
		t.Fatal(err)
	}
	base, err := j.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return j, base
}

func rank(t *testing.T, limits []Limit, fixture string) []Gain {
	t.Helper()
	j, base := run(t, fixture)
	ranking, err := Rank(t.Context(), *j, base, limits, nil)
	if err != nil {
		t.Fatal(err)
	}
	return ranking.Gains
}

func only(id string) []Limit {
	return slices.DeleteFunc(slices.Clone(All), func(l Limit) bool { return l.ID != id })
}

func TestLiftingConflictsPredictsPadding(t *testing.T) {
	_, conflicting := run(t, "transpose_conflict")
	_, padded := run(t, "transpose_padded")
	actual, predicted := float64(conflicting.Cycles)/float64(padded.Cycles), rank(t, only("bank_conflicts"), "transpose_conflict")[0].SpeedUp
	if actual < 1.2 || math.Abs(predicted/actual-1) > 0.15 {
		t.Errorf("padding gains %.2f, and lifting the limit %.2f", actual, predicted)
	}
}

func TestLoadsThatAlwaysHit(t *testing.T) {
	j, base := run(t, "pointer_chase")
	wait := slices.MaxFunc(base.Instructions, func(a, b truth.Instruction) int { return int(a.WaveCycles.Total()) - int(b.WaveCycles.Total()) })
	load := base.Instructions[slices.IndexFunc(base.Instructions, func(i truth.Instruction) bool { return i.Offset == wait.Waits[0].Offset })]
	hit, err := Hit(load.Comment)
	if err != nil {
		t.Fatal(err)
	}
	if speedUp, err := hit.SpeedUp(t.Context(), *j, base); err != nil || speedUp < 2 {
		t.Errorf("%s gains %v (%v)", hit.ID, speedUp, err)
	}
	hit, _ = Hit("pointer_chase.hip:1")
	if err := hit.Check(base); err == nil || !strings.Contains(err.Error(), load.Comment) {
		t.Error(err)
	}
}
