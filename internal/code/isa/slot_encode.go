package isa

import (
	"errors"
	"fmt"
)

func (s *slot) encode(w *writer, in *Inst) error {
	o := s.role(in)
	err := s.checkSize(in, o)
	if err == nil && o.Kind != None {
		if err = s.check(in, o); err == nil {
			err = s.put(w, in, o)
		}
	}
	if err != nil {
		return operandError{err, o}
	}
	if o.Kind == None && s.isOptional() && s.on == nil {
		w.put(s.field, offCode(in.Arch.Target))
	}
	return nil
}

func (s *slot) checkSize(in *Inst, o *Operand) error {
	want, have := s.width(in), o.Width*uint8(bit(o.Kind != None))
	if have == want || have == 0 && s.isOptional() {
		return nil
	}
	message := fmt.Sprintf("expected %d registers here, found %d", want, have)
	if want == 1 {
		message = fmt.Sprintf("expected 1 register here, found %d", have)
	}
	if s.rule != nil && s.rule.why != "" {
		message += " (" + s.rule.why + ")"
	}
	return errors.New(message)
}

// check makes sure that the slot can hold o, whatever the rest of the instruction is.
func (s *slot) check(in *Inst, o *Operand) error {
	switch {
	case s.coding == impliedVCC && (o.Kind != SGPR || o.Reg != VCCLo):
		return errors.New("this form of the instruction takes only vcc here")
	case !s.allows(o) && o.Kind == Literal && s.class&classInline != 0:
		return errors.New("this form of the instruction has no room for a literal; use an inline constant or a register")
	case !s.allows(o):
		return fmt.Errorf("wrong operand class: expected %s, found %s", s.class, s.printValue(nil, o, in))
	case o.Neg && s.neg == nil, o.Abs && s.abs == nil, o.Sext && s.sext == nil:
		return errors.New("this operand takes no such modifier")
	case o.isLiteral64() && !s.literal64:
		return errors.New("this form of the instruction has no room for a 64-bit literal")
	case o.IsConstant():
		return nil
	case !o.IsVector() && o.Reg >= M0 && !registerTargets[uint8(o.Reg)].has(in.Arch.Target):
		return fmt.Errorf("%s has no register %s", in.Arch.Target, s.printValue(nil, o, in))
	case s.isOptional() && o.Kind == SGPR && o.Reg == ExecHi && !in.Arch.Target.Has(NullRegister):
		return errors.New("exec_hi cannot be an address: its code means off")
	case o.IsVector() && o.Width > 1 && o.Reg%s.alignment != 0:
		return fmt.Errorf("misaligned register range: on %s it must start at an even register", in.Arch.Target)
	case o.IsVector() && in.Enc == DS && in.GDS && s.dwords == 1 && o.Reg%s.alignment != 0:
		return fmt.Errorf("misaligned register: on %s it must be even", in.Arch.Target)
	case o.Kind == VGPR && s.class&classHalf != 0 && s.hi == nil && o.Reg >= 128:
		return errors.New("this form of the instruction reaches only v0 to v127")
	}
	return o.checkRange(in.Arch.Target)
}

func (s *slot) put(w *writer, in *Inst, o *Operand) error {
	code := uint32(o.Reg)
	switch o.Kind {
	case Literal:
		if err := w.putLiteral(o); err != nil {
			return err
		}
		code = codeLiteral - bit(o.isLiteral64())
	case SGPR:
		code = uint32(in.Arch.Target.scalarCode(o.Reg))
	case VGPR, AGPR:
		code += codeFirstVGPR + 128*bit(o.Hi && s.hi == nil)
		if !w.put(s.acc, bit(o.Kind == AGPR)) {
			return errors.New("this must be in the same register file, VGPRs or AGPRs, as the destination or data before it")
		}
		if !w.put(s.hi, bit(o.Hi)) {
			return errors.New("op_sel contradicts this register's .l or .h")
		}
	}
	if s.coding == compareCode {
		code = (code + 128) * bit(code != VCCLo)
	}
	w.put(s.field, code>>s.shift)
	s.scalar.put(&w.words, bit(!o.IsVector()))
	s.on.put(&w.words, 1)
	s.neg.put(&w.words, bit(o.Neg))
	s.abs.put(&w.words, bit(o.Abs))
	s.sext.put(&w.words, bit(o.Sext))
	return nil
}
