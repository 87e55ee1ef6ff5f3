package timed

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

type wave struct {
	timing
	counters counters
	// room is where the counters start out, near the rest of the wave.
	room [traits.NumCounters][usualPending]pending
	dispatch.Wave
}

const usualPending = 4

type state uint8

const (
	waiting state = iota // for its instruction or operands, or in one that needs no pipe
	competing
	atBarrier
	draining // ended, with memory instructions under way
	gone
)

// timing is where a wave stands. It has been at op since a cycle: fetching
// it until fetched, then waiting until ready, then competing.
type timing struct {
	op                    *op
	simd                  *simd
	since, fetched, ready int64
	// refused is the part of the competing in which the pipe refused the wave.
	refused int64
	// left counts down the instructions that the wave may still execute.
	// Under a Cut, lateLeft more follow, which are tallied as Late.
	left, lateLeft int64

	bit      arbiter.Waves
	line     uint32
	tallyRow int32
	// blamed is the memory instruction that ends the current wait.
	blamed                 int32
	state                  state
	slot, priority, clause uint8
	trapped                bool

	// issued holds the issue cycles of the last instructions, the newest at count.
	count  uint8
	group  *group
	issued [lookBack]int64
}

func (w *wave) wakesAt() int64 {
	if w.op.competesEarly {
		return w.fetched
	}
	return w.ready
}

// moveOn puts the wave at its next instruction from a cycle. That cannot
// arrive before earliest.
func (w *wave) moveOn(now, since, earliest int64) {
	u := w.simd.unit
	if w.trapped {
		u.skid(w)
	}
	o := &u.ops[w.Next().Index]
	if w.left--; w.left < 0 {
		o = u.runOut(w, o)
	}
	w.op, w.state, w.since, w.fetched, w.refused = o, waiting, since, since, 0
	if earliest > since {
		w.fetched = u.onSlot(earliest)
	}
	if o.line != w.line && o.line != 0 {
		w.line = o.line
		u.code.fetch(w, now)
	}
	if w.ready = w.fetched; o.dependencies != nil || o.usesCounters || !o.issues() {
		w.findReady()
	}
	if w.trapped {
		u.takeTraps(w, false)
	}
}

// findReady works out when the wave can issue or, if its instruction needs no pipe, go on.
func (w *wave) findReady() {
	o, u := w.op, w.simd.unit
	ready := w.fetched
	if !o.issues() {
		ready += int64(o.cycles)
	}
	for _, d := range o.dependencies {
		ready = max(ready, w.issued[(w.count-uint8(d.back)+1)%lookBack]+int64(d.cycles))
	}
	if o.usesCounters {
		ready = max(ready, w.counterWait())
	}
	w.ready = u.onSlot(ready)
}

// reconsider is called when the time of something that the wave may wait for becomes known.
func (w *wave) reconsider() {
	switch {
	case w.state == draining:
		w.simd.unit.drain(w)
	case w.state == waiting && w.simd.asleep&w.bit != 0:
		w.findReady()
		w.simd.sleep(w)
	}
}

// wake takes a sleeper through the instructions that need no pipe and are over.
func (w *wave) wake(now int64) {
	s, u := w.simd, w.simd.unit
	for (w.state == atBarrier || !w.op.issues()) && w.ready <= now {
		o := w.op
		u.chargeWait(w, now)
		if w.state != atBarrier && (o == u.cutOp() || !w.execute() || o.action == end) {
			u.endWave(w, now)
			return
		}
		if o.action == startClause {
			w.clause = uint8(o.source.Inst.Imm&0x3f) + 1
			s.raise(w, len(s.Raised))
		}
		w.moveOn(now, now, now)
	}
	s.queue(w, now)
}

// execute runs the wave's instruction on the emulator, and reports whether that went well.
func (w *wave) execute() bool {
	u := w.simd.unit
	w.Temps = u.worker.temps
	if w.Step() != emu.Faulted {
		return true
	}
	// A wave may compute nonsense once a sibling has been cut short.
	if w.left, w.lateLeft = 0, 0; u.fault == nil && !w.group.cut {
		u.fault = u.run.FaultOf(&w.Wave)
	}
	return false
}

// runOut returns the op that a wave goes on with when its count of instructions has run out.
func (u *unit) runOut(w *wave, next *op) *op {
	if w.lateLeft > 0 {
		w.left, w.lateLeft = w.lateLeft-1, 0
		w.tallyRow += int32(int(Late) * len(u.ops))
		return next
	}
	if u.run.Cut == nil && u.fault == nil {
		u.fault = u.run.Runaway(&w.Wave)
	}
	u.takeTraps(w, true)
	w.group.cut = true
	return u.cutOp()
}
