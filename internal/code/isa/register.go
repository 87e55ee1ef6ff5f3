package isa

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

type namedRegister struct {
	Operand
	on    targetSet
	alias bool // accepted, but never printed
}

func named(reg uint16, width uint8, on targetSet) namedRegister {
	return namedRegister{Operand: Operand{Kind: SGPR, Reg: reg, Width: width}, on: on}
}

// namedRegisters holds the scalar registers and sources with names. A width of 0 fits any operand.
var namedRegisters = func() map[string]namedRegister {
	names := map[string]namedRegister{"m0": named(M0, 1, onAll), "null": named(Null, 0, onRDNA)}
	for name, pair := range map[string]namedRegister{
		"vcc": named(VCCLo, 2, onAll), "exec": named(ExecLo, 2, onAll),
		"flat_scratch": named(FlatScratchLo, 2, onGFX9), "xnack_mask": named(XnackMaskLo, 2, onGFX9),
	} {
		names[name], names[name+"_lo"], names[name+"_hi"] = pair, named(pair.Reg, 1, pair.on), named(pair.Reg+1, 1, pair.on)
	}
	for name, code := range map[string]uint16{
		"shared_base": SrcSharedBase, "shared_limit": SrcSharedLimit, "private_base": SrcPrivateBase,
		"private_limit": SrcPrivateLimit, "pops_exiting_wave_id": SrcPopsExitingWaveID,
		"vccz": SrcVCCZ, "execz": SrcExecZ, "scc": SrcSCC, "lds_direct": SrcLDSDirect,
	} {
		source := namedRegister{Operand: Operand{Kind: Special, Reg: code}, on: onAll}
		if code == SrcPopsExitingWaveID || code == SrcVCCZ || code == SrcExecZ {
			source.on = onGFX9
		}
		names["src_"+name] = source
		source.alias = true
		names[name] = source
	}
	names["src_flat_scratch_base_lo"] = namedRegister{Operand: Operand{Kind: Special, Reg: SrcFlatScratchBaseLo}, on: on(GFX1250)}
	names["src_flat_scratch_base_hi"] = namedRegister{Operand: Operand{Kind: Special, Reg: SrcFlatScratchBaseHi}, on: on(GFX1250)}
	return names
}()

// registerNames inverts namedRegisters: by code, the name of one register and
// of a pair. registerTargets says which targets have them.
var registerNames, registerTargets = func() (names [256][2]string, targets [256]targetSet) {
	for name, r := range namedRegisters {
		targets[r.Reg] = r.on
		for i := range names[r.Reg] {
			if !r.alias && (r.Width == 0 || int(r.Width) == i+1) {
				names[r.Reg][i] = name
			}
		}
	}
	return names, targets
}()

// SGPRs is the number of scalar registers that have no other name.
func (t Target) SGPRs() uint16 {
	if t.Has(SGPRs106) {
		return VCCLo
	}
	return FlatScratchLo
}

// scalarCode converts between Operand.Reg and the hardware's code, either way.
func (t Target) scalarCode(code uint16) uint16 {
	if t.Has(NullRegister) && (code == M0 || code == Null) {
		return M0 + Null - code
	}
	return code
}

func (o *Operand) isTTMP() bool { return o.Kind == SGPR && o.Reg >= TTMP0 && o.Reg < M0 }

func (o *Operand) appendRegister(text []byte, target Target) []byte {
	first := o.Reg
	switch {
	case o.Kind == VGPR:
		text = append(text, 'v')
	case o.Kind == AGPR:
		text = append(text, 'a')
	case o.isTTMP():
		text, first = append(text, "ttmp"...), first-TTMP0
	case o.Reg < target.SGPRs():
		text = append(text, 's')
	default:
		return append(text, registerNames[uint8(o.Reg)][bit(o.Width > 1)]...)
	}
	if o.Width <= 1 {
		return appendDecimal(text, first)
	}
	text = append(appendDecimal(append(text, '['), first), ':')
	return append(appendDecimal(text, first+uint16(o.Width)-1), ']')
}

var errNoRegisters = errors.New("these registers do not exist")

// exists reports whether a decoded operand names registers. It takes more than checkRange does.
func (o *Operand) exists(target Target, forHardware bool) bool {
	switch {
	case o.IsVector() && !forHardware:
		return true // LLVM counts on past v255, as later targets do
	case o.Kind == SGPR && o.Reg < target.SGPRs():
		// A range may run on into the registers that gfx9 names flat_scratch and xnack_mask.
		return o.Reg+uint16(o.Width) <= VCCLo
	case o.Kind == Special && (o.Reg == SrcFlatScratchBaseLo || o.Reg == SrcFlatScratchBaseHi):
		return !forHardware || target.Has(FlatScratchBase) // LLVM decodes them on all targets
	}
	return o.checkRange(target) == nil
}

// checkRange makes sure that a register range exists and, if it is scalar, is aligned.
func (o *Operand) checkRange(target Target) error {
	first, end := o.Reg, target.SGPRs()
	switch {
	case o.IsVector():
		end = target.vectorEnd()
	case o.isTTMP():
		first, end = first-TTMP0, M0-TTMP0
	case o.Reg >= end:
		if o.Reg > 255 || o.Width > 2 && o.Reg != Null || registerNames[o.Reg][bit(o.Width > 1)] == "" {
			return errNoRegisters
		}
		return nil
	}
	if first+uint16(o.Width) > end {
		return errNoRegisters
	}
	if alignment := o.scalarAlignment(); o.Kind == SGPR && alignment > 1 && first%alignment != 0 {
		return fmt.Errorf("misaligned register range: %d scalar registers must start at a multiple of %d", o.Width, alignment)
	}
	return nil
}

func (o *Operand) scalarAlignment() uint16 { return [...]uint16{1, 1, 2, 4}[min(o.Width, 3)] }

// vectorEnd is past the last VGPR that an operand can reach. With high VGPRs, a range may run on past v255.
func (t Target) vectorEnd() uint16 { return 256 + 31*uint16(bit(t.Has(HighVGPRs))) }

// A register is a register range as written.
type register struct {
	Operand
	suffixed bool // with .l or .h
}

// registerFiles are the prefixes of numbered registers.
var registerFiles = map[string]Operand{
	"v": {Kind: VGPR}, "a": {Kind: AGPR}, "acc": {Kind: AGPR}, "s": {Kind: SGPR}, "ttmp": {Kind: SGPR, Reg: TTMP0},
}

// register reads a register range, if one comes next. Otherwise its Kind is None.
func (p *parser) register() (register, error) {
	start := p.Pos()
	if p.Accept("[") {
		return p.registerList(start)
	}
	word := p.Ident()
	if r, found := namedRegisters[word]; found {
		if !r.on.has(p.arch.Target) {
			return register{}, p.ErrorAt(start, "%s has no register %s", p.arch.Target, word)
		}
		return register{Operand: r.Operand}, nil
	}
	name, half, suffixed := strings.Cut(word, ".")
	prefix := strings.TrimRight(name, "0123456789")
	file, found := registerFiles[prefix]
	if !found || suffixed && half != "l" && half != "h" || prefix == name && (suffixed || p.Peek() != '[') {
		p.Seek(start)
		return register{}, nil
	}
	first, last, err := p.registerNumbers(name[len(prefix):])
	if err != nil {
		return register{}, err
	}
	if prefix == name && strings.HasPrefix(p.Rest(), ".") {
		half, suffixed = p.Ident()[1:], true
	}
	count := int64(256)
	if first < count {
		count = int64(p.arch.Target.vectorEnd())
	}
	if file.Kind == SGPR {
		count = map[bool]int64{false: int64(p.arch.Target.SGPRs()), true: M0 - TTMP0}[file.isTTMP()]
	}
	if first < 0 || last < first || last >= count || last-first >= 32 {
		return register{}, p.ErrorAt(start, "no such registers: %s has %s0 to %[2]s%d, at most 32 at a time", p.arch.Target, prefix, count-1)
	}
	file.Reg, file.Width, file.Hi = file.Reg+uint16(first), uint8(last-first+1), half == "h"
	return register{file, suffixed}, nil
}

func (p *parser) registerNumbers(digits string) (first, last int64, err error) {
	if digits != "" {
		first, _ = strconv.ParseInt(digits, 10, 32) // too large a number gives the largest
		return first, first, nil
	}
	p.Accept("[")
	if first, err = p.Int(); err != nil {
		return 0, 0, err
	}
	if last = first; p.Accept(":") {
		if last, err = p.Int(); err != nil {
			return 0, 0, err
		}
	}
	return first, last, p.Expect("]")
}

// registerList reads a range written as [s0, s1].
func (p *parser) registerList(start int) (register, error) {
	var all register
	for more := true; more; more = p.Accept(",") {
		if p.Peek() == '[' {
			return all, p.Unexpected("a register")
		}
		r, err := p.register()
		switch {
		case err != nil:
			return all, err
		case r.Kind == None:
			return all, p.Unexpected("a register")
		case all.Kind == None && r.Width <= 1:
			all = r
		case r.Width != 1 || r.Kind != all.Kind || r.Reg != all.Reg+uint16(all.Width) || all.Width == 32:
			return all, p.ErrorAt(start, "a list must hold consecutive single registers")
		default:
			all.Width++
		}
	}
	return all, p.Expect("]")
}
