// Package arbiter decides which waves of one SIMD issue in a slot, what the
// pipes' issue and stall bits show, and what each other wave's delay is called.
// It knows neither instructions nor time.
package arbiter

import (
	"math/bits"

	"github.com/wavesim/wavesim/sampler/record"
)

// Generation selects how the hardware reports arbitration.
type Generation uint8

// The generations.
const (
	GFX9 Generation = iota
	GFX11
)

// Waves is a set of one SIMD's waves. Bit 0 is the oldest.
type Waves uint32

// Slot is what the arbiter sees in one issue slot.
type Slot struct {
	// Wants holds the waves that compete for each pipe, and Wanted the pipes
	// for which there are any. A wave wants at most one pipe.
	Wants  [record.NumPipes]Waves
	Wanted record.PipeSet
	// Held are the competing waves whose instruction the pipe cannot take yet.
	Held Waves
	// MatrixHoldsVALU says that a matrix instruction is what holds the VALU.
	MatrixHoldsVALU bool
	// Pairable are the waves of which two can issue to the VALU together.
	Pairable Waves
	// Raised[i] holds the waves whose priority is above i.
	Raised [4]Waves
	// Served are the waves that yield to the others of their priority. Serve keeps
	// it for round robin. While it is empty, the oldest wave wins.
	Served Waves
}

// Decision is the outcome of one slot. A competing wave that is neither
// Issued nor Refused has lost.
type Decision struct {
	Issued       Waves
	Refused      Waves // chosen, but the pipe could not take them
	PipesIssued  record.PipeSet
	PipesStalled record.PipeSet
	DualVALU     bool
}

const (
	valu   = record.PipeSet(1) << record.PipeVALU
	matrix = record.PipeSet(1) << record.PipeMatrix
	flat   = record.PipeSet(1) << record.PipeFlat
	lds    = record.PipeSet(1) << record.PipeLDS
	tex    = record.PipeSet(1) << record.PipeTex
)

// Decide picks at most one wave per pipe: the oldest of the highest priority
// that has not been Served, or else the oldest of that priority.
func (g Generation) Decide(s *Slot) (d Decision) {
	g.decide(s, &d)
	return d
}

func (g Generation) decide(s *Slot, d *Decision) {
	for pipes := s.Wanted; pipes != 0; pipes &= pipes - 1 {
		if ready := s.Wants[lowest(pipes)] &^ s.Held; ready != 0 {
			d.Issued |= s.first(ready)
			d.PipesIssued |= pipes & -pipes
		}
	}
	if g == GFX9 {
		d.finishGFX9(s)
	} else {
		d.finishGFX11(s)
	}
}

// Winners returns the Issued and the Refused of Decide, and is quicker in most slots.
func (g Generation) Winners(s *Slot) (issued, refused Waves) {
	if s.Wanted&sharedPipes[g&1] != 0 || s.Raised[0]|s.Served != 0 {
		var d Decision
		g.decide(s, &d)
		return d.Issued, d.Refused
	}
	for pipes := s.Wanted; pipes != 0; pipes &= pipes - 1 {
		wants := s.Wants[lowest(pipes)]
		if ready := wants &^ s.Held; ready != 0 {
			issued |= ready & -ready
		} else if g == GFX9 && (pipes&valu == 0 || !s.MatrixHoldsVALU) {
			refused |= wants & -wants
		}
	}
	if pairable := s.Wants[record.PipeVALU] & s.Pairable; issued&pairable != 0 && g == GFX9 {
		others := pairable &^ (s.Held | issued)
		issued |= others & -others
	}
	return issued, refused
}

// sharedPipes take another pipe's port too.
var sharedPipes = [...]record.PipeSet{GFX9: matrix, GFX11: flat}

func (d *Decision) finishGFX9(s *Slot) {
	blocked := s.Wanted &^ d.PipesIssued
	if d.PipesIssued&matrix != 0 {
		// Matrix instructions enter through the VALU's port.
		d.share(s, record.PipeVALU, record.PipeMatrix)
		d.PipesIssued |= valu
		blocked &^= valu
	}
	if winner := d.Issued & s.Wants[record.PipeVALU] & s.Pairable; winner != 0 {
		if others := s.Wants[record.PipeVALU] & s.Pairable &^ (s.Held | winner); others != 0 {
			d.Issued |= s.first(others)
			d.DualVALU = true
		}
	}
	if blocked == 0 {
		return
	}
	if blocked&valu != 0 && s.MatrixHoldsVALU {
		blocked = blocked&^valu | matrix
	}
	d.PipesIssued |= blocked
	d.PipesStalled = blocked
	// Hardware shows waves behind a busy matrix pipe as having lost.
	for pipes := blocked &^ matrix; pipes != 0; pipes &= pipes - 1 {
		d.Refused |= s.first(s.Wants[lowest(pipes)])
	}
}

// finishGFX11 never refuses a wave: a stalled pipe chooses nobody. A flat
// instruction takes both the LDS and the texture pipe.
func (d *Decision) finishGFX11(s *Slot) {
	blocked := s.Wanted &^ d.PipesIssued
	if s.Wanted&flat != 0 {
		rivals := d.Issued & (s.Wants[record.PipeLDS] | s.Wants[record.PipeTex])
		if winner := d.Issued & s.Wants[record.PipeFlat]; winner != 0 && s.first(winner|rivals) == winner {
			d.Issued &^= rivals
			d.PipesIssued |= lds | tex
		} else {
			d.Issued &^= winner
		}
		if blocked&flat != 0 {
			blocked |= tex
		}
		d.PipesIssued &^= flat
	}
	d.PipesStalled = blocked &^ (d.PipesIssued | flat)
}

// share keeps only the better of the winners of two pipes that have one port.
func (d *Decision) share(s *Slot, a, b record.Pipe) {
	winners := d.Issued & (s.Wants[a] | s.Wants[b])
	loser := winners &^ s.first(winners)
	d.Issued &^= loser
	if loser&s.Wants[a] != 0 {
		d.PipesIssued &^= 1 << a
	} else if loser != 0 {
		d.PipesIssued &^= 1 << b
	}
}

func (s *Slot) first(waves Waves) Waves {
	for level := 0; level < len(s.Raised) && waves&s.Raised[level] != 0; level++ {
		waves &= s.Raised[level]
	}
	if waiting := waves &^ s.Served; waiting != 0 {
		waves = waiting
	}
	return waves & -waves
}

// Serve puts the waves that have issued behind the others that want their pipe.
// Once all of those have had a turn, a new round starts.
func (s *Slot) Serve(issued Waves) {
	for pipes := s.Wanted; pipes != 0; pipes &= pipes - 1 {
		if wants := s.Wants[lowest(pipes)]; wants&issued&s.Served != 0 {
			s.Served &^= wants
		}
	}
	s.Served |= issued
}

func lowest(pipes record.PipeSet) int { return bits.TrailingZeros16(uint16(pipes)) }
