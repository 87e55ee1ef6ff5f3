package emu

import (
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// While gfx9's index mode is on, M0 is added to the vector registers of every
// VALU instruction. These are its fields then.
const (
	gprIndex      = 0xff
	gprIndexRoles = 12 // the first of four bits, one for each role
)

func defineIndexMode(t *table) {
	setIndex := func(w *Wave, in *isa.Inst) { w.setM0Bits(gprIndex, scalarSourceOf(in.Src[0]).u32(w)) }
	setRoles := func(w *Wave, in *isa.Inst) { w.setM0Bits(0xf<<gprIndexRoles, uint32(in.Imm)<<gprIndexRoles) }
	t.exact("s_set_gpr_idx_idx", effect(setIndex))
	t.exact("s_set_gpr_idx_mode", effect(setRoles))
	t.exact("s_set_gpr_idx_off", effect(func(w *Wave, _ *isa.Inst) { w.Mode &^= modeGPRIndex }))
	t.exact("s_set_gpr_idx_on", effect(func(w *Wave, in *isa.Inst) {
		setIndex(w, in)
		setRoles(w, in)
		w.Mode |= modeGPRIndex
	}))
}

func (w *Wave) setM0Bits(field, value uint32) { w.SGPR[isa.M0] = w.M0()&^field | value&field }

func gprIndexOffsets(w *Wave) (offsets registerOffsets) {
	for r := range offsets {
		offsets[r] = w.M0() & gprIndex * (w.M0() >> (gprIndexRoles + r) & 1)
	}
	return offsets
}

// canIndex reports whether some op can turn index mode on. Other programs pay nothing for it.
func (p *Program) canIndex() bool {
	return slices.ContainsFunc(p.Ops, func(op Op) bool {
		return op.Inst != nil && (op.Inst.Op.Name == "s_set_gpr_idx_on" || modeBitsWritten(op.Inst)&modeGPRIndex != 0)
	})
}

// withIndexMode serves the VALU instructions that have no plan to move their
// registers: the lane and matrix ones. It builds them anew on the moved registers.
func (p *Program) withIndexMode(op *Op, build builder, run handler) handler {
	op.scalar, op.term = scalarOp{}, nil
	return func(w *Wave, op *Op) Status {
		by := gprIndexOffsets(w)
		if w.Mode&modeGPRIndex == 0 || by == (registerOffsets{}) {
			return run(w, op)
		}
		in := *op.Inst
		if indexesMatrixAGPR(&in, by) {
			return w.fail(op, unsupported(&in, "it is not documented whether VGPR indexing moves a matrix instruction's AGPRs"))
		}
		for i := range in.Src {
			if !p.moveRegister(&in.Src[i], by[i]) {
				in.Src[i].Kind, in.Src[i].Reg = isa.VGPR, 0
			}
		}
		if !p.moveRegister(&in.Dst, by[resultRole]) {
			return Running
		}
		moved, err := build(p, &Op{Inst: &in})
		if err != nil {
			return w.fail(op, err)
		}
		return moved(w, op)
	}
}

func indexesMatrixAGPR(in *isa.Inst, by registerOffsets) bool {
	for role, o := range [...]isa.Operand{in.Src[0], in.Src[1], in.Src[2], resultRole: in.Dst} {
		if o.Kind == isa.AGPR && by[role] != 0 {
			return true
		}
	}
	return false
}

// moveRegister reports false if the operand then lies beyond the wave's registers.
func (p *Program) moveRegister(o *isa.Operand, by uint32) bool {
	if !o.IsVector() {
		return true
	}
	o.Reg += uint16(by)
	return p.vectorIndex(*o)+int(o.Width) <= p.VGPRs+p.AGPRs
}
