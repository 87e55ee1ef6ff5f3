package emu

import (
	"github.com/wavesim/wavesim/internal/code/isa"
)

// On gfx1250, s_set_vgpr_msb gives later instructions the high bits of their VGPRs'
// numbers. Its operand is a constant, so the bits are worked out for each instruction
// beforehand, and the rest of the simulator sees whole numbers.

// An msbState is the high bits with which an op is reached.
type msbState struct {
	reached bool
	bits    uint8
	// unsure marks the bits that differ from path to path.
	unsure uint8
}

// extendVGPRs follows every path. Code that none reaches is a kernel or a function, which starts without high bits.
func (p *Program) extendVGPRs() {
	states := make([]msbState, len(p.Ops))
	for i := range p.Ops {
		if !states[i].reached && (p.Ops[i].Inst == nil || !isPadding(p.Ops[i].Inst)) {
			p.spreadMSBs(states, &p.Ops[i])
		}
	}
	for i, s := range states {
		op := &p.Ops[i]
		if op.Inst == nil || s.bits|s.unsure == 0 {
			continue
		}
		before := highestVGPRs(op.Inst)
		if op.Inst.ExtendVGPRs(s.unsure); highestVGPRs(op.Inst) != before {
			op.Err = unsupported(op.Inst, "the paths to it set different high bits for its VGPRs")
		}
		op.Inst.ExtendVGPRs(s.bits &^ s.unsure)
	}
}

func isPadding(in *isa.Inst) bool { return in.Op.Name == "s_nop" || in.Op.Name == "s_code_end" }

func highestVGPRs(in *isa.Inst) (bits uint16) {
	for o := range in.Operands() {
		if o.Kind == isa.VGPR {
			bits |= o.Reg >> 8
		}
	}
	return bits
}

func (p *Program) spreadMSBs(states []msbState, start *Op) {
	states[start.Index].reached = true
	pending := []*Op{start}
	reach := func(op *Op, with msbState) {
		if old := states[op.Index]; old.reached {
			with = msbState{true, old.bits, old.unsure | with.unsure | (old.bits ^ with.bits)}
		}
		if states[op.Index] != with {
			states[op.Index], pending = with, append(pending, op)
		}
	}
	for len(pending) > 0 {
		op := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if op.Inst == nil {
			continue
		}
		after, name := states[op.Index], op.Inst.Op.Original
		if name == "s_set_vgpr_msb" {
			after = msbState{reached: true, bits: uint8(op.Inst.Imm)}
		}
		if target := p.At(branchTarget(op)); op.Inst.Op.IsBranch() && target != nil {
			reach(target, after)
		}
		if name != "s_branch" && name != "s_setpc_b64" && name != "s_add_pc_i64" && name != "s_endpgm" {
			reach(op.next, after)
		}
	}
}
