package timed

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/memory"
)

// A script is what the scheduler must know of the instructions that the
// emulator has executed ahead of it. A wave's registers are then visited once
// for many instructions, and those of a short wave never leave the host's cache.
//
// The emulator stops at a barrier that others have yet to reach, and before an
// instruction that is inTurn.
type script struct {
	// length counts the instructions, and ahead those after the wave's op.
	length, ahead      int32
	nextNote, nextLine int32
	// notes has an entry for each branch and memory instruction, and lines holds what the latter touched.
	notes []note
	lines []memory.Line
	masks []mask
}

// A script ends once it has so many notes and masks, lines, or instructions.
const fullNotes, fullLines, fullLength = 46, 48, 4096

type note struct {
	// next is the op that follows a branch.
	next  int32
	taken bool

	spaces            memory.Spaces
	kind              memory.Kind
	returns           bool
	repeats, lanes    uint8
	laneBytes         uint8
	passes, conflicts uint8 // in LDS
	lines             uint16
}

// A mask is EXEC from one of a script's instructions on.
type mask struct {
	exec uint64
	from int32
}

// scriptRoom is where a script starts out, near the rest of its wave.
type scriptRoom struct {
	notes [8]note
	lines [12]memory.Line
	masks [2]mask
}

func (s *script) startIn(room *scriptRoom) {
	s.notes, s.lines, s.masks = room.notes[:0], room.lines[:0], room.masks[:0]
}

func (w *wave) addNote() *note {
	if len(w.notes) == len(w.scriptRoom.notes) && cap(w.notes) < fullNotes {
		u := w.simd.unit
		w.notes = append(u.worker.notes.Take(fullNotes + 2)[:0], w.notes...)
		w.lines = append(u.worker.lines.Take(fullLines + 16)[:0], w.lines...)
		u.spreads = true
	}
	w.notes = append(w.notes, note{})
	return &w.notes[len(w.notes)-1]
}

func (s *script) takeNote() *note {
	s.nextNote++
	return &s.notes[s.nextNote-1]
}

func (s *script) takeLines(n *note) []memory.Line {
	s.nextLine += int32(n.lines)
	return s.lines[s.nextLine-int32(n.lines) : s.nextLine]
}

// exec returns the lanes with which the wave's op runs.
func (w *wave) exec() (exec uint64) {
	if w.op.inTurn {
		return w.body.Exec()
	}
	for i, m := range w.masks {
		if i == 0 || m.from < w.length-w.ahead {
			exec = m.exec
		}
	}
	return exec
}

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

func (w *wave) beginScript(o *op) {
	if w.simd.unit.cold && w.length > 0 {
		w.prefetchBody(o)
	}
	w.length, w.nextNote, w.nextLine = 0, 0, 0
	w.notes, w.lines, w.masks = w.notes[:0], w.lines[:0], append(w.masks[:0], mask{w.body.Exec(), 0})
}

func (s *script) isFull() bool {
	return len(s.notes)+len(s.masks) >= fullNotes || len(s.lines) >= fullLines || s.length >= fullLength
}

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
