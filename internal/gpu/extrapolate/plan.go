package extrapolate

import (
	"math"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/chip"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/timed"
)

// DefaultBudget is the wave-instructions that are timed at most: about half a minute's worth.
const DefaultBudget = 150_000_000

const (
	// A generation is as many workgroups as the chip holds at once. The first
	// and the last are timed, and at least leastSteady of those between.
	leastSteady = 2
	// leastPerDie is the fewest workgroups for which one die stands for the others.
	leastPerDie = 8
	// shortestCut is the fewest instructions to which a wave is cut.
	shortestCut = 3000
)

// A Plan is the part of a launch to time.
type Plan struct {
	// Chip is the user's chip, or one die of it with its share of the memory system.
	Chip   *chip.Chip
	survey *Survey
	d      *dispatch.Dispatch
	// dies is how many dies the one that is timed stands for.
	dies int64
	// groups is the workgroups of Chip, and capacity how many make a generation.
	groups, capacity int64
	// between is the generations between the first and the last, and steady how many of them are timed.
	between, steady int64
	// shortening divides the length of each wave.
	shortening float64
}

// Plan returns the largest part of the launch that fits the budget, or nil for the whole.
func (s *Survey) Plan(d *dispatch.Dispatch, c *chip.Chip, o dispatch.Occupancy, budget int64) *Plan {
	if s.Instructions() <= float64(budget) {
		return nil
	}
	perGroup := s.Instructions() / float64(s.groups)
	affordable := int64(float64(budget) / perGroup)
	p := &Plan{survey: s, d: d, shortening: 1}
	p.fit(c, 1, o, affordable)
	if dies := int64(c.XCDs); p.timedGroups() > affordable && dies > 1 && c.Units()%c.XCDs == 0 && s.groups >= leastPerDie*dies {
		p.fit(oneDie(c), dies, o, affordable)
	}
	longest := s.mean(func(t *trial) int64 { return slices.Max(t.Lengths) })
	if by := min(float64(p.timedGroups())*perGroup/float64(budget), longest/shortestCut); by >= 1.5 {
		p.shortening = by
	}
	if p.timedGroups() == s.groups && !p.Cuts() {
		return nil
	}
	return p
}

func (p *Plan) fit(c *chip.Chip, dies int64, o dispatch.Occupancy, affordable int64) {
	p.Chip, p.dies = c, dies
	p.groups, p.capacity = (p.survey.groups+dies-1)/dies, int64(c.Units()*o.Groups)
	p.between = max((p.groups-1)/p.capacity-1, 0)
	edges := p.groups - p.between*p.capacity
	p.steady = min(max((affordable-edges)/p.capacity, leastSteady), p.between)
}

// oneDie returns a chip of one XCD, which has that XCD's share of what all of them use.
func oneDie(c *chip.Chip) *chip.Chip {
	die, n := *c, c.XCDs
	die.XCDs, die.ComputeUnits = 1, c.ComputeUnits/n
	die.InfinityCache.Bytes /= n
	die.InfinityCache.Bandwidth = max(c.InfinityCache.Bandwidth/n, 1)
	die.DRAM.Bandwidth, die.DRAM.Queue = max(c.DRAM.Bandwidth/n, 1), max(c.DRAM.Queue/n, 1)
	die.L2.AtomicCycles *= n
	return &die
}

func (p *Plan) timedGroups() int64 { return p.groups - (p.between-p.steady)*p.capacity }

// Cuts reports whether waves are stopped early, which leaves memory in no useful state.
func (p *Plan) Cuts() bool { return p.shortening > 1 }

// generation returns the launch's generation that is timed as the i-th.
func (p *Plan) generation(i int64) int64 {
	switch {
	case i == 0:
		return 0
	case i > p.steady:
		return p.between + 1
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
	config.Chip = p.Chip
	config.Groups = timed.Selection{Count: p.timedGroups(), Number: func(i int64) int64 {
		return (p.generation(i/p.capacity)*p.capacity + i%p.capacity) * p.dies
	}}
	config.Steady = [2]int64{(1 + p.settling()) * p.capacity, (1 + p.steady) * p.capacity}
	if p.Cuts() {
		config.Cut = func(group int64, wave int) int64 {
			return int64(math.Ceil(float64(p.survey.nearest(group).Lengths[wave]) / p.shortening))
		}
	}
}

// Ran returns a test for the workgroups that the timed run leaves finished.
func (p *Plan) Ran() func(number int64) bool {
	generations := map[int64]bool{}
	for i := range p.steady + 2 {
		generations[p.generation(i)] = true
	}
	return func(number int64) bool {
		return !p.Cuts() && number%p.dies == 0 && generations[number/p.dies/p.capacity]
	}
}

// method says what was timed.
func (p *Plan) method() string {
	var parts []string
	if p.steady < p.between {
		parts = append(parts, "workgroups spread over the grid")
	}
	if p.dies > 1 {
		parts = append(parts, "one XCD with its share of the memory system")
	}
	if p.Cuts() {
		parts = append(parts, "the first iterations of each wave")
	}
	return strings.Join(parts, ", ")
}
