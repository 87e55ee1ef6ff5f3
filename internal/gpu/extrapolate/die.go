package extrapolate

import (
	"context"
	"slices"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/gpu/functional"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// Workgroups are dealt to the dies in turn, and dies meet only below their L2s.
// So if all have the same work, one can be timed for all, with its share of
// the memory. What it needs to know of the others is how many of its lines they fetch too.

const (
	// Dies count as alike if their work differs by no more than this.
	alikeDies = 0.02
	// sharingError allows for dies that are not in step, and so share the memory unevenly.
	sharingError = 0.01
	// To find what dies share, so many wave-instructions are executed for each
	// that one of them times, and of each wave at least leastGlimpse.
	glimpseGain, leastGlimpse = 1, 200
)

// diesAreAlike reports whether the first die can stand for all.
func (p *Plan) diesAreAlike() bool {
	s := p.survey
	if p.dies == 1 || int64(p.chip.Units())%p.dies != 0 || s.groups%p.dies != 0 && s.groups < p.generation || s.meetsInMemory() {
		return false
	}
	return p.dieSpread() <= alikeDies
}

// dieError is what timing one die for all adds to the bound.
func (p *Plan) dieError() float64 {
	if !p.OneDie {
		return 0
	}
	return p.dieSpread() + sharingError
}

// dieSpread returns by how much the busiest die's workgroups are larger than the idlest's.
func (p *Plan) dieSpread() float64 {
	s := p.survey
	sizes := make([]bulk, p.dies)
	for i := range s.trials {
		sizes[s.trials[i].Number%p.dies].add(s.size(s.trials[i].Number), 1)
	}
	means := make([]float64, p.dies)
	for die, size := range sizes {
		if s.sizes != nil {
			size = p.survey.bulk(int64(die), s.groups, p.dies, p.long)
		}
		means[die] = size.total / max(size.groups, 1)
	}
	return slices.Max(means)/slices.Min(means) - 1
}

// meetsInMemory reports whether the code has atomics on global memory, at which the dies queue for each other.
func (s *Survey) meetsInMemory() bool {
	for i := range s.d.Ops {
		if t, in := &s.d.Traits[i], s.d.Ops[i].Inst; in != nil && t.Class != arbiter.LDS && traits.IsAtomic(in) {
			return true
		}
	}
	return false
}

// FirstReads returns the share of the lines that a die reads which no other has
// read before it. It executes the start of the workgroups of the middle stratum, on all dies.
func (p *Plan) FirstReads(ctx context.Context, pool *parallel.Pool) (float64, error) {
	s, middle := p.survey, p.strata[len(p.strata)/2]
	allowed, waves := glimpseGain*p.expected, float64(s.d.WavesPerGroup())
	least := min(leastGlimpse*waves, s.Instructions()/float64(s.groups))
	// The earlier half only shows what the later finds there.
	groups := min(middle.last-middle.warm, max(int64(allowed/least), p.generation))
	first := (middle.warm + middle.last - groups) / 2
	reads, err := functional.Glimpse(ctx, s.d, pool, first, first+groups, max(int(allowed/waves/float64(groups)), leastGlimpse))
	readers := map[uint64]uint64{}
	var newToDie, newToChip float64
	for i, lines := range reads {
		die := uint64(1) << ((first + int64(i)) % p.dies)
		for _, line := range lines {
			before := readers[line]
			readers[line] = before | die
			if 2*i >= len(reads) && before&die == 0 {
				newToDie++
				if before == 0 {
					newToChip++
				}
			}
		}
	}
	if newToDie == 0 {
		return 1, err
	}
	return newToChip / newToDie, err
}
