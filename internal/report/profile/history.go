package profile

import (
	"maps"
	"slices"
)

// maxMoments bounds a History's memory.
const maxMoments = 1024

// History counts samples by time. Samples come in any order and their span is
// not known ahead, so its steps double in length whenever they grow too many.
type History struct {
	// Absolute means that some dispatch's start was unknown, so that time runs
	// on the capture's clock and not from each dispatch's start.
	Absolute bool
	shift    uint
	moments  map[uint64]*Period
}

// Period is what was sampled in a stretch of time.
type Period struct {
	Start, End float64 // nanoseconds
	Samples    Counts
	Occupancy  Occupancy
}

func (p *Period) add(other *Period) {
	p.Samples.Add(&other.Samples)
	p.Occupancy.Samples += other.Occupancy.Samples
	p.Occupancy.Waves += other.Occupancy.Waves
}

func (h *History) at(nanoseconds uint64) *Period {
	if moment := h.moments[nanoseconds>>h.shift]; moment != nil {
		return moment
	}
	if h.moments == nil {
		h.moments = map[uint64]*Period{}
	}
	for len(h.moments) >= maxMoments {
		h.coarsen()
	}
	return entry(h.moments, nanoseconds>>h.shift)
}

func (h *History) coarsen() {
	merged := make(map[uint64]*Period, len(h.moments))
	for step, moment := range h.moments {
		entry(merged, step>>1).add(moment)
	}
	h.moments = merged
	h.shift++
}

// Periods cuts the sampled time into at most limit periods of equal length.
func (h *History) Periods(limit int) []Period {
	steps := slices.Sorted(maps.Keys(h.moments))
	if len(steps) == 0 {
		return nil
	}
	var first uint64
	if h.Absolute {
		first = steps[0]
	}
	// Samples come in ticks, and more periods than ticks would leave gaps.
	limit = max(1, min(limit, len(steps)))
	span := steps[len(steps)-1] - first
	stepsEach := max(span/uint64(limit), span/uint64(limit)+1) // the sum can overflow
	length := float64(stepsEach) * float64(uint64(1)<<h.shift)
	periods := make([]Period, span/stepsEach+1)
	for i := range periods {
		periods[i].Start, periods[i].End = float64(i)*length, float64(i+1)*length
	}
	for _, step := range steps {
		periods[(step-first)/stepsEach].add(h.moments[step])
	}
	return periods
}

// entry returns m[key], which it first creates if need be.
func entry[K comparable, V any](m map[K]*V, key K) *V {
	value := m[key]
	if value == nil {
		value = new(V)
		m[key] = value
	}
	return value
}
