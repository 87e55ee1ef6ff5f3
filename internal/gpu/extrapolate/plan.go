package extrapolate

import (
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/timed"
)

// DefaultBudget is the wave-instructions that are timed at most: about half a minute's worth.
const DefaultBudget = 100_000_000

const (
	// A generation is as many workgroups as the chip holds at once. The first
	// and the last are timed, and at least leastSteady of those between.
	leastSteady = 1
	// A wave is cut to no fewer than shortestCut instructions, nor to fewer than
	// leastLaps times those that it executes at all: its loop must come round.
	shortestCut, leastLaps = 1000, 4
	// A forced plan times an eighth of the launch, but if that is too little to
	// fill the caches and queues, up to forcedFloor wave-instructions or half of it.
	forcedShare, forcedFloor = 8, 6_000_000
)

// A Plan is the part of a launch to time.
type Plan struct {
	chip   *chip.Chip
	survey *Survey
	d      *dispatch.Dispatch
	// capacity is how many workgroups make a generation.
	capacity int64
	// between is the generations between the first and the last, and steady how many of them are timed.
	between, steady int64
	// shortening divides the length of each wave.
	shortening float64
}

// ForcedBudget returns a budget that leaves most of the launch out.
func (s *Survey) ForcedBudget() int64 {
	return int64(max(s.Instructions()/forcedShare, min(s.Instructions()/2, forcedFloor), 1))
}

// Plan returns the largest part of the launch that fits the budget, or nil for the whole.
func (s *Survey) Plan(d *dispatch.Dispatch, c *chip.Chip, o dispatch.Occupancy, budget int64) *Plan {
	if s.Instructions() <= float64(budget) {
		return nil
	}
	perGroup := s.Instructions() / float64(s.groups)
	p := &Plan{chip: c, survey: s, d: d, capacity: int64(c.Units() * o.Groups), shortening: 1}
	// A last generation that is thin would let the one before it run unhindered, so it joins that one.
	p.between = max((s.groups-p.capacity*3/4)/p.capacity-1, 0)
	edges := s.groups - p.between*p.capacity
	p.steady = min(max((int64(float64(budget)/perGroup)-edges)/p.capacity, leastSteady), p.between)
	longest := s.mean(func(t *trial) int64 { return slices.Max(t.Lengths) })
	if by := min(float64(p.timedGroups())*perGroup/float64(budget), longest/max(shortestCut, leastLaps*s.mean(distinctOps))); by >= 1.25 {
		p.shortening = by
	}
	if p.timedGroups() == s.groups && !p.Cuts() {
		return nil
	}
	return p
}

func distinctOps(t *trial) (ops int64) {
	for _, count := range t.Counts {
		ops += min(count, 1)
	}
	return ops
}

func (p *Plan) timedGroups() int64 { return p.survey.groups - (p.between-p.steady)*p.capacity }

// Cuts reports whether waves are stopped early, which leaves memory in no useful state.
func (p *Plan) Cuts() bool { return p.shortening > 1 }

// generation returns the launch's generation that is timed as the i-th.
func (p *Plan) generation(i int64) int64 {
	switch {
	case i == 0:
		return 0
	case i > p.steady:
		return p.between + i - p.steady
	}
	// The settling generations and the measured ones each span the grid.
	place := 2*(i-1) + 1
	if i > p.settling() {
		if place = 2 * (i - 1 - p.settling()); place > 2*p.settling() {
			place = i - 1
		}
	}
	return 1 + int64((float64(place)+0.5)*float64(p.between)/float64(p.steady))
}

// settling returns how many of the steady generations only fill the caches and queues.
func (p *Plan) settling() int64 {
	if p.steady == p.between {
		return 0
	}
	return (p.steady - 1) / 2
}

// Apply makes a run time the planned part.
func (p *Plan) Apply(config *timed.Config) {
	config.Groups = dispatch.Selection{Count: p.timedGroups(), Number: func(i int64) int64 {
		return p.generation(i/p.capacity)*p.capacity + i%p.capacity
	}}
	config.Steady = [2]int64{(1 + p.settling()) * p.capacity, (1 + p.steady) * p.capacity}
	if p.Cuts() {
		config.Cut = func(group int64, wave int) int64 {
			lengths := p.survey.like(group).Lengths
			// A wave with little to do is left to wait for the others.
			if length := float64(lengths[wave]); length >= shortestCut || length*2 > float64(slices.Max(lengths)) {
				return int64(math.Ceil(length / p.shortening))
			}
			return shortestCut
		}
	}
}

// finished returns, in order, the generations that the timed run leaves finished.
func (p *Plan) finished() (generations []int64) {
	if p.Cuts() {
		return nil
	}
	for i := range p.steady + 3 {
		generations = append(generations, p.generation(i))
	}
	slices.Sort(generations)
	return slices.Compact(generations)
}

// Rest returns the workgroups that the timed run does not leave finished.
func (p *Plan) Rest() dispatch.Selection {
	finished, count := p.finished(), p.survey.groups
	if !p.Cuts() {
		count -= p.timedGroups()
	}
	return dispatch.Selection{Count: count, Number: func(i int64) int64 {
		// The k-th finished generation has finished[k]-k of the others before it.
		skipped := sort.Search(len(finished), func(k int) bool { return finished[k]-int64(k) > i/p.capacity })
		return i + int64(skipped)*p.capacity
	}}
}

// method says what was timed.
func (p *Plan) method() string {
	var parts []string
	if p.steady < p.between {
		parts = append(parts, "workgroups spread over the grid")
	}
	if p.Cuts() {
		parts = append(parts, "the first iterations of each wave")
	}
	return strings.Join(parts, ", and ")
}
