package extrapolate

import (
	"cmp"
	"math"
	"slices"

	"github.com/wavesim/wavesim/internal/gpu/timed"
)

const (
	// The launch's start is timed for a quarter of the kept generations, since
	// it fills the caches, and its end for a tenth.
	headShare, tailShare = 4, 10
	// A stratum keeps about stratumLength times the root of the kept generations, and
	// one in warmShare of them only warms the caches: reuse can span many generations.
	stratumLength, warmShare = 3, 2
	// Changes along the grid may always make fewestChanges strata, and never more than mostStrata.
	fewestChanges, mostStrata = 5, 32
	// mostBlocks bounds the places at which strata can meet.
	mostBlocks = 2048
	// waveCost is what starting a wave counts for, in instructions.
	waveCost = 16
)

// A stratum is a range of workgroups, of which those from warm up to last are
// timed. Those from measured on stand for all of it.
type stratum struct{ first, warm, measured, last, end int64 }

func whole(first, end int64) stratum { return stratum{first, first, first, end, end} }

func (s stratum) thinned() bool { return s.measured != s.first || s.last != s.end }

// cost is what time is taken to be in proportion to, within a stratum.
func (p *Plan) cost(b bulk) float64 {
	return b.total + b.groups*waveCost*float64(p.survey.d.WavesPerGroup())
}

// thin makes strata that keep about so many of the generations, and returns the wave-instructions in those.
func (p *Plan) thin(kept, generations int64) (work float64) {
	groups, size := p.survey.groups, p.generation
	if p.strata = []stratum{whole(0, groups)}; kept >= generations {
		return p.shortOnes(0, groups).total
	}
	head, tail := max(kept/headShare, 1), max(kept/tailShare, 1)
	middle := kept - head - tail
	borders := p.borders(head, generations-tail, int(math.Sqrt(float64(middle))/stratumLength), int(max(middle/2, fewestChanges)))
	p.strata[0] = whole(0, head*size)
	// Long workgroups slow the others for a while, so among them every moment must weigh alike.
	amongLong := p.shortOnes(0, groups).groups < float64(groups)
	for i := 1; i < len(borders); i++ {
		first, length := borders[i-1], borders[i]-borders[i-1]
		keep := max(int64(math.Round(float64(length*middle)/float64(generations-head-tail))), 2)
		s := whole(first*size, (first+length)*size)
		if keep < length {
			warm := max(keep/warmShare, 1)
			if amongLong {
				warm = 0
			}
			measured := first + max((length-(keep-warm))/2, warm)
			s.warm, s.measured, s.last = (measured-warm)*size, measured*size, (measured+keep-warm)*size
		}
		p.strata = append(p.strata, s)
	}
	p.strata = append(p.strata, whole((generations-tail)*size, groups))
	for _, s := range p.strata {
		work += p.shortOnes(s.warm, s.last).total
	}
	return work
}

// borders divides a range of generations where the workgroups change, into at
// most so many strata, and then further until there are as many as wanted.
func (p *Plan) borders(first, end int64, wanted, most int) []int64 {
	blocks := int(min(end-first, mostBlocks))
	start := func(block int) int64 { return first + int64(block)*(end-first)/int64(blocks) }
	levels, costs := make([]float64, blocks), make([]float64, blocks+1)
	for i := range levels {
		cost := p.cost(p.shortOnes(start(i)*p.generation, start(i+1)*p.generation))
		levels[i], costs[i+1] = math.Log1p(cost/float64(start(i+1)-start(i))), costs[i]+cost
	}
	cuts := []int{0, blocks}
	for len(cuts) <= min(most, mostStrata) {
		var best change
		for i := 1; i < len(cuts); i++ {
			if c := findChange(levels, cuts[i-1], cuts[i]); c.gain > best.gain {
				best = c
			}
		}
		if best.gain == 0 {
			break
		}
		cuts = append(cuts, best.at)
		slices.Sort(cuts)
	}
	for len(cuts) <= wanted {
		dearest, highest := 0, 0.0
		for i := 1; i < len(cuts); i++ {
			if cost := costs[cuts[i]] - costs[cuts[i-1]]; cuts[i]-cuts[i-1] > 1 && cost > highest {
				dearest, highest = i, cost
			}
		}
		if dearest == 0 {
			break
		}
		cuts = slices.Insert(cuts, dearest, (cuts[dearest-1]+cuts[dearest])/2)
	}
	borders := make([]int64, len(cuts))
	for i, block := range cuts {
		borders[i] = start(block)
	}
	return borders
}

// A change is a place at which a series steps, and the sum of squares that a cut there explains.
type change struct {
	at   int
	gain float64
}

// findChange returns the best cut of a range of logarithms, unless its sides are alike.
func findChange(levels []float64, first, end int) (best change) {
	var before, after float64
	for _, level := range levels[first:end] {
		after += level
	}
	for at := first + 1; at < end; at++ {
		before, after = before+levels[at-1], after-levels[at-1]
		left, right := float64(at-first), float64(end-at)
		step := math.Abs(before/left - after/right)
		if gain := step * step * left * right / (left + right); step > alike && gain > best.gain {
			best = change{at, gain}
		}
	}
	return best
}

// An origin says what a pick stands for.
type origin struct {
	stratum int32
	// half is 1 for the later half of the stratum's measured workgroups.
	half uint8
}

// deal picks the workgroups of each die.
func (p *Plan) deal() {
	p.Dealt = make([][]int32, p.dies)
	for die := range p.dies {
		for index := range p.strata {
			if die == 0 || !p.OneDie {
				p.dealStratum(die, index)
			}
		}
	}
}

func (p *Plan) dealStratum(die int64, index int) {
	s, survey := &p.strata[index], p.survey
	weight := 1.0
	if s.thinned() {
		all, measured := survey.bulk(s.first+die, s.end, p.dies, p.long), survey.bulk(s.measured+die, s.last, p.dies, p.long)
		weight = p.cost(all) / max(p.cost(measured), 1)
	}
	// A long workgroup starts as far into the kept ones as it is into the stratum.
	type placed struct {
		place float64
		pick  int32
	}
	var order []placed
	add := func(pick timed.Pick, first, end int64) {
		o := origin{stratum: int32(index)}
		if 2*pick.Number >= s.measured+s.last {
			o.half = 1
		}
		order = append(order, placed{float64(pick.Number-first) / float64(end-first), int32(len(p.Picks))})
		p.Picks, p.origins = append(p.Picks, pick), append(p.origins, o)
	}
	for number := s.warm + die; number < s.last; number += p.dies {
		if pick := (timed.Pick{Number: number, Shortening: p.shortening}); !p.isLong(number) {
			if number >= s.measured {
				pick.Weight = weight * p.copies
			}
			add(pick, s.warm, s.last)
		}
	}
	for number := s.first + die; number < min(s.end, int64(len(survey.sizes))); number += p.dies {
		if p.isLong(number) {
			add(timed.Pick{Number: number, Weight: 1, Shortening: p.ratio, Long: true}, s.first, s.end)
		}
	}
	slices.SortStableFunc(order, func(a, b placed) int { return cmp.Compare(a.place, b.place) })
	for _, o := range order {
		p.Dealt[die] = append(p.Dealt[die], o.pick)
	}
}

func (p *Plan) isLong(number int64) bool {
	return p.survey.sizes != nil && p.survey.sizes[number].Longest >= p.long
}

// standIn returns one of the workgroups that a pick stands for, chosen by a fraction.
func (p *Plan) standIn(pick int32, fraction float64) int64 {
	if !p.OneDie {
		return p.standInOnDie(pick, fraction)
	}
	die, rest := math.Modf(fraction * float64(p.dies))
	return min(p.standInOnDie(pick, rest)+int64(die), p.survey.groups-1)
}

func (p *Plan) standInOnDie(pick int32, fraction float64) int64 {
	number, s := p.Picks[pick].Number, &p.strata[p.origins[pick].stratum]
	if p.Picks[pick].Long || !s.thinned() {
		return number
	}
	each := float64(s.end-s.first) / float64(s.last-s.measured)
	row := float64((number - s.measured) / p.dies)
	first, end := int64(row*each), int64((row+1)*each)
	other := min(s.first+(first+int64(fraction*float64(end-first)))*p.dies, s.end-p.dies) + number%p.dies
	if p.isLong(other) {
		return number
	}
	return other
}
