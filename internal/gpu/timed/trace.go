package timed

import (
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// A trace is what the scheduler must know of the instructions that the emulator
// has executed ahead of it.
type trace struct {
	// length counts the instructions, and ahead those after the wave's op.
	length, ahead       int32
	nextEntry, nextLine int32
	// entries has one for each branch and memory instruction, and lines holds what the latter touched.
	entries []traceEntry
	lines   []memory.Line
	masks   []execMask
}

// A trace ends once it has so many entries and masks, lines, or instructions.
const fullEntries, fullLines, fullLength = 46, 48, 4096

type traceEntry struct {
	// next is the op that follows a branch.
	next  int32
	taken bool

	spaces            memory.Spaces
	kind              memory.Kind
	returns           bool
	quadCycles, lanes uint8
	laneBytes         uint8
	lines             uint16
	banks             memory.BankCost
}

// An execMask is EXEC from one of a trace's instructions on.
type execMask struct {
	exec uint64
	from int32
}

// inlineTrace is the storage in which a trace starts out, near the rest of its wave.
type inlineTrace struct {
	entries [8]traceEntry
	lines   [12]memory.Line
	masks   [2]execMask
}

func (t *trace) startIn(storage *inlineTrace) {
	t.entries, t.lines, t.masks = storage.entries[:0], storage.lines[:0], storage.masks[:0]
}

func (t *trace) reset(exec uint64) {
	t.length, t.nextEntry, t.nextLine = 0, 0, 0
	t.entries, t.lines, t.masks = t.entries[:0], t.lines[:0], append(t.masks[:0], execMask{exec, 0})
}

func (t *trace) isFull() bool {
	return len(t.entries)+len(t.masks) >= fullEntries || len(t.lines) >= fullLines || t.length >= fullLength
}

func (t *trace) peek() *traceEntry { return &t.entries[t.nextEntry] }

func (t *trace) take() *traceEntry {
	t.nextEntry++
	return &t.entries[t.nextEntry-1]
}

func (t *trace) takeLines(e *traceEntry) []memory.Line {
	t.nextLine += int32(e.lines)
	return t.lines[t.nextLine-int32(e.lines) : t.nextLine]
}

// exec returns the lanes with which the wave's op runs.
func (w *wave) exec() (exec uint64) {
	if w.op.inTurn {
		return w.emulated.Exec()
	}
	for i, m := range w.trace.masks {
		if i == 0 || m.from < w.trace.length-w.trace.ahead {
			exec = m.exec
		}
	}
	return exec
}
