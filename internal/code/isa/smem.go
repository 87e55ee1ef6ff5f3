package isa

import (
	"fmt"
	"slices"
)

// A scalarOffset is the last operand of a scalar memory instruction: a
// register, a number, or both.
type scalarOffset struct {
	register  slot
	immediate field
	// gfx9 says which of the two count. With neither bit, the immediate's field holds the register.
	hasImmediate, hasRegister field
	low, high                 int64
	// explicit is set where even a zero offset is printed.
	explicit bool
}

func (b *formBuilder) scalarOffset(signed bool) *scalarOffset {
	s := &scalarOffset{
		register:  *b.slot([]string{"soffset", "b32", "S"}),
		immediate: b.field("soffset.imm"), hasImmediate: b.field("soffset.has_imm"), hasRegister: b.field("soffset.has_reg"),
		explicit: b.layout.fields["policy"] != nil,
	}
	s.low, s.high = offsetRange(s.immediate, signed)
	return s
}

func offsetRange(f field, signed bool) (low, high int64) {
	high = int64(f.max() / 2)
	return -(high + 1) * int64(bit(signed)), high
}

// prefetchOffset is the immediate offset as an operand of its own.
func (b *formBuilder) prefetchOffset(signed bool) *immediate {
	f := b.field("soffset.imm")
	low, high := offsetRange(f, signed)
	return &immediate{
		accessor: accessor{
			get: func(in *Inst) uint32 { return uint32(in.Offset) & f.max() },
			set: func(in *Inst, value uint32) { in.Offset = int32(signExtend(value, f.width())) },
		},
		notation: notation{
			write: func(text []byte, _ Target, value uint32) []byte {
				return fmt.Appendf(text, "%#x", int32(signExtend(value, f.width())))
			},
			read: func(p *parser) (uint32, error) {
				value, err := p.bounded("the offset", low, high)
				return value & f.max(), err
			},
		},
		field: f,
	}
}

// alone is the register's slot when it takes the place of the immediate.
func (s *scalarOffset) alone() *slot {
	register := s.register
	register.field = field{{s.immediate[0].low, 7}}
	return &register
}

func (s *scalarOffset) decode(r *reader, in *Inst) bool {
	gfx11 := s.hasImmediate == nil
	hasImmediate, hasRegister := gfx11 || s.hasImmediate.get(&r.words) != 0, gfx11 || s.hasRegister.get(&r.words) != 0
	if !hasImmediate && !hasRegister {
		return s.alone().decode(r, in)
	}
	if hasImmediate {
		in.Offset = int32(signExtend(s.immediate.get(&r.words), s.immediate.width()))
	}
	if hasRegister && !s.register.decode(r, in) {
		return false
	}
	in.zeroOffset = !gfx11 && hasImmediate && hasRegister && in.Offset == 0
	if gfx11 && in.SOffset.Reg == Null {
		in.SOffset = Operand{}
	}
	return true
}

func (s *scalarOffset) encode(w *writer, in *Inst) error {
	if int64(in.Offset) < s.low || int64(in.Offset) > s.high {
		return fmt.Errorf("the offset must be from %d to %d, not %d", s.low, s.high, in.Offset)
	}
	gfx11, hasRegister := s.hasImmediate == nil, in.SOffset.Kind != None
	if !gfx11 && hasRegister && in.Offset == 0 && !in.zeroOffset {
		return s.alone().encode(w, in)
	}
	w.put(s.immediate, uint32(in.Offset))
	w.put(s.hasImmediate, 1)
	w.put(s.hasRegister, bit(hasRegister))
	if hasRegister {
		return s.register.encode(w, in)
	}
	if gfx11 {
		w.put(s.register.field, offCode(in.Arch.Target))
	}
	return nil
}

func (s *scalarOffset) print(text []byte, in *Inst) []byte {
	switch {
	case in.SOffset.Kind != None:
		if text = s.register.print(text, in); in.Offset == 0 && !in.zeroOffset && !s.explicit {
			return text
		}
		text = append(text, " offset:"...)
	case in.Offset == 0 && s.hasImmediate == nil && !s.explicit:
		return append(text, "null"...)
	}
	if in.Offset < 0 {
		return appendHex(append(text, '-'), uint32(-in.Offset))
	}
	return appendHex(text, uint32(in.Offset))
}

func (s *scalarOffset) parse(p *parser, in *Inst) error {
	start := p.Pos()
	word := p.Ident()
	p.Seek(start)
	if _, isFlag := modifierKinds[word]; p.Done() || isFlag && word != "offset" || slices.Contains(cachePolicy.keys, word) {
		return nil
	}
	if p.atRegister() {
		if err := s.register.parse(p, in); err != nil {
			return err
		}
		if in.SOffset.Reg == Null {
			in.SOffset = Operand{}
		}
		if p.Accept(","); !p.AcceptIdent("offset") {
			return nil
		}
		if err := p.Expect(":"); err != nil {
			return err
		}
	}
	offset, err := p.bounded("the offset", s.low, s.high)
	in.Offset = int32(offset)
	in.zeroOffset = offset == 0 && in.SOffset.Kind != None && s.hasImmediate != nil
	return err
}
