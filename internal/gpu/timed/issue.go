package timed

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/internal/memory"
	"github.com/wavesim/wavesim/sampler/record"
)

// realTimeMHz is the rate of the clock that s_memrealtime reads.
const realTimeMHz = 100

// issue times the instruction of a wave that has won its pipe.
func (s *simd) issue(w *wave, bit arbiter.Waves, now int64) {
	u, o := s.unit, w.op
	u.chargeIssue(w, now)
	w.count++
	w.issued[w.count%lookBack] = now
	following, next := o.next, now+u.slot
	earliest, action := next, o.action
	var arriving *landing
	if o.inTurn {
		if u.landsLate && o.accesses() {
			arriving = w.orderLDS(now)
		}
		if w.setClock(now); !w.execute(o) {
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
		n := w.takeNote()
		if following, earliest = &u.ops[n.next], now+int64(u.Issue.BranchNotTaken); n.taken {
			earliest = now + int64(o.cycles)
		}
	case joinBarrier:
		s.withdraw(o.pipe, bit)
		u.join(w, now)
		return
	case setPriority:
		w.priority = uint8(o.source.Inst.Imm & 3)
		s.raise(w, int(w.priority))
	case accessScalar:
		u.constants.load(w, w.takeNote(), now)
	case accessLDS:
		w.counters.raise(traits.LGKM, o, now, s.useLDS(&w.notes[w.nextNote], now))
		if !o.sharesNote {
			w.nextNote++
		}
	case accessVector:
		n, done := w.takeNote(), now
		if n.spaces&memory.LDS != 0 {
			done = s.useLDS(n, now)
		}
		s.pipe.add(w, n, now, done, arriving)
	}

	if w.clause > 0 {
		if w.clause--; w.clause == 0 {
			s.raise(w, int(w.priority))
		}
	}
	if o.flowsOn && w.ahead > 0 && !w.trapped && len(w.counters[traits.LGKM].pending) <= int(following.limits[traits.LGKM]) {
		w.ahead--
		w.op, w.since, w.fetched, w.ready, w.refused = following, next, next, next, 0
		s.late &^= bit
		return
	}
	s.withdraw(o.pipe, bit)
	w.moveOn(following, now, next, earliest)
	s.queue(w, bit, next)
}

func (w *wave) setClock(now int64) {
	u, body := w.simd.unit, w.body
	body.Clock = uint64(u.run.Clock + now)
	body.RealTime = body.Clock * realTimeMHz / uint64(u.ClockMHz)
}

// useLDS books the LDS banks, and returns when the access is done.
func (s *simd) useLDS(n *note, now int64) int64 {
	u, lds := s.unit, &s.unit.LDS
	passes, conflicts := int(n.passes), int(n.conflicts)
	conflictCycles := conflicts * lds.ConflictCycles
	// An instruction that touches no bank, such as a permute, still crosses the switch.
	cycles := int64(max(passes-conflicts, u.leastLDSCycles) + conflictCycles)
	start := max(now, s.pipe.ldsFree)
	s.pipe.ldsFree = start + cycles
	s.ldsQueue.Take(start)
	s.free[record.PipeLDS] = s.ldsQueue.Free()
	u.usage.ldsCycles += uint64(cycles)
	u.usage.conflictCycles += uint64(conflictCycles)
	return start + cycles + int64(lds.Latency)
}
