package isa

import (
	"errors"
	"math"
	"strings"
)

// A source is an operand as written: a register, a number or an address.
type source struct {
	register
	number
	address *address
}

func (s *slot) parse(p *parser, in *Inst) error {
	o, start := s.role(in), p.Pos()
	p.mark(o)
	switch {
	case s.unwritten || p.omit && s.coding == impliedVCC:
		*o = s.blank(in)
		o.Kind, o.Reg = SGPR, VCCLo
		return nil
	case s.rule != nil && s.rule.trailing && !p.atRegister():
		return nil
	case p.omit && s.rule != nil && s.rule.omitted, s.rule != nil && s.rule.off && p.AcceptIdent("off"):
		return nil
	}
	written, err := p.source()
	if err != nil {
		return err
	}
	if err := s.adopt(p, in, written); err != nil {
		return p.ErrorAt(start, "%v", p.explain(o, err))
	}
	return nil
}

// adopt makes what was written the slot's operand.
func (s *slot) adopt(p *parser, in *Inst, written source) error {
	o := s.role(in)
	*o = written.Operand
	blank := s.blank(in)
	if o.Type = blank.Type; o.Width == 0 {
		o.Width = blank.Width
	}
	switch {
	case written.address != nil:
		// Until the address is known, a stand-in keeps it from sharing a literal.
		o.setLiteral(unknownLiteral + uint32(len(p.addresses)))
		if s.literal64 && !strings.Contains(written.address.value.Variant, "32") {
			o.setLiteral64(o.Bits)
		}
		written.address.operand = o
		p.addresses = append(p.addresses, *written.address)
	case o.Kind == None:
		if err := s.adoptNumber(in, written.number); err != nil {
			return err
		}
	case written.suffixed && (s.class&classHalf == 0 || o.Kind != VGPR):
		return errNoHalves
	case !written.suffixed && o.Kind == VGPR && s.class&classHalf != 0:
		p.unsuffixed = append(p.unsuffixed, s)
	}
	if err := s.check(in, o); err != nil || s.rule != nil && s.typ != Mask {
		return err
	}
	return s.checkSize(in, o)
}

func (s *slot) adoptNumber(in *Inst, n number) error {
	o := s.role(in)
	modified := o.Neg || o.Abs
	if n.isFloat && in.Enc == SOPK { // LLVM takes the low half of a double
		n = number{integer: int64(uint32(math.Float64bits(n.float)))}
	}
	if s.rule == sizeRules["wave"] && math.Float64bits(n.float) == inlineFloats[codeInverse2Pi-codeFirstFloat].f64 {
		n.float = inverse2Pi
	}
	// A form without input modifiers applies them to the constant.
	isNarrow := in.Enc >= VOP1 && in.Enc <= VOPC && s.coding != alwaysLiteral
	fold := modified && isNarrow && s.neg == nil && s.typ >= F16 && s.typ <= PkBF16 && (n.isFloat || s.typ != F64)
	// LLVM gives a literal of lit(...) all the room there is, and otherwise keeps VOP3 to 32 bits.
	n.forced64 = n.forced64 && s.literal64 || n.forced && s.literal64 && s.typ != F64
	err := o.setNumber(n, fold, s.class&classInline != 0, s.literal64 && (in.Size == 4 || n.forced64))
	if err == nil && modified && o.Kind == Literal && s.typ == F64 && !n.isFloat {
		return errors.New("an integer literal for a 64-bit float takes no neg or abs; write it as a float")
	}
	return err
}

// source reads an operand with its input modifiers.
func (p *parser) source() (source, error) {
	closers := make([]string, 0, 3)
	call := func(name string) bool {
		found := p.acceptCall(name)
		if found {
			closers = append(closers, ")")
		}
		return found
	}
	sext := call("sext")
	neg := !sext && (call("neg") || p.acceptNegation())
	bars := !sext && p.Accept("|")
	if bars {
		closers = append(closers, "|")
	}
	abs := bars || !sext && call("abs")
	forced := call("lit")
	forced64 := !forced && call("lit64")
	s, err := p.value(bars && !forced && !forced64)
	s.forced64 = forced64
	s.Sext, s.Neg, s.Abs, s.forced = sext, neg, abs, forced && !bars // as in LLVM
	if err == nil && (forced || forced64) && s.Kind != None {
		err = p.Errorf("lit takes a number")
	}
	for i := len(closers) - 1; i >= 0 && err == nil; i-- {
		err = p.Expect(closers[i])
	}
	return s, err
}

// acceptNegation consumes a minus sign that is a modifier, not part of a number.
func (p *parser) acceptNegation() bool {
	start := p.Pos()
	if !p.Accept("-") {
		return false
	}
	after := p.Pos()
	r, err := p.register()
	if r.Kind == None && err == nil && p.Peek() != '|' && !p.AcceptIdent("abs") {
		after = start
	}
	p.Seek(after)
	return after != start
}

func (p *parser) value(betweenBars bool) (s source, err error) {
	if p.Done() {
		return s, p.Unexpected("another operand")
	}
	if s.register, err = p.register(); err != nil || s.Kind != None {
		return s, err
	}
	if s.float, s.isFloat = p.Float(); s.isFloat {
		return s, nil
	}
	read := p.Expr
	if betweenBars {
		read = p.Term
	}
	text := p.Rest()
	v, err := read()
	if s.integer = v.Offset; err == nil && !v.IsConstant() {
		s.address = &address{value: v, text: strings.TrimSpace(strings.TrimSuffix(text, p.Rest()))}
	}
	return s, err
}
