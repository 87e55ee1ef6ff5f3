package dataset

import (
	"cmp"
	"context"
	"slices"

	"github.com/wavesim/wavesim/internal/launch/whatif"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/study/generate"
	"github.com/wavesim/wavesim/sampler/truth"
)

// label measures the run's speed-ups, and names what they show.
func (t *trial) label(ctx context.Context, exact *truth.Dispatch) error {
	ranking, err := whatif.Rank(ctx, *t.job, exact, slices.Concat(whatif.All, t.spec.edits), nil)
	if err != nil {
		return err
	}
	t.SpeedUps, t.TopLimit = map[string]float64{}, ranking.Gains[0].Limit
	for _, gain := range slices.Concat(ranking.Gains, ranking.Edits) {
		if gain.Error == "" {
			t.SpeedUps[gain.Limit] = gain.SpeedUp
		}
	}
	if t.even != nil {
		t.prepare(t.even)
		even, err := t.even.Run(ctx)
		if err != nil {
			return err
		}
		t.SpeedUps[generate.Divergence] = profile.Ratio(exact.Cycles, even.Cycles)
	}
	t.Label, t.Labels = labelsOf(t.SpeedUps, t.Planted, t.spec.minSpeedUp)
	return nil
}

// limitNames are the labels that have a speed-up.
func limitNames() []string {
	return slices.DeleteFunc(generate.Bottlenecks(), func(name string) bool { return name == generate.None })
}

// labelsOf returns every limit that gives the least speed-up. For the main one it prefers the planted bottleneck
// to a stronger limit, because some hold others: free arithmetic also cures divergence, and no latency low occupancy.
func labelsOf(speedUps map[string]float64, planted string, least float64) (main string, all []string) {
	all = slices.DeleteFunc(limitNames(), func(name string) bool { return speedUps[name] < least })
	slices.SortStableFunc(all, func(a, b string) int { return cmp.Compare(speedUps[b], speedUps[a]) })
	switch {
	case len(all) == 0:
		return generate.None, []string{generate.None}
	case slices.Contains(all, planted):
		return planted, all
	}
	return all[0], all
}
