package timed

import (
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/internal/memory"
)

// realTimeMHz is the rate of the clock that s_memrealtime reads.
const realTimeMHz = 100

// issue executes the instruction of a wave that has won its pipe.
func (s *simd) issue(w *wave, now int64) {
	u, o := s.unit, w.op
	s.withdraw(w)
	u.chargeIssue(w, now)
	w.count++
	w.issued[w.count%lookBack] = now
	next := now + u.slot
	earliest := next

	switch o.action {
	case useVALU:
		s.valuFree, s.MatrixHoldsVALU = now+int64(o.valuCycles), false
		w.execute()
	case useScalar:
		w.execute()
	case useMatrix:
		s.valuFree, s.matrixFree, s.MatrixHoldsVALU = now+int64(o.valuCycles), now+int64(o.cycles), true
		w.execute()
	case useTranscendental:
		s.valuFree, s.transcendentalFree = now+int64(o.valuCycles), now+int64(o.cycles)
		w.execute()
	case branch:
		if earliest = now + int64(u.Issue.BranchNotTaken); w.jumps() {
			earliest = now + int64(o.cycles)
		}
		w.execute()
	case joinBarrier:
		if w.execute() {
			u.join(w, now)
			return
		}
	case setPriority:
		w.priority = uint8(o.source.Inst.Imm & 3)
		s.raise(w, int(w.priority))
		w.execute()
	case readClock:
		w.setClock(now)
		w.execute()
	default:
		s.access(w, now)
	}

	if w.clause > 0 {
		if w.clause--; w.clause == 0 {
			s.raise(w, int(w.priority))
		}
	}
	w.moveOn(now, next, earliest)
	s.queue(w, next)
}

// jumps reports whether the wave's branch or jump will be taken.
func (w *wave) jumps() bool {
	if taken := w.op.source.Taken; taken != nil {
		return taken(&w.Wave.Wave)
	}
	return !w.op.isConditional()
}

func (w *wave) setClock(now int64) {
	u := w.simd.unit
	w.Clock = uint64(u.run.Clock + now)
	w.RealTime = w.Clock * realTimeMHz / uint64(u.ClockMHz)
}

// access executes a memory instruction and sends what it touched on its way.
func (s *simd) access(w *wave, now int64) {
	u, o := s.unit, w.op
	a := &u.worker.temps.Access
	a.Spaces = 0
	if o.action == accessScalar {
		w.setClock(now)
	}
	if !w.execute() {
		return
	}
	switch o.action {
	case accessScalar:
		u.constants.load(w, a, now)
	case accessLDS:
		w.counters.raise(traits.LGKM, o, now, s.useLDS(a, now))
	default:
		done := now
		if a.Spaces&memory.LDS != 0 {
			done = s.useLDS(a, now)
		}
		s.pipe.add(w, a, now, done)
	}
}

// useLDS books the LDS banks, and returns when the access is done.
func (s *simd) useLDS(a *memory.Access, now int64) int64 {
	u, lds := s.unit, &s.unit.LDS
	passes, conflicts := a.LDSCycles(lds.Banks)
	conflictCycles := conflicts * lds.ConflictCycles
	// An instruction that touches no bank, such as a permute, still crosses the switch.
	cycles := int64(max(passes-conflicts, u.run.Arch.Lanes()/lds.Banks, 1) + conflictCycles)
	start := max(now, s.pipe.ldsFree)
	s.pipe.ldsFree = start + cycles
	s.ldsQueue.Take(start)
	u.usage.ldsCycles += uint64(cycles)
	u.usage.conflictCycles += uint64(conflictCycles)
	return start + cycles + int64(lds.Latency)
}
