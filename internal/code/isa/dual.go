package isa

import (
	"errors"
	"fmt"
	"strings"
)

// The table describes a dual instruction as a second half. Each of its forms
// has a twin in the layout of first halves, if it may stand there.

func (f *format) isSecondHalf() bool { return f.enc == VOPD && strings.HasSuffix(f.name, "Y") }

// otherHalf returns the layout of second halves for that of first ones, and the reverse.
func (f *format) otherHalf(t *table) *format {
	return t.formats[f.name[:len(f.name)-1]+map[bool]string{false: "Y", true: "X"}[f.isSecondHalf()]]
}

// addFirstHalf gives b's form its twin.
func (b *formBuilder) addFirstHalf(operands []string) {
	layout := b.layout.otherHalf(b.op.table)
	if b.firstOnly = b.has("first_only"); !b.has("second_only") && int(b.op.Code) < len(layout.opcodes) {
		twin := formBuilder{form: &form{op: b.op, enc: VOPD, ext: b.ext, mnemonic: b.mnemonic}, layout: layout, words: b.words}
		b.first = twin.build(b.op.Code, operands)
	}
}

func (r *reader) decodePair(arch Arch, first *format, in *Inst) bool {
	second, ext := first.otherHalf(tableOf(arch.Target)), Plain
	if first.size > 8 {
		ext = VOPD3
	}
	formAt := func(layout *format) *form {
		if op := second.opcodes[layout.op.get(&r.words)]; op != nil {
			return op.form(VOPD, ext)
		}
		return nil
	}
	x, y := formAt(first), formAt(second)
	if x == nil || y == nil || x.first == nil || y.firstOnly || !x.first.decode(r, arch, in) {
		return false
	}
	in.Y = new(Inst)
	ok := y.decode(r, arch, in.Y)
	if ext == Plain { // the second destination's lowest bit is the opposite of the first's
		in.Y.Dst.Reg |= ^in.Dst.Reg & 1
	}
	for i := range first.size / 4 {
		ok = ok && (r.lenient || r.words[i]&x.first.spare[i]&y.spare[i] == 0)
	}
	return ok
}

func (w *writer) encodePair(in *Inst) error {
	if in.Y == nil || in.Y.Op.Enc != VOPD || in.Y.Ext != in.Ext {
		return errors.New(`a v_dual instruction needs a second one after "::"`)
	}
	x, y := in.Op.form(VOPD, in.Ext).first, in.Y.Op.form(VOPD, in.Ext)
	switch {
	case x == nil:
		return fmt.Errorf(`%s can stand only after "::"`, in.Op.Name)
	case y.firstOnly:
		return fmt.Errorf(`%s can stand only before "::"`, in.Y.Op.Name)
	case in.Arch.Lanes() != 32:
		return errors.New("v_dual instructions need wave32")
	}
	w.words[0] = x.fixed[0] | y.fixed[0]
	if err := x.encode(w, in); err != nil {
		return err
	}
	if err := y.encode(w, in.Y); err != nil {
		return err
	}
	return validateBanks(in, in.Y)
}

func validateBanks(x, y *Inst) error {
	target, banks := x.Arch.Target, [...]uint16{4, 4, 2}
	switch {
	case x.Ext == Plain && x.Dst.Reg%2 == y.Dst.Reg%2:
		return operandError{errors.New("VOPD bank violation: one destination must be even and the other odd"), &y.Dst}
	case x.Dst.overlaps(&y.Dst):
		return operandError{errors.New("the two destinations must differ"), &y.Dst}
	case target.Has(FreeDualMoves) && x.Op == y.Op && x.Src[1].Kind == None:
		return nil
	case x.Ext == VOPD3:
		banks[2] = 4
	}
	for i, banks := range banks {
		a, b := x.dualSource(i), y.dualSource(i)
		shared := target.Has(SharedDualSources) && a.Reg == b.Reg && a.Width == b.Width
		if a.Kind == VGPR && b.Kind == VGPR && (b.Reg-a.Reg)%banks < uint16(a.Width) && !shared {
			return operandError{fmt.Errorf("VOPD bank violation: v%d and v%d are both src%d, so they must differ modulo %d",
				a.Reg, b.Reg, i, banks), b}
		}
	}
	return nil
}

// dualSource returns a source of one half, where an accumulator counts as the third.
func (in *Inst) dualSource(i int) *Operand {
	if i == 2 && in.Op.allForms()[0].accumulates {
		return &in.Dst
	}
	return &in.Src[i]
}
