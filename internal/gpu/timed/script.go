package timed

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/internal/memory"
)

// A script is what the scheduler must know of the instructions that the
// emulator has executed ahead of it. A wave's registers are then visited once
// for many instructions, and those of a short wave never leave the host's cache.
//
// The emulator stops at a barrier, at the end of a loop's body, and before an
// instruction that is inTurn, so waves still meet in the order of their timing.
type script struct {
	// length counts the instructions, and ahead those after the wave's op.
	length, ahead      int32
	nextNote, nextLine int32
	// notes has an entry for each branch and memory instruction, and lines holds what the latter touched.
	notes []note
	lines []memory.Line
	masks []mask
}

// findTurns marks the ops that are inTurn. Waves can signal through LDS with any
// instruction, but through global memory only if some load passes the L1 by.
func (m *model) findTurns(d *dispatch.Dispatch) {
	signals := slices.ContainsFunc(m.ops[:len(d.Ops)], func(o op) bool {
		in := o.source.Inst
		return o.Polls || o.accesses() && (in.GLC && len(o.Writes) > 0 || traits.InvalidatesL1(in))
	})
	for i := len(d.Ops) - 1; i >= 0; i-- {
		o := &m.ops[i]
		switch o.next = &m.ops[i+1]; o.action {
		case readClock:
			o.inTurn = true
		case accessScalar:
			o.inTurn = signals || !strings.Contains(o.source.Inst.Op.Name, "_load_")
		case accessLDS:
			o.sharesNote = !signals && o.source.RepeatsInLDS()
			o.inTurn = signals || o.source.Inst.Data[0].IsVector() && !strings.Contains(o.source.Inst.Op.Name, "permute")
		case accessVector:
			o.inTurn = signals
		}
		if o.straight = 1; (o.Computes || o.sharesNote) && !o.next.inTurn {
			o.straight += o.next.straight
		}
	}
}

// A script ends once it has so many notes or masks, or so many lines.
const fullNotes, fullLines = 32, 32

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

func (s *script) addNote() *note {
	s.notes = append(s.notes, note{})
	return &s.notes[len(s.notes)-1]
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
	for _, m := range w.masks {
		if m.from < w.length-w.ahead {
			exec = m.exec
		}
	}
	return exec
}

// execute writes a new script from an op on, and reports whether that op went well.
func (w *wave) execute(o *op) bool {
	u, body := w.simd.unit, w.body
	if u.cold && w.length > 0 {
		w.prefetchBody(o)
	}
	temps, exec := u.worker.temps, body.Exec()
	body.Temps = temps
	w.notes, w.lines, w.masks = w.notes[:0], w.lines[:0], append(w.masks[:0], mask{exec, 0})
	budget := w.left
	if u.view.AwaitsReplies() {
		budget = 1 // an s_waitcnt must not be passed before the value is there
	}
	var done int64
	for {
		temps.Access.Spaces = 0
		ran, status := body.Run(int(min(int64(o.straight), budget-done)))
		done += int64(ran)
		if status == emu.Faulted {
			w.fail()
			w.addNote() // for those that would have shared its note
			done, w.left = done-1, done-1
			break
		}
		last := &u.ops[int(o.index)+ran-1]
		o = &u.ops[body.Next().Index]
		if last.action == branch {
			n := w.addNote()
			n.next, n.taken = o.index, last.jumps(&body.Wave)
		} else if last.accesses() {
			w.noteAccess(last, &temps.Access)
		}
		if now := body.Exec(); now != exec {
			exec, w.masks = now, append(w.masks, mask{now, int32(done)})
		}
		if status == emu.Ended && !u.view.AwaitsReplies() {
			u.releaseBody(w)
		}
		onward := o == last.next || last.action == branch && o.index > last.index
		if status != emu.Running || !onward || o.inTurn || done == budget ||
			len(w.notes)+len(w.masks) > fullNotes || len(w.lines) >= fullLines {
			break
		}
	}
	w.left -= done
	w.length, w.ahead, w.nextNote, w.nextLine = int32(done), int32(max(done-1, 0)), 0, 0
	return done > 0
}

// fail has the wave end at the instruction that faulted.
func (w *wave) fail() {
	// A wave may compute nonsense once a sibling has been cut short.
	if u := w.simd.unit; u.fault == nil && !w.group.cut {
		u.fault = u.run.FaultOf(w.body)
	}
	w.lateLeft = 0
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
