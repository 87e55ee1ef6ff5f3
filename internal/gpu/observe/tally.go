package timed

import "github.com/wavesim/wavesim/arbiter"

const noBlame = -1

// A tally counts wave-cycles exactly, as run lengths: a wave is charged once,
// when it leaves an instruction. It has a row for each op in each Part.
type tally struct {
	rows   []row
	blames [][]blame
}

type row struct {
	executed int64
	delayed  [arbiter.NumCauses]int64
	_        int64 // fills the host's cache line
}

// A blame is the time that an s_waitcnt spent on one memory instruction.
type blame struct {
	op     int32
	cycles int64
}

func newTally(rows int) tally {
	return tally{rows: make([]row, rows), blames: make([][]blame, rows)}
}

// chargeIssue charges a wave's time at an instruction that issues now.
func (u *unit) chargeIssue(w *wave, now int64) {
	r := &u.worker.tally.rows[w.tallyRow+w.op.index]
	r.executed++
	if now > w.since {
		competing := w.wakesAt()
		r.delayed[arbiter.Fetching] += w.fetched - w.since
		r.delayed[arbiter.Operand] += competing - w.fetched
		r.delayed[arbiter.Lost] += now - competing - w.refused
		r.delayed[arbiter.PipeRefused] += w.refused
	}
	if u.timeline != nil {
		u.timeline.addIssue(w, now)
	}
}

// chargeWait charges a wave's time at a barrier, or at an instruction that needs no pipe.
func (u *unit) chargeWait(w *wave, now int64) {
	t, index := &u.worker.tally, w.tallyRow+w.op.index
	r := &t.rows[index]
	if w.state == atBarrier {
		r.delayed[arbiter.AtBarrier] += now - w.since
	} else {
		r.executed++
		r.delayed[arbiter.Fetching] += w.fetched - w.since
		r.delayed[arbiter.Executing] += now - w.fetched
		if w.op.action == waitForCounters && w.blamed != noBlame {
			t.blames[index] = addBlame(t.blames[index], blame{w.blamed, now - w.fetched})
		}
	}
	if u.timeline != nil {
		u.timeline.addWait(w, now)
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
