package timed

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/memory"
)

// execute writes a new script from the wave's op on, and reports whether that op went well.
func (w *wave) execute(o *op) bool {
	w.beginScript(o)
	w.extend(o)
	w.ahead = max(w.length-1, 0)
	return w.length > 0
}

// executeTogether writes new scripts for waves that all leave a barrier, and
// takes them through further barriers while their registers are at hand.
func (u *unit) executeTogether(waves []*wave) {
	for _, w := range waves {
		if w.ahead > 0 {
			return
		}
	}
	for _, w := range waves {
		w.beginScript(w.nextToExecute())
	}
	for together := true; together; {
		running := 0
		for _, w := range waves {
			if w.body == nil {
				continue
			}
			o := w.nextToExecute()
			running++
			together = w.left > 0 && !o.inTurn && !w.isFull() && w.extend(o) && together
			w.ahead = w.length
		}
		together = together && running > 0
	}
}

func (w *wave) nextToExecute() *op { return &w.simd.unit.ops[w.body.Next().Index] }

// extend executes from an op on, and reports whether it got to a barrier or to the wave's end.
func (w *wave) extend(o *op) bool {
	u, body := w.simd.unit, w.body
	temps, exec := u.worker.temps, body.Exec()
	body.Temps = temps
	// An s_waitcnt must not be passed before an atomic's value is there.
	awaiting := u.view.AwaitsReplies()
	for {
		count := min(int64(o.straight), w.left)
		if temps.Access.Spaces = 0; awaiting {
			count = 1
		}
		ran, status := body.Run(int(count))
		if status == emu.Faulted {
			w.length += int32(ran - 1)
			w.fail()
			return false
		}
		w.length, w.left = w.length+int32(ran), w.left-int64(ran)
		last := &u.ops[int(o.index)+ran-1]
		o = &u.ops[body.Next().Index]
		if last.action == branch {
			n := w.addNote()
			n.next, n.taken = o.index, last.jumps(&body.Wave)
		} else if last.accesses() {
			w.noteAccess(last, &temps.Access)
		}
		if now := body.Exec(); now != exec {
			exec, w.masks = now, append(w.masks, mask{now, w.length})
		}
		if status == emu.Ended && !u.view.AwaitsReplies() {
			u.releaseBody(w)
		}
		onward := o == last.next || last.action == branch && (o.index > last.index || !u.polls)
		if status != emu.Running || !onward || o.inTurn || awaiting || w.left == 0 || w.isFull() {
			return status == emu.AtBarrier || w.body == nil
		}
	}
}

// fail has the wave end at the instruction that faulted.
func (w *wave) fail() {
	// A wave may compute nonsense once a sibling has been cut short.
	if u := w.simd.unit; u.fault == nil && !w.group.cut {
		u.fault = u.run.FaultOf(w.body)
	}
	w.left, w.lateLeft = 0, 0
	w.addNote() // for the ops that would have shared its note
}

func (w *wave) noteAccess(o *op, a *memory.Access) {
	u := w.simd.unit
	n, before := w.addNote(), len(w.lines)
	n.spaces, n.kind, n.returns = a.Spaces, a.Kind, a.Returns
	if a.Spaces&memory.LDS != 0 {
		passes, conflicts := a.LDSCycles(u.LDS.Banks)
		n.passes, n.conflicts = uint8(passes), uint8(conflicts)
	}
	switch {
	case a.Spaces&^memory.LDS == 0:
		return
	case o.action == accessScalar:
		w.lines = a.AppendLines(w.lines, u.ScalarCache.LineBytes)
	default:
		w.lines = a.AppendLines(w.lines, u.L1.LineBytes)
		n.lanes, n.laneBytes = uint8(bits.OnesCount64(a.Lanes)), uint8(a.Size)
		if a.Kind == memory.Atomic {
			n.repeats = uint8(a.SameAddress())
		}
	}
	n.lines = uint16(len(w.lines) - before)
}
