package extrapolate

import (
	"math"

	"github.com/wavesim/wavesim/internal/gpu/functional"
)

// maxCensus bounds the workgroups whose sizes are kept.
const maxCensus = 1 << 25

// NewCensus returns room for the size of each workgroup, or nil if there are too many.
func NewCensus(groups int64) []functional.Size {
	if groups > maxCensus {
		return nil
	}
	return make([]functional.Size, groups)
}

// Learn takes the sizes from a functional run, which may have been given up before it was complete.
func (s *Survey) Learn(sizes []functional.Size, complete bool) {
	if sizes == nil {
		return
	}
	var alone, difference float64
	for i := range s.trials {
		if t := &s.trials[i]; sizes[t.Number].Total > 0 {
			alone += float64(t.Instructions)
			difference += math.Abs(float64(t.Instructions) - float64(sizes[t.Number].Total))
		}
	}
	// What workgroups do then depends on when they run, which only timing them all shows.
	s.Dependent = difference > alike*alone
	if complete {
		s.sizes = sizes
		s.counted = s.bulk(0, s.groups, 1, math.MaxFloat32).total
	}
}

// size returns a workgroup's true size, or without a census that of the nearest trial.
func (s *Survey) size(number int64) functional.Size {
	if s.sizes != nil {
		return s.sizes[number]
	}
	t := s.nearest(number)
	return functional.Size{Total: float32(t.Instructions), Longest: float32(longestWave(t))}
}

// A bulk sums the sizes of workgroups.
type bulk struct{ groups, total, longest float64 }

func (b *bulk) add(size functional.Size, times float64) {
	b.groups, b.total, b.longest = b.groups+times, b.total+times*float64(size.Total), b.longest+times*float64(size.Longest)
}

// bulk sums every step-th workgroup of a range, but for those with a wave of some length or more.
func (s *Survey) bulk(first, end, step int64, long float32) (b bulk) {
	if s.sizes != nil {
		for number := first; number < end; number += step {
			if s.sizes[number].Longest < long {
				b.add(s.sizes[number], 1)
			}
		}
		return b
	}
	for i := max(s.after(first)-1, 0); i < len(s.trials) && s.border(i) < end; i++ {
		if overlap := min(s.border(i+1), end) - max(s.border(i), first); overlap > 0 {
			b.add(s.size(s.trials[i].Number), float64(overlap)/float64(step))
		}
	}
	return b
}

// Uneven reports whether some workgroup is much larger than the mean.
func (s *Survey) Uneven() bool {
	var largest float32
	for _, size := range s.sizes {
		largest = max(largest, size.Total)
	}
	for i := range s.trials {
		largest = max(largest, float32(s.trials[i].Instructions))
	}
	return float64(largest) > (1+alike)*s.Instructions()/float64(s.groups)
}
