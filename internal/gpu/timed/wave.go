package timed

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

type wave struct {
	timing
	script
	counters counters
	// The counters and the script start out in these, near the rest of the wave.
	counterRoom [traits.NumCounters][usualPending]pending
	scriptRoom  scriptRoom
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
	// left counts down the instructions that the emulator may still execute.
	// Under a Cut, lateLeft more follow, which are tallied as Late.
	left, lateLeft int64

	line     uint32
	tallyRow int32
	// blamed is the memory instruction that ends the current wait.
	blamed                 int32
	state                  state
	slot, priority, clause uint8
	trapped                bool

	// issued holds the issue cycles of the last instructions, the newest at count.
	count uint8
	// index is the wave's place in its group.
	index uint8
	group *group
	// body is nil once the emulator is done with the wave.
	body   *dispatch.Wave
	issued [lookBack]int64
}

// bit returns the wave as a member of its SIMD's sets.
func (w *wave) bit() arbiter.Waves { return 1 << (w.simd.ages[w.slot%maxWaveSlots] % 32) }

func (w *wave) wakesAt() int64 {
	if w.op.competesEarly {
		return w.fetched
	}
	return w.ready
}

// moveOn puts the wave at its next instruction from a cycle. That cannot
// arrive before earliest.
func (w *wave) moveOn(o *op, now, since, earliest int64) {
	u := w.simd.unit
	if w.trapped {
		u.skid(w)
	}
	if w.ahead > 0 {
		w.ahead--
	} else {
		o = w.resume()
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
	case w.state == waiting && w.simd.asleep&w.bit() != 0:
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
		if w.state != atBarrier && o.action == end {
			u.endWave(w, now)
			return
		}
		if o.action == startClause {
			w.clause = uint8(o.source.Inst.Imm&0x3f) + 1
			s.raise(w, len(s.Raised))
		}
		w.moveOn(o.next, now, now, now)
	}
	s.queue(w, w.bit(), now)
}

// resume returns the op that follows a script, and runs the emulator on if it may.
func (w *wave) resume() *op {
	u := w.simd.unit
	if w.left == 0 && w.lateLeft > 0 {
		w.left, w.lateLeft = w.lateLeft, 0
		w.tallyRow += int32(int(Late) * len(u.ops))
	}
	if w.left > 0 {
		if o := w.nextToExecute(); o.inTurn || w.execute(o) {
			return o
		}
	}
	if u.run.Cut == nil && u.fault == nil {
		u.fault = u.run.Runaway(w.body)
	}
	u.takeTraps(w, true)
	w.group.cut = true
	w.group.Abandon()
	return u.cutOp()
}
