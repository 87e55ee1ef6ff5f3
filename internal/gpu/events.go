package gpu

import (
	"math"

	"github.com/wavesim/wavesim/internal/gpu/timed"
	"github.com/wavesim/wavesim/sampler/truth"
)

// events adds what a launch's shape and totals say to what the scheduler counted.
func (l *launching) events(result *timed.Result, s *truth.Summary) map[string]float64 {
	events := result.Events()
	for name, amount := range events {
		events[name] = math.Round(amount)
	}
	items := l.WorkItems()
	events["cycles"], events["wave_cycles"] = float64(s.Cycles), float64(s.WaveCycles.Total())
	events["workgroups"], events["waves"] = float64(l.dispatch.Groups()), l.waves()
	events["work_items"] = float64(items[0]) * float64(items[1]) * float64(items[2])
	return events
}

// waves sums over the eight kinds of workgroup: whole or partial, in each dimension.
func (l *launching) waves() (waves float64) {
	items, lanes := l.WorkItems(), l.dispatch.Arch.Lanes()
	for partial := range 1 << len(items) {
		groups, size := 1.0, 1
		for dim, n := range items {
			if partial>>dim&1 == 0 {
				groups, size = groups*float64(n/l.Block[dim]), size*l.Block[dim]
			} else {
				size *= n % l.Block[dim]
			}
		}
		waves += groups * float64((size+lanes-1)/lanes)
	}
	return waves
}
