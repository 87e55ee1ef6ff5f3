package isa

import (
	"cmp"
	"strings"
)

// A slot is an operand that is a register range or a constant.
type slot struct {
	role   func(*Inst) *Operand
	typ    Type
	dwords uint8
	class  class
	rule   *sizeRule
	coding coding
	shift  uint8 // the low bits of a register's number that the field leaves out
	field  field
	// One-bit fields, nil where the form lacks them.
	neg, abs, sext, hi, acc, scalar, on field
	opSelBit                            uint8
	unwritten                           bool // implied, and absent from the text
	mixed                               bool // f32 unless op_sel_hi makes it f16
	literal64                           bool // it has room for one
	alignment                           uint16
}

// A coding is a way to keep an operand in a field.
type coding uint8

const (
	sourceCode   coding = iota // the hardware's code for scalars and constants, then the VGPRs
	vectorNumber               // a VGPR's number, unless the slot's scalar bit is set
	compareCode                // SDWA: zero for vcc, or 128 plus the code
	impliedVCC
	alwaysLiteral
)

var roles = map[string]func(*Inst) *Operand{
	"dst":     func(in *Inst) *Operand { return &in.Dst },
	"cmp":     func(in *Inst) *Operand { return &in.SDst },
	"carry":   func(in *Inst) *Operand { return &in.SDst },
	"src0":    func(in *Inst) *Operand { return &in.Src[0] },
	"src1":    func(in *Inst) *Operand { return &in.Src[1] },
	"src2":    func(in *Inst) *Operand { return &in.Src[2] },
	"scale0":  func(in *Inst) *Operand { return &in.Scale[0] },
	"scale1":  func(in *Inst) *Operand { return &in.Scale[1] },
	"addr":    func(in *Inst) *Operand { return &in.Addr },
	"base":    func(in *Inst) *Operand { return &in.Base },
	"soffset": func(in *Inst) *Operand { return &in.SOffset },
	"data0":   func(in *Inst) *Operand { return &in.Data[0] },
	"data1":   func(in *Inst) *Operand { return &in.Data[1] },
	"sampler": func(in *Inst) *Operand { return &in.Graphics.Sampler },
}

// valueTypes maps the table's names to types and their usual dwords.
var valueTypes = map[string]struct {
	Type
	dwords uint8
}{
	"b16": {B16, 1}, "b32": {B32, 1}, "b64": {B64, 2}, "i64": {I64, 2},
	"f16": {F16, 1}, "bf16": {BF16, 1}, "f32": {F32, 1}, "f64": {F64, 2},
	"pkb16": {PkB16, 1}, "pkf16": {PkF16, 1}, "pkbf16": {PkBF16, 1}, "pkf32": {PkF32, 2},
	"splatf16": {SplatF16, 1}, "mask": {Mask, 1},
}

// slot builds an operand from ROLE[@FIELD], TYPE[xDWORDS], CLASSES and perhaps RULE.
func (b *formBuilder) slot(spec []string) *slot {
	target := b.op.table.target
	role, place, _ := strings.Cut(spec[0], "@")
	typeName, dwords, sized := strings.Cut(spec[1], "x")
	s := &slot{role: roles[role], typ: valueTypes[typeName].Type, dwords: valueTypes[typeName].dwords, class: parseClass(spec[2], target)}
	if sized {
		s.dwords = uint8(tableNumber(dwords))
	}
	if len(spec) > 3 {
		s.rule, s.unwritten = sizeRules[spec[3]], spec[3] == "unwritten" && b.ext != VOPD3
	}
	if s.typ == Mask {
		s.rule = sizeRules["mask"]
	}
	s.alignment = 1 + uint16(bit(target.Has(AlignedVGPRs) && (len(spec) < 4 || spec[3] != "unaligned")))
	s.literal64 = target.Has(Literal64) && b.size <= 8 && b.enc != VOPD && (s.typ == B64 || s.typ == I64 || s.typ == F64)
	if s.class == classLiteral {
		s.coding = alwaysLiteral
		return s
	}
	b.placeSlot(s, role, cmp.Or(place, role))
	b.omitting = b.omitting || s.coding == impliedVCC || s.rule != nil && s.rule.omitted
	b.halves = b.halves || s.class&classHalf != 0
	return s
}

// placeSlot finds the fields of s, and narrows its class to what they can hold.
func (b *formBuilder) placeSlot(s *slot, role, place string) {
	s.field = b.field(place)
	digit := role[len(role)-1:]
	input := func(word, name string) field {
		if strings.HasPrefix(role, "src") && strings.Contains(b.words[word], digit) {
			return b.field(place + name)
		}
		return nil
	}
	s.neg, s.abs, s.sext = input("negs", ".neg"), input("abs", ".abs"), input("sext", ".sext")
	s.scalar, s.mixed = b.field(place+".scalar"), b.enc == VOP3P && s.neg != nil
	if s.opSelBit = 3; role != "dst" {
		s.opSelBit = digit[0] - '0'
	}
	if s.on = b.field(place + ".on"); s.on != nil {
		s.rule = sizeRules["optional"]
	}
	if s.class&classHalf != 0 {
		s.hi = b.field(place + ".hi")
	}
	if s.class&classAGPR != 0 && s.class&classVGPR != 0 {
		s.acc = b.field(place + ".acc")
	}
	switch width := s.field.width(); {
	case width == 0:
		s.coding = impliedVCC
	case role == "cmp" && b.ext == SDWA:
		s.coding = compareCode
	case width <= 8 && s.class&classVector != 0:
		s.coding, s.shift = vectorNumber, 8-width
		if s.scalar == nil {
			s.class &= classVector
		}
	case width <= 7:
		s.shift = 7 - width
		s.class &^= classSpecial
	}
	if b.ext != Plain || b.size > 4 && !b.op.table.target.Has(VOP3Literal) {
		s.class &^= classLiteral | classLDSDirect*class(bit(b.ext != Plain))
	}
	if (b.ext == DPP16 || b.ext == DPP8) && role == "src1" && !b.op.table.target.Has(ScalarDPPSource) {
		s.class &= classVector
	}
}

func (s *slot) width(in *Inst) uint8 {
	if s.rule == nil || s.rule.width == nil {
		return s.dwords
	}
	return s.rule.width(in, s.dwords)
}

func (s *slot) isOptional() bool { return s.rule != nil && s.rule.width == nil }

// offCode is what the field of an optional scalar address holds when it is off.
func offCode(target Target) uint32 {
	if target.Has(NullRegister) {
		return uint32(target.scalarCode(Null))
	}
	return ExecHi
}

// blank returns the operand without its value.
func (s *slot) blank(in *Inst) Operand {
	return Operand{Type: s.typ, Width: s.width(in)}
}

func (s *slot) decode(r *reader, in *Inst) bool {
	target, o, code := in.Arch.Target, s.role(in), s.field.get(&r.words)
	*o = s.blank(in)
	if o.Width == 0 || s.isOptional() && (s.on == nil && code == offCode(target) || s.on != nil && s.on.get(&r.words) == 0) {
		*o = Operand{}
		return r.lenient || !in.LDS || !in.TFE && s.acc.get(&r.words) == 0
	}
	switch code <<= s.shift; s.coding {
	case alwaysLiteral:
		if s.literal64 {
			o.setLiteral64(r.takeLiteral64())
		} else {
			o.setLiteral(r.takeNext())
		}
		return true
	case impliedVCC:
		code = VCCLo
	case compareCode:
		if code -= 128; code >= 128 {
			code = VCCLo
		}
	case vectorNumber:
		if s.scalar.get(&r.words) == 0 {
			code += codeFirstVGPR
		}
	}
	if s.neg != nil || s.sext != nil {
		o.Neg, o.Abs, o.Sext = s.neg.get(&r.words) != 0, s.abs.get(&r.words) != 0, s.sext.get(&r.words) != 0
	}
	switch {
	case code >= codeFirstVGPR:
		s.decodeVector(r, o, uint16(code-codeFirstVGPR))
	case code < codeZero:
		o.Kind, o.Reg = SGPR, target.scalarCode(uint16(code))
		if o.Reg < target.SGPRs() || o.isTTMP() {
			o.Reg -= o.Reg % o.scalarAlignment() // the hardware ignores these bits
		}
	case code == codeLiteral:
		o.setLiteral(r.takeNext())
	case code == codeLiteral64 && s.literal64:
		o.setLiteral64(r.takeLiteral64())
	case code == codeLiteral64 && target.Has(Literal64) && in.Size <= 8 && in.Enc != VOPD:
		o.setLiteral(uint32(r.takeLiteral64())) // a narrower operand takes the low bits
	case !o.setInline(uint16(code)):
		o.Kind = Special
	}
	s.retype(in)
	if r.lenient && !s.allows(o) && in.Enc != VINTERP {
		return false
	}
	return o.IsConstant() || o.exists(target, r.lenient)
}

func (s *slot) decodeVector(r *reader, o *Operand, number uint16) {
	o.Kind, o.Reg = VGPR, number
	switch {
	case s.class&classVector == classAGPR || s.acc.get(&r.words) != 0:
		o.Kind = AGPR
	case s.hi != nil:
		o.Hi = s.hi.get(&r.words) != 0
	case s.class&classHalf != 0:
		o.Reg, o.Hi = number%128, number >= 128
	}
}

// retype makes a source of v_fma_mix an f32 where op_sel_hi says so.
func (s *slot) retype(in *Inst) {
	if !s.mixed || in.OpSelHi>>s.opSelBit&1 != 0 {
		return
	}
	o := s.role(in)
	if o.Type = F32; o.Kind == Inline {
		o.setInline(o.Reg)
	}
}

func (s *slot) allows(o *Operand) bool { return s.class&o.class() != 0 }

func (s *slot) print(text []byte, in *Inst) []byte {
	o := *s.role(in)
	switch {
	case s.unwritten:
		return text
	case o.Kind == None && s.rule != nil && s.rule.off:
		return append(text, "off"...)
	case o.Kind == None:
		return text
	}
	o.Type = s.typ
	before, after := "", ""
	switch {
	case o.Sext:
		before, after = "sext(", ")"
	case o.Neg && o.Abs:
		before, after = "-|", "|"
	case o.Abs:
		before, after = "|", "|"
	case o.Neg && o.IsConstant() && !o.isForced():
		before, after = "neg(", ")"
	case o.Neg:
		before = "-"
	}
	return append(s.printValue(append(text, before...), &o, in), after...)
}

func (s *slot) printValue(text []byte, o *Operand, in *Inst) []byte {
	switch {
	case o.isLiteral64():
		return o.appendLiteral64(text, s.coding != alwaysLiteral)
	case s.coding == alwaysLiteral:
		if code, ok := o.inlineCode(o.Bits); ok && in.Enc == SOPK {
			return o.appendInline(text, code)
		}
		return appendHex(text, o.literal())
	case o.Kind == Inline:
		if s.rule == sizeRules["wave"] && !in.Arch.Wave64 && !in.Arch.Target.Has(UnrepeatedWMMA) {
			o.Type = F64 // LLVM spells the constants of these accumulators as doubles
		}
		return o.appendInline(text, o.Reg)
	case o.Kind == Literal && s.class&classInline == 0:
		return appendHex(text, o.literal())
	case o.Kind == Literal:
		return o.appendLiteral(text)
	}
	if o.Kind == VGPR && o.Reg > 255 {
		encoded := *o
		encoded.Reg %= 256
		return append(s.printRegister(append(s.printRegister(text, &encoded, in), " /*"...), o, in), "*/"...)
	}
	return s.printRegister(text, o, in)
}

func (s *slot) printRegister(text []byte, o *Operand, in *Inst) []byte {
	text = o.appendRegister(text, in.Arch.Target)
	if o.Kind == VGPR && s.class&classHalf != 0 && !in.wholeRegisters {
		text = append(text, '.', "lh"[bit(o.Hi)])
	}
	return text
}
