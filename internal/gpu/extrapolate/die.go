package extrapolate

import (
	"slices"

	"github.com/wavesim/wavesim/arbiter"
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
	if s.sizes != nil {
		for die := range sizes {
			sizes[die] = s.bulk(int64(die), s.groups, p.dies, p.long)
		}
	} else {
		for i := range s.trials {
			sizes[s.trials[i].Number%p.dies].add(s.size(s.trials[i].Number), 1)
		}
	}
	means := make([]float64, p.dies)
	for die, size := range sizes {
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
