package emu

import (
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// defineFlow adds branches, calls, and the instructions that only the scheduler acts on.
func defineFlow(t *table) {
	for _, op := range isa.Opcodes(t.target) {
		if strings.HasPrefix(op.Name, "s_wait") {
			t.exact(op.Original, noEffect)
		}
	}
	t.exact(`s_nop s_setprio s_setprio_inc_wg s_set_vgpr_msb s_delay_alu s_clause s_wakeup s_sendmsg
		s_icache_inv s_incperflevel s_decperflevel s_ttracedata s_ttracedata_imm
		s_set_inst_prefetch_distance s_inst_prefetch s_version v_nop v_clrexcp v_pipeflush`, noEffect)
	defineBarriers(t)
	t.exact("s_sleep s_sleep_var s_monitor_sleep", always(func(*Wave, *Op) Status { return Yielded }))
	t.exact("s_endpgm s_endpgm_saved s_endpgm_ordered_ps_done", always(endProgram))
	t.exact("s_trap", always(trap))

	t.exact("s_branch", branchIf(branchOnMask, zeroSGPR, false))
	t.exact("s_cbranch_scc0", branchIf(branchOnSCC, zeroSGPR, false))
	t.exact("s_cbranch_scc1", branchIf(branchOnSCC, zeroSGPR, true))
	t.exact("s_cbranch_vccz", branchIf(branchOnMask, isa.VCCLo, false))
	t.exact("s_cbranch_vccnz", branchIf(branchOnMask, isa.VCCLo, true))
	t.exact("s_cbranch_execz", branchIf(branchOnMask, isa.ExecLo, false))
	t.exact("s_cbranch_execnz", branchIf(branchOnMask, isa.ExecLo, true))
	// No debugger is ever attached.
	t.exact("s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user",
		always(doNothing))

	t.exact("s_getpc_b64", getPC)
	t.exact("s_setpc_b64 s_swappc_b64", swapPC)
	t.exact("s_call_b64", call)
	t.exact("s_add_pc_i64", always(func(w *Wave, op *Op) Status { return w.jump(op, op.next.Addr+scalarSourceOf(op.Inst.Src[0]).u64(w)) }))

	t.refuse("s_sethalt s_sendmsghalt s_setkill s_rfe_b64 s_rfe_restore_b64", "it needs a debugger or a trap handler")
	t.refuse("s_alloc_vgpr", "a wave's VGPRs are fixed when it starts")
	t.refuse("s_code_end v_illegal", "it is an illegal instruction on the hardware too")
}

func trap(w *Wave, op *Op) Status {
	const debugTrap = 3 // which does nothing without a debugger
	if id := int(op.Inst.Imm & 0xff); id != debugTrap {
		return w.fail(op, &TrapError{ID: id})
	}
	return Running
}

func branchTarget(op *Op) uint64 { return op.Addr + uint64(op.Inst.BranchOffset()) }

// branchIf branches on SCC, or on the lane mask in a register.
func branchIf(kind scalarKind, mask uint8, ifSet bool) builder {
	return func(p *Program, op *Op) (handler, error) {
		branch := &scalarOp{kind: kind, a: scalarSource{reg: mask}, ifSet: ifSet, target: p.At(branchTarget(op))}
		if op.Taken = branch.takenBy; branch.target != nil {
			op.scalar = *branch
			return branch.handler(), nil
		}
		return func(w *Wave, op *Op) Status {
			if branch.takenBy(w) {
				return w.fail(op, &JumpError{branchTarget(op)})
			}
			return Running
		}, nil
	}
}

// jump continues the wave at addr, on behalf of op.
func (w *Wave) jump(op *Op, addr uint64) Status {
	target := w.Program.At(addr)
	if target == nil {
		return w.fail(op, &JumpError{addr})
	}
	w.op = target
	return Running
}

func getPC(_ *Program, op *Op) (handler, error) {
	dst := scalarDest(op.Inst.Dst)
	return func(w *Wave, op *Op) Status {
		w.SetSGPR64(dst, op.next.Addr)
		return Running
	}, nil
}

func swapPC(_ *Program, op *Op) (handler, error) {
	link, target := scalarDest(op.Inst.Dst), scalarSourceOf(op.Inst.Src[0])
	return func(w *Wave, op *Op) Status {
		addr := target.u64(w)
		w.SetSGPR64(link, op.next.Addr)
		return w.jump(op, addr)
	}, nil
}

func call(_ *Program, op *Op) (handler, error) {
	link := scalarDest(op.Inst.Dst)
	return func(w *Wave, op *Op) Status {
		w.SetSGPR64(link, op.next.Addr)
		return w.jump(op, branchTarget(op))
	}, nil
}
