package asm

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"strings"

	"github.com/wavesim/wavesim/internal/code/codeobj/link"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// A fixup is a place whose value is not known when it is assembled.
type fixup struct {
	section *section
	offset  uint64
	size    int
	value   expr.Value
	column  int
	kind    fixupKind
}

type fixupKind uint8

const (
	dataFixup    fixupKind = iota
	literalFixup           // a plain address in it is relative to the literal itself
	branchFixup
	lebFixup
)

var specifiers = map[string]link.RelocationType{
	"abs32@lo": link.Abs32Lo, "abs32@hi": link.Abs32Hi, "rel32@lo": link.Rel32Lo, "rel32@hi": link.Rel32Hi,
	"gotpcrel": link.GOTPCRel, "gotpcrel32@lo": link.GOTPCRel32Lo, "gotpcrel32@hi": link.GOTPCRel32Hi,
	"abs64": link.Abs64, "rel64": link.Rel64,
}

func (a *assembler) addFixup(f fixup) {
	// A name with a specifier has not been looked up yet, and may be assigned again.
	if s := a.byName[f.value.Symbol]; f.value.Variant != "" && s != nil && s.value != nil {
		f.value.Symbol = a.hold(a.variable(s))
	}
	if strings.HasPrefix(f.value.Variant, "gotpcrel") {
		a.symbolNamed(f.value.Symbol) // as in LLVM, the first mention decides its place in the table
	}
	a.later(func() error {
		if err := a.resolve(f); err != nil {
			return &expr.Error{Column: f.column, Message: err.Error()}
		}
		return nil
	})
}

// constant returns the final value of an expression that must be a number.
func (a *assembler) constant(v expr.Value, column int) (int64, error) {
	if v = a.evalAgain(v); !v.IsConstant() {
		return 0, &expr.Error{Column: column, Message: a.whyUnknown(v).Error()}
	}
	return v.Offset, nil
}

func (a *assembler) whyUnknown(v expr.Value) error {
	for _, name := range v.Names() {
		if a.isUndefined(name) {
			if digits, _, numeric := strings.Cut(name, " "); numeric {
				name = "the label " + strings.TrimPrefix(digits, ".L")
			}
			return fmt.Errorf("%s is not defined", name)
		}
	}
	return errors.New("this is not a constant: it uses an undefined symbol, itself, or an address that only the loader knows")
}

func (a *assembler) resolve(f fixup) error {
	if f.offset+uint64(f.size) > uint64(len(f.section.Data)) {
		return fmt.Errorf("%s can hold only zeros", f.section.Name)
	}
	v := a.evalAgain(f.value)
	if v.Variant != "" {
		// The symbol may be an alias, or a constant.
		plain := a.evalAgain(expr.Value{Symbol: v.Symbol})
		v.Symbol, v.Offset = plain.Symbol, v.Offset+plain.Offset
		if plain.IsConstant() && v.Variant == "abs32@hi" {
			v.Offset >>= 32
		}
	}
	if v.IsConstant() {
		return f.store(v.Offset)
	}
	if v.Symbol == "" {
		return a.whyUnknown(v)
	}
	symbol := a.symbolNamed(v.Symbol)
	isExternal := !symbol.isDefined() && !symbol.unlisted && (v.Variant != "" || symbol.bound || f.kind == dataFixup && f.size == 8)
	if symbol.Section == nil && !isExternal || f.kind == lebFixup {
		return a.whyUnknown(v)
	}
	if isExternal {
		symbol.Binding = cmp.Or(symbol.Binding, elf.STB_GLOBAL)
	}
	if f.kind == branchFixup && symbol.Section == &f.section.Section && v.Minus == "" {
		imm, err := isa.BranchImm(int64(symbol.Value-f.offset) + v.Offset)
		copy(f.section.Data[f.offset:], littleEndian(int64(imm), f.size))
		return err
	}
	return a.relocate(f, v, symbol)
}

func (f fixup) store(n int64) error {
	place := f.section.Data[f.offset:][:f.size]
	if !fits(n, min(f.size, 4)) && f.size < 8 {
		return fmt.Errorf("%d does not fit here", n)
	}
	if f.kind != lebFixup {
		copy(place, littleEndian(n, f.size))
		return nil
	}
	for i := range place {
		place[i] = byte(n>>(7*i)) | 0x80
	}
	place[f.size-1] &^= 0x80
	return nil
}

// relocate leaves a place that depends on a symbol's address to the linker.
func (a *assembler) relocate(f fixup, v expr.Value, symbol *symbol) error {
	r := link.Relocation{Offset: f.offset, Symbol: &symbol.Symbol, Addend: v.Offset}
	relative := v.Minus != "" || f.kind != dataFixup
	if v.Minus != "" {
		from := a.byName[v.Minus]
		if from == nil || from.Section != &f.section.Section {
			return a.whyUnknown(v)
		}
		r.Addend += int64(f.offset - from.Value)
	}
	switch {
	case v.Variant != "":
		if r.Type = specifiers[v.Variant]; r.Type.Size() != f.size && (r.Type != link.GOTPCRel || f.kind != literalFixup) { // which fills half of a 64-bit literal
			return fmt.Errorf("@%s cannot be used here", v.Variant)
		}
	case relative:
		r.Type = map[int]link.RelocationType{4: link.Rel32, 8: link.Rel64}[f.size]
	default:
		r.Type = map[int]link.RelocationType{4: link.Abs32, 8: link.Abs64}[f.size]
	}
	if f.kind == branchFixup {
		r.Type = link.Rel16
	}
	if r.Type == link.None {
		return errors.New("an address takes 4 or 8 bytes")
	}
	if symbol.Section == nil && r.Type.NeedsDefinition() && symbol.Binding != elf.STB_WEAK {
		return a.whyUnknown(v)
	}
	f.section.Relocations = append(f.section.Relocations, r)
	return nil
}
