package timed

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/sampler/record"
)

// issue times the instruction of a wave that has won its pipe.
func (s *simd) issue(w *wave, bit arbiter.Waves, now int64) {
	u, o := s.unit, w.op
	u.events.Left(&w.Stay, &o.Op, now)
	w.history.add(stepOf(o), now)
	following, next := o.next, now+u.slot
	earliest, action := next, o.action
	var arriving *landing
	if o.inTurn {
		if u.landsLate && o.accesses() {
			arriving = w.orderLDS(now)
		}
		w.setClock(now)
		if !u.emulator.execute(w, o) {
			action = useScalar
		}
	}

	switch action {
	case useVALU:
		s.free[record.PipeVALU], s.MatrixHoldsVALU = now+int64(o.valuCycles), false
	case useMatrix:
		s.free[record.PipeVALU], s.free[record.PipeMatrix], s.MatrixHoldsVALU = now+int64(o.valuCycles), now+int64(o.cycles), true
	case useTranscendental:
		s.free[record.PipeVALU], s.transcendentalFree = now+int64(o.valuCycles), now+int64(o.cycles)
	case branch:
		entry := w.trace.take()
		following, earliest = &u.ops[entry.next], now+int64(u.Issue.BranchNotTaken)
		if entry.taken {
			earliest = now + int64(o.cycles)
			w.history.amend(jumpTo(following), now)
			w.use(o, observe.Jumps, 1)
		}
	case joinBarrier:
		s.withdraw(o.pipe, bit)
		w.group.join(w, now, next)
		return
	case signalBarrier:
		w.group.signal(w, now)
	case setPriority:
		w.priority = uint8(o.source.Inst.Imm & 3)
		s.raise(w, int(w.priority))
	case accessScalar:
		w.accessScalar(now)
	case accessLDS:
		w.counters[o.counter].raise(o, now, w.useLDS(w.trace.peek(), now))
		if !o.entryServesNext {
			w.trace.nextEntry++
		}
	case accessVector:
		w.accessVector(now, arriving)
	}

	if w.clause > 0 {
		w.clause--
		if w.clause == 0 {
			s.raise(w, int(w.priority))
		}
	}
	if o.flowsOn && w.trace.ahead > 0 && !w.Trapped && len(w.counters[o.counter].pending) <= int(following.limits[o.counter]) {
		w.trace.ahead--
		w.op, w.Since, w.Fetched, w.Ready, w.Refused = following, next, next, next, 0
		s.late &^= bit
		return
	}
	s.withdraw(o.pipe, bit)
	w.moveOn(following, now, next, earliest)
	s.queue(w, bit, next)
}

func (w *wave) setClock(now int64) {
	u, emulated := w.simd.unit, w.emulated
	emulated.Clock = uint64(u.run.Clock + now)
	emulated.RealTime = emulated.Clock * uint64(u.RealTimeMHz) / uint64(u.ClockMHz)
}
