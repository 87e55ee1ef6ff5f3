package observe

import "github.com/wavesim/wavesim/sampler/record"

// A Tally counts wave-cycles exactly, as run lengths: a wave is charged once,
// when it leaves an instruction. It has a row for each op in each Part.
type Tally struct {
	rows   []row
	uses   []Uses
	blames [][]blame
}

type row struct {
	executed int64
	delays   Delays
	// omitted is how many more times this op was skipped than the one before it.
	omitted int64
}

// A blame is the time that an s_waitcnt spent on one memory instruction.
type blame struct {
	op     int32
	cycles int64
}

// NewTally returns a tally of so many rows.
func NewTally(rows int) Tally {
	return Tally{rows: make([]row, rows), uses: make([]Uses, rows), blames: make([][]blame, rows)}
}

// blame charges a wait to the memory instruction that ended it.
func (t *Tally) blame(s *Stay, op *Op, now int64) {
	index := s.Row + op.Index
	t.blames[index] = addBlame(t.blames[index], blame{s.Blamed, int64(s.Weight) * (now - s.Fetched)})
}

// Omit counts consecutive ops that a wave has skipped.
func (t *Tally) Omit(s *Stay, first, ops int) {
	t.rows[int(s.Row)+first].omitted += int64(s.Weight)
	t.rows[int(s.Row)+first+ops].omitted -= int64(s.Weight)
}

// Merge adds another tally.
func (t *Tally) Merge(other *Tally) {
	for i := range t.rows {
		r, from := &t.rows[i], &other.rows[i]
		r.executed, r.omitted = r.executed+from.executed, r.omitted+from.omitted
		for cause, cycles := range from.delays {
			r.delays[cause] += cycles
		}
		for use, amount := range other.uses[i] {
			t.uses[i][use] += amount
		}
		for _, b := range other.blames[i] {
			t.blames[i] = addBlame(t.blames[i], b)
		}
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

// Counts returns the rows from a first one on, for so many ops. An issue takes
// a slot of so many cycles, and a weight of 1 stands for so many waves.
func (t *Tally) Counts(firstRow, ops int, op func(int) *Op, slot int64, unit float64) []Count {
	counts := make([]Count, ops)
	var omitted, idle int64
	for i := range counts {
		c, r := &counts[i], &t.rows[firstRow+i]
		omitted += r.omitted
		c.Executed, c.Omitted = unit*float64(r.executed), unit*float64(omitted)
		for cause, cycles := range r.delays {
			c.Cycles[op(i).Profile.Reasons[cause]] += unit * float64(cycles)
		}
		for use, amount := range t.uses[firstRow+i] {
			c.Uses[use] = unit * float64(amount)
		}
		idle += t.uses[firstRow+i][IdleLanes]
		c.Uses[IdleLanes] = unit * float64(idle)
		if op(i).Issues {
			c.Cycles[record.ReasonNone] = (c.Executed - c.Uses[Spared]) * float64(slot)
		}
		for _, b := range t.blames[firstRow+i] {
			c.blame(int(b.op), unit*float64(b.cycles))
		}
	}
	return counts
}
