package asm

import (
	"errors"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// These variables count the registers that instructions have named.
const (
	nextFreeVGPR = ".amdgcn.next_free_vgpr"
	nextFreeSGPR = ".amdgcn.next_free_sgpr"
)

// surroundings collects the one branch target or literal that an instruction leaves open.
type surroundings struct {
	*assembler
	open *fixup
}

func (s *surroundings) Branch(target expr.Value) (int64, error) {
	s.open = &fixup{size: 2, value: target, kind: branchFixup}
	return 4, nil
}

func (s *surroundings) Literal(value expr.Value, size int) (uint64, error) {
	s.open = &fixup{size: size, value: value, kind: literalFixup}
	return 0, nil
}

// instruction assembles the current line from the byte start on.
func (a *assembler) instruction(start int) error {
	arch, err := a.arch()
	if err != nil {
		return err
	}
	env, text := &surroundings{assembler: a}, a.line.text[start:]
	in, err := isa.Parse(arch, text, env)
	if syntax, ok := errors.AsType[*expr.Error](err); ok {
		syntax.Column += start
		return syntax
	}
	code, err := isa.Encode(nil, &in)
	if err != nil {
		return err
	}
	if a.current.Size()%4 != 0 {
		return errors.New("an instruction must start at a multiple of 4 bytes; put .p2align 2 before it")
	}
	if f := env.open; f != nil {
		f.section, f.offset, f.column = a.current, a.current.Size(), start+max(strings.LastIndex(text, f.value.Symbol)%len(text), 0)+1
		if f.kind == literalFixup {
			f.offset += uint64(in.Size - f.size)
		}
		a.addFixup(*f)
	}
	a.countRegisters(&in)
	a.noteLocation()
	return a.emit(code, 1)
}

func (a *assembler) countRegisters(in *isa.Inst) {
	vgprs, sgprs := a.byName[nextFreeVGPR].value, a.byName[nextFreeSGPR].value
	for o := range in.Operands() {
		switch end := int64(o.Reg) + int64(o.Width); {
		case o.Kind == isa.VGPR:
			vgprs.Offset = max(vgprs.Offset, end)
		case o.Kind == isa.SGPR && end <= int64(in.Arch.Target.SGPRs()):
			sgprs.Offset = max(sgprs.Offset, end)
		}
	}
}
