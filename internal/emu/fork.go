package emu

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// defineForks adds the instructions that run the lanes of a wave in two passes.
// Compilers no longer emit them.
func defineForks(t *table) {
	t.exact("s_cbranch_i_fork", always(func(w *Wave, op *Op) Status { return w.fork(op, branchTarget(op)) }))
	t.exact("s_cbranch_g_fork", always(func(w *Wave, op *Op) Status {
		return w.fork(op, scalarSourceOf(op.Inst.Src[1]).u64(w))
	}))
	t.exact("s_cbranch_join", always(join))
	t.exact("s_subvector_loop_begin", always(beginHalves))
	t.exact("s_subvector_loop_end", always(endHalf))
}

// The top three bits of MODE count the entries of a stack in the first SGPRs.
// An entry is the EXEC and the address of a pass that has yet to run.
const forkDepthShift = 29

func (w *Wave) forkDepth() uint8 { return uint8(w.Mode >> forkDepthShift) }

// fork sends the lanes of its first source to target. The smaller group runs first.
func (w *Wave) fork(op *Op, target uint64) Status {
	taken := scalarSourceOf(op.Inst.Src[0]).u64(w) & w.Exec()
	rest := w.Exec() &^ taken
	switch {
	case rest == 0:
		return w.jump(op, target)
	case taken == 0:
		return Running
	}
	type pass struct{ exec, addr uint64 }
	now, later := pass{taken, target}, pass{rest, op.next.Addr}
	if bits.OnesCount64(rest) < bits.OnesCount64(taken) {
		now, later = later, now
	}
	w.SetSGPR64(4*w.forkDepth(), later.exec)
	w.SetSGPR64(4*w.forkDepth()+2, later.addr)
	w.Mode += 1 << forkDepthShift
	w.SetExec(now.exec)
	return w.jump(op, now.addr)
}

func join(w *Wave, op *Op) Status {
	if scalarSourceOf(op.Inst.Src[0]).u32(w) == uint32(w.forkDepth()) {
		return Running
	}
	w.Mode -= 1 << forkDepthShift
	w.SetExec(w.SGPR64(4 * w.forkDepth()))
	return w.jump(op, w.SGPR64(4*w.forkDepth()+2))
}

func beginHalves(w *Wave, op *Op) Status {
	saved, low, high := &w.SGPR[scalarDest(op.Inst.Dst)], &w.SGPR[isa.ExecLo], &w.SGPR[isa.ExecHi]
	switch {
	case *low|*high == 0:
		return w.jump(op, branchTarget(op))
	case *low == 0:
		*saved = 0
	default:
		*saved, *high = *high, 0
	}
	return Running
}

func endHalf(w *Wave, op *Op) Status {
	saved, low, high := &w.SGPR[scalarDest(op.Inst.Dst)], &w.SGPR[isa.ExecLo], &w.SGPR[isa.ExecHi]
	switch {
	case *high != 0:
		*low = *saved
	case *saved != 0:
		*high, *saved, *low = *saved, *low, 0
		return w.jump(op, branchTarget(op))
	}
	return Running
}
