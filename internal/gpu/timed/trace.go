package timed

import (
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
