package isa

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
)

// A form is one way to encode an opcode, such as its _e64 or _sdwa variant.
type form struct {
	op       *Opcode
	enc      Encoding
	ext      Extension
	mnemonic string // as printed
	size     int    // without literal or image addresses
	// fixed holds the bits that no operand or modifier decides, and the
	// modifiers' defaults. A decoded word must agree with it in the bits of
	// strict[0], or of strict[1] for a lenient Decoder.
	fixed     words
	strict    [2]words
	spare     words // the bits that are neither the opcode nor part of an operand or modifier
	operands  []operand
	modifiers []*modifier
	traits
	halves   bool  // some operand is a true16 register
	omitting bool  // some operand may be left out of the text
	opSelHi  uint8 // of a packed instruction that does not let it be chosen
	// A dual instruction's form is its second half's. first is nil if it cannot be the first.
	first     *form
	firstOnly bool
}

// traits are what the table says of an instruction besides its operands.
type traits struct {
	returns     uint8   // the dwords that an atomic returns in its data registers
	reads       Operand // a scalar register that is read without being named
	toLDS       bool
	accumulates bool // a VOPD half that reads its destination
	oneScalar   bool // may read one scalar value, where the target allows two
	halvesOnly  bool // its registers are always written with .l or .h
	wholeOpSel  bool // it has op_sel even where registers are written whole
	freeM0      bool // m0 as the last source does not count as a scalar value
}

// An operand is one of the comma-separated items that follow a mnemonic.
type operand interface {
	decode(r *reader, in *Inst) bool
	encode(w *writer, in *Inst) error
	// print appends nothing for an operand that is left out.
	print(text []byte, in *Inst) []byte
	parse(p *parser, in *Inst) error
}

// formKinds describes the names that start a form in the table.
var formKinds = map[string]struct {
	suffix    string
	wide      bool
	ext       Extension
	extension string
	implied   string
}{
	"own":      {},
	"e32":      {suffix: "_e32"},
	"e64":      {suffix: "_e64", wide: true},
	"vopd3":    {wide: true, ext: VOPD3},
	"sdwa":     {"_sdwa", false, SDWA, "sdwa", ""},
	"dpp":      {"_dpp", false, DPP16, "dpp", dpp16Modifiers},
	"dpp8":     {"_dpp", false, DPP8, "dpp8", dpp8Modifiers},
	"e64_dpp":  {"_e64_dpp", true, DPP16, "dpp", dpp16Modifiers},
	"e64_dpp8": {"_e64_dpp", true, DPP8, "dpp8", dpp8Modifiers},
}

const (
	dpp16Modifiers = " dpp_ctrl row_mask bank_mask bound_ctrl fi"
	dpp8Modifiers  = " dpp8 dpp8_fi"
)

func buildForms(op *Opcode) []*form {
	sections := strings.Split(op.line, "|")
	var forms []*form
	for _, section := range sections[1:] {
		name, words, _ := strings.Cut(strings.TrimSpace(section), " ")
		kind := formKinds[name]
		layout, code := op.format, op.Code
		if wide, wideCode := op.wideFormat(); kind.wide && wide != nil {
			layout, code = wide, wideCode
		}
		if kind.extension != "" {
			layout = layout.extended(kind.ext, op.table.formats[kind.extension])
		}
		b := formBuilder{layout: layout, words: map[string]string{}}
		for word := range strings.FieldsSeq(words + kind.implied) {
			key, value, _ := strings.Cut(word, "=")
			b.words[key] = value
		}
		b.form = &form{op: op, enc: layout.enc, ext: kind.ext, mnemonic: op.Name + kind.suffix}
		forms = append(forms, b.build(code, strings.Fields(sections[0])))
		if layout.enc == VOPD {
			b.addFirstHalf(strings.Fields(sections[0]))
		}
	}
	return forms
}

type formBuilder struct {
	*form
	layout  *format
	words   map[string]string // of the form's section of the table
	covered words             // the bits that operands and modifiers decide
	printed words             // the bits of modifiers that can be printed but not written
}

func (b *formBuilder) has(word string) bool {
	_, found := b.words[word]
	return found
}

// field returns a field of the layout, whose bits are then free to vary.
func (b *formBuilder) field(name string) field {
	f := b.layout.fields[name]
	f.cover(&b.covered)
	return f
}

func (b *formBuilder) build(code uint16, operands []string) *form {
	if b.has("bare") {
		b.mnemonic = b.op.Name
	}
	b.size, b.fixed = b.layout.size, b.layout.value
	b.layout.op.put(&b.fixed, uint32(code))
	for i, set := range b.mask("set") {
		b.fixed[i] |= set
	}
	for _, spec := range operands {
		if strings.Contains(spec, ":") {
			b.operands = append(b.operands, b.operand(strings.Split(spec, ":")))
		} else {
			b.trait(spec)
		}
	}
	for _, name := range b.layout.order {
		if b.has(name + "!") { // part of the instruction's name, in effect: it follows the offset
			b.modifiers = slices.Insert(b.modifiers, 1, b.modifier(name, true))
		} else if b.has(name) {
			b.modifiers = append(b.modifiers, b.modifier(name, false))
		} else if b.has(name + "?") {
			b.modifiers = append(b.modifiers, b.unwritable(name))
		}
	}
	if !b.has("op_sel_hi") && !b.has("op_sel_hi?") {
		b.opSelHi = uint8(b.layout.fields["op_sel_hi"].get(&b.fixed))
	}
	b.findStrictBits()
	return b.form
}

// mask returns the bits that a word such as set=0x10 gives.
func (b *formBuilder) mask(word string) (mask words) {
	n, _ := new(big.Int).SetString(cmp.Or(b.words[word], "0"), 0)
	for i := range n.BitLen() {
		mask[i/32] |= uint32(n.Bit(i)) << (i % 32)
	}
	return mask
}

func (b *formBuilder) findStrictBits() {
	var registers words
	for _, name := range []string{"dst", "src0", "src1", "src2", "addr", "data0", "data1"} {
		b.layout.fields[name].cover(&registers)
	}
	opcode := b.layout.mask
	b.layout.op.cover(&opcode)
	ignored, checked := b.mask("ignore"), b.mask("check")
	for i := range b.size / 4 {
		free := b.covered[i] | b.layout.ignore[i]&^checked[i] | ignored[i]
		b.spare[i] = ^(b.covered[i] | opcode[i])
		b.strict[0][i] = ^(free | b.printed[i])
		b.strict[1][i] = ^(free | b.layout.ignore[i] | b.layout.unused[i] | registers[i])
	}
}

func (b *formBuilder) trait(spec string) {
	switch name, value, _ := strings.Cut(spec, "="); name {
	case "returns":
		b.returns = uint8(tableNumber(value))
	case "reads":
		b.reads = namedRegisters[value].Operand
	case "accumulates":
		b.accumulates = true
	case "to_lds":
		b.toLDS = true
	case "one_scalar":
		b.oneScalar = true
	case "halves_only":
		b.halvesOnly = true
	case "whole_op_sel":
		b.wholeOpSel = true
	case "free_m0":
		b.freeM0 = true
	default:
		panic("isa: the table holds an unknown trait: " + spec)
	}
}

// operand builds an operand from its role, type, classes and size rule.
func (b *formBuilder) operand(spec []string) operand {
	switch role, kind := spec[0], spec[1]; {
	case len(spec) > 2:
		return b.slot(spec)
	case role == "soffset":
		return b.scalarOffset(kind == "scalar_offset")
	case role == "offset":
		return b.prefetchOffset(kind == "signed_offset")
	case role == "addr":
		return b.imageAddress(kind)
	case role == "export":
		return &exportSources{b.field("export"), b.field("export.on")}
	default:
		return b.immediate(role, kind)
	}
}

// complete fills in what follows from an instruction's operands and modifiers.
func (f *form) complete(in *Inst) {
	in.LDS = in.LDS || f.toLDS
	in.OpSelHi |= f.opSelHi
	if f.returns > 0 && in.GLC {
		in.Dst = in.Data[0]
		if f.enc == MIMG {
			in.Dst.Width = max(1, in.Dst.Width/f.returns)
		} else {
			in.Dst.Width = f.returns
		}
	}
	if f.halves {
		in.OpSel |= uint8(bit(in.Src[0].Hi) | bit(in.Src[1].Hi)<<1 | bit(in.Src[2].Hi)<<2 | bit(in.Dst.Hi)<<3)
	}
}

// reset makes in an instruction of this form without operands.
func (f *form) reset(in *Inst, arch Arch) {
	*in = Inst{}
	in.Op, in.Arch, in.Enc, in.Ext, in.Size = f.op, arch, f.enc, f.ext, f.size
	if f.ext == SDWA {
		in.DstSel = Dword // for the forms that have no dst_sel
	}
	if f.op.format.isGraphics() {
		in.Graphics = new(Graphics)
	}
}

func (f *format) isGraphics() bool {
	return f.enc >= VINTRP && f.enc <= LDSDIR || f.enc >= MIMG || f.name == "INTERP3"
}
