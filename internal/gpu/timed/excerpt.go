package timed

import (
	"math"

	"github.com/wavesim/wavesim/internal/gpu/observe"
)

// An Excerpt is the part of a launch that a run times, in place of all of it.
type Excerpt struct {
	Picks []Pick
	// Dealt holds, for each die, the indices of the Picks that it starts, in order.
	Dealt [][]int32
	// OneDie is set if only the first has any, and stands for all.
	OneDie bool
	// Chunk is how many instructions a wave is timed for between two skips.
	Chunk int64
	// Cut, if set, stops the waves of shortened Picks that are not Long, where
	// they would skip. It returns the instructions to time, and those that the wave has.
	Cut func(p *Pick, wave int) (timed, length int64)
}

// A Pick is a workgroup of an Excerpt.
type Pick struct {
	Number int64
	// Weight is how many workgroups it stands for: 0 if it only warms the caches.
	Weight float64
	// Shortening is the instructions of a wave for each that is timed. Long picks are tallied apart.
	Shortening float64
	Long       bool

	// The run fills in the rest.
	Start, End int64
	// Timed and Omitted count the instructions of all its waves.
	Timed, Omitted int64
	// Longest is the wave with the most instructions.
	Longest Life
}

// A Life is what one wave did.
type Life struct{ Cycles, Timed, Omitted int64 }

// Ratio returns the wave's instructions for each that was timed.
func (l Life) Ratio() float64 { return 1 + float64(l.Omitted)/float64(max(l.Timed, 1)) }

// weightSteps is the tally's weight for the heaviest pick. Whole numbers add up alike in any order.
const weightSteps = 1 << 20

// weightUnit returns the workgroups that a weight of 1 in the tally stands for.
func (x *Excerpt) weightUnit() float64 {
	if x == nil {
		return 1
	}
	heaviest := 1.0
	for i := range x.Picks {
		heaviest = max(heaviest, x.Picks[i].Weight)
	}
	return math.Exp2(math.Ceil(math.Log2(heaviest))) / weightSteps
}

// earlyShare divides a cut wave's instructions to give those that warm the caches.
const earlyShare = 3

// shortening is a wave's progress through an excerpt.
type shortening struct {
	born int64
	// allowed is the instructions that the wave could execute at its start, and length those that a cut wave has.
	allowed, length int64
	omitted         int64
	// chunks counts its skips. The last ended at the cycle chunkSince, with chunkLeft instructions left.
	chunks                int
	chunkSince, chunkLeft int64
	// barrierLeft is the instructions that were left at its last barrier.
	barrierLeft int64
}

// joinExcerpt readies a new wave of a pick.
func (w *wave) joinExcerpt(r *run, now int64) {
	p := w.group.pick
	w.shortening = shortening{born: now, allowed: w.left, chunkSince: now, chunkLeft: w.left, barrierLeft: math.MaxInt64}
	w.Weight = int32(math.Round(p.Weight / r.weightUnit))
	if p.Long {
		w.Row = int32(int(observe.Long) * len(r.model.ops))
	}
	switch {
	case p.Shortening == 1:
	case r.Excerpt.Cut == nil || p.Long:
		w.skipBelow = w.left - r.Excerpt.Chunk
	default:
		w.allowed, w.length = r.Excerpt.Cut(p, int(w.Index))
		w.left, w.lateLeft = w.allowed/earlyShare, w.allowed-w.allowed/earlyShare
	}
}

// leaveExcerpt adds a wave that has ended to its pick.
func (w *wave) leaveExcerpt(now int64) {
	life := Life{Cycles: now - w.born, Timed: w.timedInstructions(), Omitted: w.omitted}
	if w.op.Hidden {
		life.Omitted = max(w.length-life.Timed, 0)
	}
	p := w.group.pick
	p.Timed, p.Omitted = p.Timed+life.Timed, p.Omitted+life.Omitted
	if life.Timed+life.Omitted > p.Longest.Timed+p.Longest.Omitted {
		p.Longest = life
	}
}

func (w *wave) isCut() bool { return w.length > 0 }

func (w *wave) timedInstructions() int64 { return w.allowed - w.left - w.lateLeft - w.omitted }

// becomeLate has the rest of the wave tallied as Late.
func (w *wave) becomeLate() { w.Row += int32(int(observe.Late) * len(w.simd.unit.ops)) }

// standIn returns the unit that is timed in the place of another.
func (r *run) standIn(unit int) int {
	if r.Excerpt != nil && r.Excerpt.OneDie {
		return unit - unit%Dies(r.Chip)
	}
	return unit
}
