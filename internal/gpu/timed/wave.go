package timed

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

type wave struct {
	timing
	trace    trace
	counters counters
	// The counters and the trace start out in these, near the rest of the wave.
	inlineCounters [traits.NumCounters][usualPending]pending
	inlineTrace    inlineTrace
	shortening
}

const usualPending = 4

// timing is where a wave stands.
type timing struct {
	op   *op
	simd *simd
	observe.Stay
	// left counts down the instructions that the emulator may still execute.
	// Under a Cut, lateLeft more follow, which are tallied as Late.
	left, lateLeft int64
	// skipBelow is the value of left under which the wave is due to skip.
	skipBelow int64

	// line is that of the instruction cache which the wave has in its buffer.
	line             uint32
	priority, clause uint8
	// barriers counts those that the wave has come to.
	barriers uint32
	// draining is set once the wave has ended, while its memory instructions are under way.
	draining bool
	// draws picks the executions that a what-if edit spares.
	draws uint32

	group *group
	banks *memsys.LDS
	// emulated holds the wave's registers. It is nil once the emulator is done with them.
	emulated *dispatch.Wave
	history  history
}

// bit returns the wave as a member of its SIMD's sets.
func (w *wave) bit() arbiter.Waves { return 1 << (w.simd.ages[w.Slot%maxWaveSlots] % 32) }

// use tallies something that one execution of an op took.
func (w *wave) use(o *op, what observe.Use, amount int64) {
	w.simd.unit.events.Tally.Uses(&w.Stay, o.Index)[what] += int64(w.Weight) * amount
}

func (w *wave) wakesAt() int64 { return w.Competes(&w.op.Op) }

// moveOn puts the wave at its next instruction from a cycle. That cannot
// arrive before earliest.
func (w *wave) moveOn(o *op, now, since, earliest int64) {
	u := w.simd.unit
	if w.trace.ahead > 0 {
		w.trace.ahead--
	} else {
		o = u.emulator.resume(w)
	}
	if o.sparing != (sparing{}) {
		o = w.passOver(o, since)
	}
	w.op, w.AtBarrier, w.Since, w.Fetched, w.Refused = o, false, since, since, 0
	if o.fetches != nil {
		earliest = w.history.allows(o.fetches, earliest)
	}
	if o.line != w.line && o.line != 0 {
		w.line = o.line
		earliest = u.memory.Code.Fetch(w, o.source.Addr, o.line+u.lineBias, now, earliest)
	}
	if earliest > since {
		w.Fetched = min(u.onSlot(earliest), never)
	}
	w.Ready = w.Fetched
	if o.dependencies != nil || o.usesCounters || !o.Issues {
		w.findReady()
	}
	if w.Trapped {
		w.takeTraps(1)
	}
}

// findReady works out when the wave can issue or, if its instruction needs no pipe, go on.
func (w *wave) findReady() {
	o, u := w.op, w.simd.unit
	ready := w.Fetched
	if !o.Issues {
		ready += int64(o.cycles)
	}
	ready = w.history.allows(o.dependencies, ready)
	if o.usesCounters {
		ready = max(ready, w.counterWait())
	}
	w.Ready = u.onSlot(ready)
}

// reconsider is called when the time of something that the wave may wait for becomes known.
func (w *wave) reconsider() {
	switch {
	case w.draining:
		w.simd.unit.residents.drain(w)
	case !w.AtBarrier && w.simd.asleep&w.bit() != 0:
		w.findReady()
		w.simd.sleep(w)
	}
}

// wake takes a sleeper through the instructions that need no pipe and are over.
func (w *wave) wake(now int64) {
	s, u := w.simd, w.simd.unit
	for (w.AtBarrier || !w.op.Issues) && w.Ready <= now {
		o := w.op
		u.events.Left(&w.Stay, &o.Op, now)
		if o.action == end {
			u.residents.endWave(w, now)
			return
		}
		if o.action == awaitBarrier && !w.AtBarrier {
			w.group.join(w, now, now)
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
