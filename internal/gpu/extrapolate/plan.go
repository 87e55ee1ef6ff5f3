package extrapolate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/timed"
)

// DefaultBudget is the wave-instructions that are timed at most: about half a minute's worth.
const DefaultBudget = 100_000_000

// FunctionalGain is how many instructions the host executes, at least, in the time that it times one.
const FunctionalGain = 5

const (
	// A generation is as many workgroups as the chip holds at once. Thinning
	// keeps the first, the last, one to measure and one to warm the caches for that.
	leastGenerations = 4
	// mostPicks bounds the workgroups of an excerpt, but for the long ones.
	mostPicks = 1 << 19
	// A wave is timed for no fewer than leastTimed instructions, nor for fewer than
	// leastLaps times those that it executes at all: its loop must come round.
	leastTimed, leastLaps = 600, 3
	// A wave that skips is timed in so many chunks, unless they would be shorter than leastChunk.
	chunks, leastChunk = 32, 200
	// Shortening by less than this is not worth its error.
	leastShortening = 1.25
	// A forced plan times an eighth of the launch, but if that is too little to
	// fill the caches and queues, up to forcedFloor wave-instructions or half of it.
	forcedShare, forcedFloor = 8, 6_000_000
)

// An Allowance is the wave-instructions that a plan may time, and those that it may execute.
type Allowance struct {
	Timed, Executed float64
	// Tight counts the code outside loops once in the least that a wave is timed for.
	Tight bool
	// OneDie times the first die alone, for all. Timed is then that die's, and Executed still the whole chip's.
	OneDie bool
}

// Forced returns the wave-instructions to time so that most of the launch is left out.
func (s *Survey) Forced() float64 {
	return max(s.Instructions()/forcedShare, min(s.Instructions()/2, forcedFloor), 1)
}

// A Plan is the part of a launch to time.
type Plan struct {
	timed.Excerpt
	chip      *chip.Chip
	survey    *Survey
	occupancy dispatch.Occupancy
	allowance Allowance
	// expected is the wave-instructions that will be timed, which can pass a small allowance. effort adds what is only executed.
	expected, effort float64
	// copies is how many dies each timed one stands for.
	copies float64
	// generation is a multiple of dies, so that leaving some out moves no workgroup to another die.
	dies, generation int64
	// ratio is how many times faster than the launch the excerpt passes.
	ratio float64
	// Workgroups with a wave of long instructions or more are all kept, and shortened by the ratio.
	long float32
	// The others are thinned in strata, and shortened by shortening.
	strata     []stratum
	shortening float64
	// origins has an entry for each pick.
	origins []origin
}

// Thinnable reports whether the launch has enough workgroups to leave some out.
func (s *Survey) Thinnable(c *chip.Chip, o dispatch.Occupancy) bool {
	return s.generations(generationOf(c, o)) > leastGenerations
}

func generationOf(c *chip.Chip, o dispatch.Occupancy) int64 {
	dies := timed.Dies(c)
	return int64((c.Units()*o.Groups + dies - 1) / dies * dies)
}

// generations counts them. A last one that is thin would let the one before it run unhindered, so it joins that one.
func (s *Survey) generations(generation int64) int64 {
	return max((s.groups+generation/4)/generation, 1)
}

// Plan returns a part of the launch that fits an allowance, or nil for the whole.
func (s *Survey) Plan(c *chip.Chip, o dispatch.Occupancy, a Allowance) *Plan {
	total := s.Instructions()
	if s.Dependent || total <= a.Timed {
		return nil
	}
	p := &Plan{chip: c, survey: s, occupancy: o, allowance: a, copies: 1, dies: int64(timed.Dies(c)), generation: generationOf(c, o)}
	if p.OneDie = a.OneDie; p.OneDie {
		p.copies = float64(s.groups) / float64((s.groups+p.dies-1)/p.dies)
	}
	p.ratio = max(total/a.Timed/p.copies, 1)
	shortest := max(leastTimed, leastLaps*s.mean(distinctOps))
	if a.Tight {
		shortest = max(leastTimed, s.mean(opsInLeastLaps))
	}
	// Skipping keeps the order in which unlike workgroups meet, and thinning costs less.
	preferSkipping := s.Uneven() && s.canSkip()
	p.long = math.MaxFloat32
	if preferSkipping && s.sizes != nil {
		for p.long = float32(p.ratio * shortest); total-p.shortOnes(0, s.groups).total > a.Executed; {
			p.long *= 2
		}
	}

	short := p.shortOnes(0, s.groups)
	length, timedWork := short.longest/max(short.groups, 1), short.total/p.ratio
	mostShortening, keptWork := max(length/shortest, 1), timedWork
	if preferSkipping {
		keptWork = max(min(timedWork*mostShortening, a.Executed-(total-short.total)), timedWork)
	}
	generations := s.generations(p.generation)
	kept := min(int64(float64(generations)*keptWork/max(short.total, 1)), mostPicks/p.generation)
	keptWork = p.thin(max(kept, leastGenerations), generations)
	if p.shortening = min(keptWork/max(timedWork, 1), mostShortening); p.shortening < min(leastShortening, p.ratio) {
		p.shortening = 1
	}
	p.expected = (keptWork/p.shortening + (total-short.total)/p.ratio) / p.copies
	if !p.OneDie && !slices.ContainsFunc(p.strata, stratum.thinned) && p.shortening == 1 && short.groups == float64(s.groups) {
		return nil
	}
	p.Chunk = int64(max(s.mean(longestWave)/max(p.ratio*keptWork/total, p.shortening)/chunks, leastChunk))
	if p.shortening > 1 && (keptWork > a.Executed || !s.canSkip()) {
		p.Cut = p.cut
	}
	if p.effort = p.expected; p.Cut == nil {
		p.effort += ((keptWork+total-short.total)/p.copies - p.expected) / FunctionalGain
	}
	p.deal()
	return p
}

func (p *Plan) shortOnes(first, end int64) bulk { return p.survey.bulk(first, end, 1, p.long) }

func distinctOps(t *trial) (ops int64) {
	for _, count := range t.Counts {
		ops += min(count, 1)
	}
	return ops
}

func opsInLeastLaps(t *trial) (ops int64) {
	waves := int64(len(t.Lengths))
	for _, count := range t.Counts {
		ops += min((count+waves-1)/waves, leastLaps)
	}
	return ops
}

func longestWave(t *trial) int64 { return slices.Max(t.Lengths) }

func (p *Plan) cut(pick *timed.Pick, wave int) (timed, length int64) {
	like := p.survey.nearest(pick.Number)
	share := float64(like.Lengths[wave]) / float64(longestWave(like))
	instructions := share * float64(p.survey.size(pick.Number).Longest)
	// A wave with little to do is left to wait for the others.
	return int64(max(math.Ceil(instructions/p.shortening), leastTimed)), int64(max(instructions, 1))
}

// Complete reports whether running the excerpt executes the whole launch, and so gives its results.
func (p *Plan) Complete() bool { return p.Cut == nil && int64(len(p.Picks)) == p.survey.groups }

// method says what was timed.
func (p *Plan) method() string {
	var parts []string
	if p.OneDie {
		parts = append(parts, fmt.Sprintf("one die of %d", p.dies))
	}
	if slices.ContainsFunc(p.strata, stratum.thinned) {
		parts = append(parts, "workgroups spread over the grid")
	}
	if p.Cut != nil {
		parts = append(parts, "the first iterations of each wave")
	} else if slices.ContainsFunc(p.Picks, func(pick timed.Pick) bool { return pick.Omitted > 0 }) {
		parts = append(parts, "iterations spread over each long loop")
	}
	if last := len(parts) - 1; last > 0 {
		parts[last] = "and " + parts[last]
	}
	return strings.Join(parts, ", ")
}
