// Package sampler decides when a compute unit is sampled, and which of its
// wave slots. It never looks at the waves, so it cannot favour any of them.
package sampler

import (
	"math"
	"math/bits"
)

// AllSlots is the Slot of a tick that samples every resident wave.
const AllSlots = -1

// Schedule describes the ticks of one launch on every unit.
//
// Time is cut into equal strata, and each has one tick at a uniformly random
// cycle, so that no loop can beat against the interval. Each level merges the
// strata in pairs and keeps one tick of the two: the ticks of an interval are
// a subset of those of half that interval.
type Schedule struct {
	Seed uint64
	// BaseCycles << Level is the sampling interval.
	BaseCycles float64
	Level      uint
	// PicksPerInterval is how many wave slots of one unit are sampled in an
	// interval, on average. EveryWave samples them all, once.
	PicksPerInterval float64
	EveryWave        bool
	Slots            int
	// Together gives all units the same ticks, as a host trap goes to one wave slot of them all.
	// The first ticks are each unit's own, or a short launch would show one slot or none.
	Together bool
}

// Tick is one sampling of a unit.
type Tick struct {
	Cycle int64 // from the launch's start
	Slot  int
	// Depth is the highest Level whose schedule has this tick.
	Depth uint
	// base is the tick's stratum at level 0.
	base, random uint64
}

// Skid returns how many instructions, from 0 to most, a wave runs before it
// takes this tick's host trap.
func (t Tick) Skid(slot, most int) int {
	return below(mix(t.random, uint64(slot)), most+1)
}

// Next returns the unit's first tick at or after a cycle.
func (s *Schedule) Next(unit int, from int64) Tick {
	return s.search(unit, uint64(float64(from)/s.width()), from)
}

// After returns the tick that follows one, which may be in the same cycle.
func (s *Schedule) After(unit int, t Tick) Tick { return s.search(unit, t.base+1, 0) }

// width returns the cycles of a stratum at level 0.
func (s *Schedule) width() float64 {
	if s.EveryWave {
		return s.BaseCycles
	}
	return s.BaseCycles / s.PicksPerInterval
}

// apartRounds is how many ticks for each slot the units have apart, before they go Together.
const apartRounds = 4

func (s *Schedule) search(unit int, firstBase uint64, from int64) Tick {
	apart := uint64(apartRounds * s.Slots)
	if !s.Together || firstBase < apart {
		if own := s.searchOwn(unit, firstBase, from); !s.Together || own.base < apart {
			return own
		}
	}
	return s.searchOwn(0, max(firstBase, apart), from)
}

func (s *Schedule) searchOwn(unit int, firstBase uint64, from int64) Tick {
	width, key := s.width(), mix(s.Seed, uint64(unit))
	for stratum := firstBase >> s.Level; ; stratum++ {
		base := stratum
		for level := s.Level; level > 0; level-- {
			base = base<<1 | survivor(key, level, base)
		}
		random := mix(key, base)
		cycle := (float64(base) + float64(float64(random>>11)/(1<<53))) * width
		if cycle >= math.MaxInt64/2 {
			return Tick{Cycle: math.MaxInt64}
		}
		if int64(cycle) < from || base < firstBase {
			continue
		}
		tick := Tick{Cycle: int64(cycle), Slot: AllSlots, Depth: s.Level, base: base, random: random}
		if !s.EveryWave {
			tick.Slot = below(mix(random, key), s.Slots)
		}
		for n := stratum; tick.Depth < 63 && survivor(key, tick.Depth+1, n>>1) == n&1; n >>= 1 {
			tick.Depth++
		}
		return tick
	}
}

// survivor returns which half of a stratum supplies its tick.
func survivor(key uint64, level uint, stratum uint64) uint64 {
	return mix(key+uint64(level), stratum) >> 63
}

func below(random uint64, n int) int {
	high, _ := bits.Mul64(random, uint64(n))
	return int(high)
}

// mix hashes two words with the SplitMix64 finaliser.
func mix(a, b uint64) uint64 {
	x := a*0xd1342543de82ef95 + (b+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
