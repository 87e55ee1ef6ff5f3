package emu

import (
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

const noNamedBarriers = "named barriers are not simulated"

// defineBarriers adds the barriers. Where signal and wait are apart, waves meet at
// the wait, which is one of the orders that the hardware allows. Only the scheduler heeds the signal.
func defineBarriers(t *table) {
	t.exact("s_barrier s_barrier_wait", onWorkgroupBarrier(barrier))
	t.exact("s_barrier_signal", onWorkgroupBarrier(doNothing))
	t.approximate("s_barrier_signal_isfirst", "wave 0 counts as the first to arrive", onWorkgroupBarrier(func(w *Wave, _ *Op) Status {
		w.SCC = w.WaveInGroup == 0
		return Running
	}))
	t.refuse("s_barrier_init s_barrier_join s_barrier_leave s_get_barrier_state s_wakeup_barrier", noNamedBarriers)
}

func onWorkgroupBarrier(run handler) builder {
	return func(_ *Program, op *Op) (handler, error) {
		switch op.Inst.Barrier() {
		case isa.WorkgroupBarrier:
			return run, nil
		case isa.ClusterBarrier: // which does nothing outside a cluster
			return doNothing, nil
		}
		return nil, unsupported(op.Inst, noNamedBarriers)
	}
}

func barrier(w *Wave, op *Op) Status {
	if w.LDSLog != nil && !w.LDSLog.Arrive(op.next.LDSAhead, &w.Temps.judge) {
		return w.fail(op, memory.ErrLDSOrder)
	}
	w.Barriers++
	return AtBarrier
}
