package hipexec

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Totals sum a program's launches, in all and by kernel.
type Totals struct {
	Total
	byKernel map[string]*Total
	// limits holds the IDs of those that may matter to some launch.
	limits []string
}

func (t *Totals) add(e *entry) {
	s := e.Summary
	if s == nil {
		return
	}
	if t.byKernel == nil {
		t.byKernel = map[string]*Total{}
	}
	if t.byKernel[s.Kernel] == nil {
		t.byKernel[s.Kernel] = &Total{Kernel: s.Kernel}
	}
	t.Total.add(s)
	t.byKernel[s.Kernel].add(s)
	t.limits = append(t.limits, e.Limits...)
}

// Kernels returns the total of each, the longest first.
func (t *Totals) Kernels() []*Total {
	return slices.SortedFunc(maps.Values(t.byKernel), func(a, b *Total) int {
		return cmp.Or(cmp.Compare(b.TimeNS, a.TimeNS), cmp.Compare(a.Kernel, b.Kernel))
	})
}

// A Total sums the recorded launches of one kernel, or of all.
type Total struct {
	Kernel string
	// Timed counts the launches that have a time, and Extrapolated those whose time is an estimate.
	Timed, Extrapolated uint64
	// Reused counts those that were not simulated, timed or not.
	Reused                           uint64
	Cycles, TimeNS, WaveInstructions uint64
	WaveCycles                       truth.WaveCycles
	// Counted sums their events, if counters were asked for.
	Counted counters.Source
	// residency is waves on a CU, summed over cycles.
	residency float64
}

// WavesPerCU is the mean over the launches' time.
func (t *Total) WavesPerCU() float64 { return t.residency / float64(max(t.Cycles, 1)) }

func (t *Total) add(s *truth.Summary) {
	if s.Reused {
		t.Reused++
	}
	if s.WaveCycles == nil {
		return
	}
	if t.Timed++; s.Extrapolated {
		t.Extrapolated++
	}
	t.Cycles, t.TimeNS, t.WaveInstructions = t.Cycles+s.Cycles, t.TimeNS+s.TimeNS, t.WaveInstructions+s.WaveInstructions
	t.Counted.Add(&s.Counters)
	t.residency += float64(s.Counters.Occupancy.Achieved * float64(s.Cycles))
	if t.WaveCycles == nil {
		t.WaveCycles = truth.WaveCycles{}
	}
	for reason, cycles := range s.WaveCycles {
		t.WaveCycles[reason] += cycles
	}
}
