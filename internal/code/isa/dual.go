package isa

import (
	"errors"
	"fmt"
	"sync"
)

// The table describes a VOPD instruction as a second half. dualForms holds the
// forms of the first halves, by opcode.
var dualForms = sync.OnceValue(func() []*form {
	t := tableOf(GFX1100)
	layout := t.formats["VOPDX"]
	forms := make([]*form, len(layout.opcodes))
	for code, op := range t.formats["VOPDY"].opcodes[:len(forms)] {
		if op != nil {
			forms[code] = buildForms(&Opcode{Name: op.Name, Code: op.Code, table: t, format: layout, line: op.line})[0]
			forms[code].op = op
		}
	}
	return forms
})

func (r *reader) decodePair(arch Arch, in *Inst) bool {
	formats := tableOf(arch.Target).formats
	first, second := formats["VOPDX"], formats["VOPDY"]
	x, y := dualForms()[first.op.get(&r.words)], second.opcodes[second.op.get(&r.words)]
	if x == nil || y == nil || !x.decode(r, arch, in) {
		return false
	}
	in.Y = new(Inst)
	ok := y.allForms()[0].decode(r, arch, in.Y)
	// The second destination's lowest bit is the opposite of the first's.
	in.Y.Dst.Reg |= ^in.Dst.Reg & 1
	strays := func(half *Inst, layout *format) bool {
		return half.Src[1].Kind == None && layout.fields["src1"].get(&r.words) != 0
	}
	return ok && (r.lenient || !strays(in, first) && !strays(in.Y, second))
}

func (w *writer) encodePair(in *Inst) error {
	if in.Y == nil || in.Y.Op.Enc != VOPD {
		return errors.New(`a v_dual instruction needs a second one after "::"`)
	}
	if int(in.Op.Code) >= len(dualForms()) {
		return fmt.Errorf(`%s can stand only after "::"`, in.Op.Name)
	}
	if in.Arch.Wave64 {
		return errors.New("v_dual instructions need wave32")
	}
	x, y := dualForms()[in.Op.Code], in.Y.Op.allForms()[0]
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
	if x.Dst.Reg%2 == y.Dst.Reg%2 {
		return operandError{errors.New("VOPD bank violation: one destination must be even and the other odd"), &y.Dst}
	}
	for i, banks := range [...]uint16{4, 4, 2} {
		a, b := x.dualSource(i), y.dualSource(i)
		if a.Kind == VGPR && b.Kind == VGPR && a.Reg%banks == b.Reg%banks {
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
