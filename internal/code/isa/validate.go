package isa

import (
	"errors"
	"fmt"
	"slices"
)

// validate checks the rules that concern several operands at once.
func (f *form) validate(in *Inst) error {
	switch {
	case f.enc == MIMG:
		return validateImage(in, f)
	case f.op.format.name == "MFMA" && f.operands[1].(*slot).rule == nil:
		return validateAccumulator(in)
	case in.LDS && in.TFE:
		return errors.New("lds and tfe cannot be used together")
	case f.ext == DPP16 && in.Arch.Target.Has(DPP64) && (in.Src[0].Width == 2 || in.Dst.Width == 2) && !isRowShare(in.DPPCtrl):
		return errors.New("row_newbcast is the only DPP control for 64-bit operands")
	case f.enc >= VOP1 && f.enc <= VOPD:
		return f.validateConstantBus(in)
	}
	return nil
}

func validateAccumulator(in *Inst) error {
	c, d := &in.Src[2], in.Dst
	if c.overlaps(&d) && c.Reg != d.Reg && c.Width == d.Width && d.Width > 4 {
		return operandError{errors.New("the accumulator must be the destination or lie apart from it"), c}
	}
	return nil
}

// validateConstantBus limits the scalar values that a vector instruction reads.
func (f *form) validateConstantBus(in *Inst) error {
	limit := 1
	if in.Arch.Target.Has(TwoConstantBuses) && !f.oneScalar {
		limit = 2
	}
	if f.freeM0 && in.Src[1].Kind == SGPR && in.Src[1].Reg == M0 {
		return nil
	}
	type value struct {
		kind Kind
		reg  uint16
		size int
	}
	values := make([]value, 0, 4)
	if f.reads.Kind != None {
		values = append(values, value{SGPR, f.reads.Reg, int(f.reads.Width)})
	}
	for half := in; half != nil; half = half.Y {
		for i := range half.Src {
			o := &half.Src[i]
			v := value{o.Kind, o.Reg, int(o.Width)}
			usesBus := o.Kind == Literal || o.Kind == SGPR && o.Reg != Null || o.Kind == Special && o.Reg != SrcLDSDirect
			if o.Kind == Special {
				v.size = 0
			}
			if !usesBus || slices.Contains(values, v) {
				continue
			}
			if values = append(values, v); len(values) > limit {
				return operandError{fmt.Errorf(
					"constant bus violation: %s can read at most %d of scalar registers and literals; move one to a VGPR",
					f.op.Name, limit), o}
			}
		}
	}
	return nil
}
