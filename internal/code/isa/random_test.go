package isa

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
)

var testArchs = []Arch{
	{GFX900, false}, {GFX90A, false}, {GFX942, false}, {GFX950, false}, {GFX1100, false}, {GFX1100, true},
	{GFX1151, false}, {GFX1151, true}, {GFX1201, false}, {GFX1201, true}, {GFX1250, false},
}

// A generator makes machine code of a given form, most of it valid. It writes bits, and shares no code with Encode.
type generator struct {
	*rand.Rand
	arch      Arch
	w         words
	needsNext bool // a literal or image addresses follow
	needsHigh bool // the literal has 64 bits
}

func newGenerator(arch Arch, seed uint64) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, uint64(arch.Target))), arch: arch}
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) code(f *form) []byte {
	g.w, g.needsNext, g.needsHigh = f.fixed, false, false
	if f.enc == VOPD {
		x, y := g.dualHalf(f.ext, func(x *form) bool { return x.first != nil }), f
		if f.firstOnly {
			x, y = f, g.dualHalf(f.ext, func(y *form) bool { return !y.firstOnly })
		}
		g.w[0], f = x.first.fixed[0]|y.fixed[0], y
		g.fill(x.first)
	}
	g.fill(f)
	code, _ := binary.Append(nil, binary.LittleEndian, g.w[:f.size/4])
	if g.needsNext {
		literal := g.literal()
		if strings.Contains(f.op.line, "src1:b16") {
			// LLVM prints a float inline constant here as a literal, and then fails to notice two.
			literal = 65 + g.Uint32N(1<<15)
		}
		code = binary.LittleEndian.AppendUint32(code, literal)
	}
	if g.needsHigh {
		code = binary.LittleEndian.AppendUint32(code, pick(g, 0, g.literal(), g.literal()))
	}
	return code
}

func (g *generator) dualHalf(ext Extension, suits func(*form) bool) *form {
	for opcodes := tableOf(g.arch.Target).opcodes; ; {
		if op := pick(g, opcodes...); op.Enc == VOPD && op.form(VOPD, ext) != nil && suits(op.form(VOPD, ext)) {
			return op.form(VOPD, ext)
		}
	}
}

func (g *generator) literal() uint32 {
	float := pick(g, inlineFloats[:]...)
	return pick(g, g.Uint32(), g.Uint32(), g.Uint32()&0xffff, g.Uint32()&0xffff, g.Uint32N(90)-20,
		pick(g, float.f32, uint32(float.f16), uint32(float.bf16), uint32(float.f64>>32), 0xffff, 0xfff0))
}

func (g *generator) fill(f *form) {
	for _, m := range f.modifiers {
		switch value := g.Uint32(); {
		case m.keys[0] == "quad_perm":
			d := pick(g, dppPatterns...)
			m.field.put(&g.w, pick(g, value&0xff, d.first+g.Uint32N(d.high-d.low+1), firstRowShare+value&15))
		case m.fromField != nil && m.keys[0] == "fi":
			m.field.put(&g.w, codeDPP8+value&1)
		case m.keys[0] == "dmask":
			m.field.put(&g.w, pick(g, value, value, 1, 3))
		case m.always && m.keys[0] != "dim" && m.toField != nil && m.order == "":
			m.field.put(&g.w, value%m.field.max())
		case m.order != "" && g.chance(40):
			m.field.put(&g.w, m.field.get(&g.w)^value&m.listMask())
		case m.order == "" && (m.always || g.chance(50)) && (!m.required || m.always):
			m.field.put(&g.w, value)
		}
	}
	for _, o := range f.operands {
		switch o := o.(type) {
		case *slot:
			g.slot(f, o)
		case *immediate:
			o.field.put(&g.w, g.Uint32()&pick[uint32](g, 0xffff, 0xff9f, 0xe0ff, 0x7ff, 0x37f, 0x8f, 0x3f, 0xc3, 15))
		case *scalarOffset:
			g.slot(f, &o.register)
			o.immediate.put(&g.w, g.Uint32()&pick[uint32](g, 0, 0x7f, 0xfffff, 0x1fffff))
			o.hasImmediate.put(&g.w, g.Uint32())
			o.hasRegister.put(&g.w, g.Uint32())
		case *imageAddress:
			o.first.put(&g.w, g.Uint32())
			o.rest.put(&g.w, g.Uint32()>>(8*g.IntN(5)))
			g.needsNext = o.nsa != nil && g.chance(50)
			o.nsa.put(&g.w, bit(g.needsNext))
		case *exportSources:
			o.registers.put(&g.w, g.Uint32())
			o.enabled.put(&g.w, g.Uint32())
		}
	}
}

func (g *generator) slot(f *form, s *slot) {
	for _, flag := range []field{s.neg, s.abs, s.sext, s.hi, s.acc} {
		flag.put(&g.w, bit(g.chance(25)))
	}
	s.on.put(&g.w, g.Uint32())
	aligned := ^uint32(0)
	if s.dwords > 1 || s.rule != nil {
		aligned = ^uint32(pick(g, 0, 1, 1, 3, 3, 3, 3, 3))
	}
	vector := g.Uint32N(256) & aligned
	isVector := s.class&classVector != 0 && (s.class&^classVector == 0 || g.chance(65))
	switch {
	case s.coding == vectorNumber && (isVector || s.scalar == nil):
		s.field.put(&g.w, vector>>s.shift)
	case isVector:
		s.field.put(&g.w, codeFirstVGPR+vector)
	default:
		code := pick(g, g.Uint32N(102)&aligned, g.Uint32N(102)&aligned, (100+g.Uint32N(28))&aligned)
		if s.class&classInline != 0 && g.chance(60) || g.chance(2) {
			code = pick(g, codeZero+g.Uint32N(81), codeFirstFloat+g.Uint32N(9), codeLiteral, pick[uint32](g, 235, 236, 237, 238, 239, 251, 252, 253, 254))
		}
		if code == codeLiteral && s.class&classLiteral == 0 {
			code = codeZero // llvm-mc can crash on such a literal
		}
		if code > codeLastInt && (s.class == classM0|classInline || f.isDPP() && s.typ == B16) {
			code = codeZero // LLVM assembles these into other operands
		}
		if f.ext == VOPD3 && code >= codeZero {
			s.neg.put(&g.w, 0) // beside some first halves, LLVM folds the sign into a literal of VOPD
		}
		if s.isOptional() && g.chance(40) || s.class == classNull {
			code = offCode(g.arch.Target)
		}
		g.needsNext = g.needsNext || code == codeLiteral || s.coding == alwaysLiteral
		if s.literal64 && (s.coding == alwaysLiteral || code == codeLiteral && g.chance(50)) {
			code, g.needsHigh = codeLiteral64, true
		}
		s.scalar.put(&g.w, 1)
		s.field.put(&g.w, code>>s.shift|128*bit(s.coding == compareCode && g.chance(80)))
	}
}

// formsOf lists every form of every opcode that an architecture can run.
func formsOf(arch Arch) []*form {
	var forms []*form
	for _, op := range Opcodes(arch.Target) {
		if op.Enc != VOPD || !arch.Wave64 {
			forms = append(forms, op.allForms()...)
		}
	}
	return forms
}

var (
	suffix    = regexp.MustCompile(`^(\w+?)(_e32|_e64_dpp|_e64|_dpp|_sdwa)? `)
	item      = regexp.MustCompile(`(, |^\w+ )[^, ]+`)
	defaulted = regexp.MustCompile(` (dst_sel|dst_unused|src._sel|row_mask|bank_mask|op_sel|wait_exp|wait_vdst):\S+`)
)

// mutate rewrites an instruction as a person might: without its suffix, with defaults left out, or with another constant.
func (g *generator) mutate(f *form, text string) string {
	if strings.Contains(text, "sext(") { // without a suffix, LLVM silently drops it from a constant
		return text
	}
	if g.chance(60) {
		text = suffix.ReplaceAllString(text, "$1 ")
	}
	text = defaulted.ReplaceAllStringFunc(text, func(modifier string) string { return pick(g, modifier, "") })
	items := item.FindAllStringSubmatchIndex(text, -1)
	i := g.IntN(len(f.operands) + 1)
	if f.enc == VOPD || f.ext != Plain || len(items) != len(f.operands) || i == len(items) || strings.Contains(text, "lit") {
		return text
	}
	s, isSlot := f.operands[i].(*slot)
	if !isSlot || s.class&(classInline|classLiteral) == 0 || s.class == classM0|classInline || f.enc == SOPK {
		return text
	}
	constant := pick(g,
		fmt.Sprint(g.IntN(90)-20), fmt.Sprint(g.IntN(1<<17)-1<<16), fmt.Sprintf("%#x", g.literal()),
		pick(g, inlineFloats[:]...).text, fmt.Sprintf("%.3f", g.NormFloat64()*100),
		pick(g, "0.0", "-0.0", "1+2*3", "65504.0", "1e39", "0.15915494309189532"),
		pick(g, "vcc", "vcc_lo", "exec", "exec_hi", "m0", "null", "shared_base", "s[2:3]", "s5", "[s4,s5]", "ttmp[4:5]"))
	if (s.dwords > 2 || s.class&classSpecial == 0) && constant == "shared_base" || s.typ == PkF32 && constant == "1e39" { // which LLVM assembles, and then calls invalid
		constant = "0"
	}
	if s.typ != PkF16 && s.typ != SplatF16 && s.typ != PkBF16 && g.chance(10) { // LLVM lets these overflow and underflow
		constant = fmt.Sprintf("%.2e", math.Ldexp(g.NormFloat64(), g.IntN(60)-30))
	}
	if (s.typ == F64 || s.typ == B64) && g.chance(20) {
		constant = fmt.Sprintf("%#x", pick(g, inlineFloats[:]...).f64)
	}
	if (s.typ == F16 || s.typ == F32 || s.typ == F64) && (s.abs != nil || f.size == 4) {
		constant = fmt.Sprintf(pick(g, "%s", "%s", "%s", "neg(%s)", "abs(%s)", "-|%s|"), constant)
	}
	return text[:items[i][3]] + constant + text[items[i][1]:]
}

var (
	singleOperand = regexp.MustCompile(`\b([vs]\d+(\.[lh])?|ttmp\d+|vcc_lo|0x[0-9a-f]{4,8})([,| ]|$)`)
	pairOperand   = regexp.MustCompile(`\b([vs]|ttmp)\[\d+:\d+\]`)
)

// collide swaps operands for a few that are often equal or special, which random ones seldom are.
func (g *generator) collide(text string) string {
	if strings.Contains(text, "lit") || strings.Contains(text, "f8f6f4") || strings.Contains(text, "barrier") { // where LLVM fails to check
		return text
	}
	text = singleOperand.ReplaceAllStringFunc(text, func(old string) string {
		if g.chance(55) {
			return old
		}
		return pick(g, "s1", "s1", "s2", "vcc_lo", "vcc_hi", "m0", "exec_lo", "exec_hi", "null", "ttmp15", "-1", "0.5", "0xfe0b", "0xfe0b", "0xaf123456") +
			strings.TrimLeft(old, "abcdefhlmopstvx_.0123456789")
	})
	return pairOperand.ReplaceAllStringFunc(text, func(old string) string {
		if g.chance(70) {
			return old
		}
		return pick(g, "s[2:3]", "s[2:3]", "vcc", "exec", "null", "ttmp[14:15]", "-1", "0.5", "0xaf123456")
	})
}
