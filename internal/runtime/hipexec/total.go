package hipexec

import "github.com/wavesim/wavesim/sampler/truth"

// A Total sums the recorded launches of one kernel, or of all.
type Total struct {
	Kernel string
	// Timed counts the launches that have a time, and Extrapolated those whose time is an estimate.
	Timed, Extrapolated uint64
	// Reused counts those that were not simulated, timed or not.
	Reused                           uint64
	Cycles, TimeNS, WaveInstructions uint64
	WaveCycles                       truth.WaveCycles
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
	t.residency += float64(s.Counters.Occupancy.Achieved * float64(s.Cycles))
	if t.WaveCycles == nil {
		t.WaveCycles = truth.WaveCycles{}
	}
	for reason, cycles := range s.WaveCycles {
		t.WaveCycles[reason] += cycles
	}
}
