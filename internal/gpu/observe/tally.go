package observe

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/sampler/record"
)

// A Tally counts wave-cycles exactly, as run lengths: a wave is charged once,
// when it leaves an instruction. It has a row for each op in each Part.
type Tally struct {
	rows   []row
	blames [][]blame
}

type row struct {
	executed int64
	delays   Delays
	_        int64 // fills the host's cache line
}

// A blame is the time that an s_waitcnt spent on one memory instruction.
type blame struct {
	op     int32
	cycles int64
}

// NewTally returns a tally of so many rows.
func NewTally(rows int) Tally {
	return Tally{rows: make([]row, rows), blames: make([][]blame, rows)}
}

// Left charges a stay.
func (t *Tally) Left(s *Stay, op *Op, now int64) {
	index := s.Row + op.Index
	r := &t.rows[index]
	if !s.AtBarrier {
		r.executed++
	}
	if now == s.Since {
		return
	}
	s.Delays(op, now, &r.delays)
	if !op.Issues && op.Profile.Reasons[arbiter.Executing] == record.ReasonWaitcnt && s.Blamed != NoBlame {
		t.blames[index] = addBlame(t.blames[index], blame{s.Blamed, now - s.Fetched})
	}
}

func addBlame(blames []blame, b blame) []blame {
	for i := range blames {
		if blames[i].op == b.op {
			blames[i].cycles += b.cycles
			return blames
		}
	}
	return append(blames, b)
}

// AddTo adds an op's row, counted from a first one, to a count. An issue takes a slot of so many cycles.
func (t *Tally) AddTo(c *Count, op *Op, firstRow int, slot int64) {
	index := firstRow + int(op.Index)
	r := &t.rows[index]
	c.Executed += float64(r.executed)
	for cause, cycles := range r.delays {
		c.Cycles[op.Profile.Reasons[cause]] += float64(cycles)
	}
	if op.Issues {
		c.Cycles[record.ReasonNone] = c.Executed * float64(slot)
	}
	for _, b := range t.blames[index] {
		c.blame(int(b.op), float64(b.cycles))
	}
}
