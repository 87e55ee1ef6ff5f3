package isa

import (
	"encoding/binary"
	"errors"
)

var (
	errTruncated = errors.New("the code ends in the middle of an instruction")
	errNoSuch    = errors.New("no instruction has this encoding")
)

// A reader holds the bits of the instruction that is being decoded.
type reader struct {
	words
	// next is what follows the form's own dwords: a literal, or image addresses.
	next     uint64
	usedNext int // its bytes that belong to the instruction
	lenient  bool
}

// Decode decodes the instruction at the start of code.
func Decode(arch Arch, code []byte) (Inst, error) {
	var d Decoder
	in, err := d.Decode(arch, code)
	if err != nil {
		return Inst{}, err
	}
	return *in, nil
}

// A Decoder decodes without allocating, for callers that keep no instruction.
type Decoder struct {
	// Lenient follows the hardware where that differs from LLVM's disassembler. It
	// accepts stray bits in the fields that an instruction does not use,
	// the DPP controls of other targets, and scalar sources of interpolation. It
	// takes no operand or modifier that the instruction cannot have, which LLVM
	// prints but does not assemble.
	Lenient bool

	reader
	inst Inst
}

// Decode is like the function, but its result lasts only until the next call.
func (d *Decoder) Decode(arch Arch, code []byte) (*Inst, error) {
	if len(code) < 4 {
		return nil, errTruncated
	}
	d.reader = reader{lenient: d.Lenient}
	for i := range min(len(code), maxSize) / 4 {
		d.words[i] = binary.LittleEndian.Uint32(code[4*i:])
	}
	for _, layout := range tableOf(arch.Target).byTop[d.words[0]>>(32-topBits)] {
		if !d.matches(&layout.value, &layout.mask) || !d.decodeAs(layout, arch, len(code)) {
			continue
		}
		d.inst.Size += d.usedNext
		if d.inst.Size > len(code) {
			return nil, errTruncated
		}
		return &d.inst, nil
	}
	return nil, errNoSuch
}

func (d *Decoder) decodeAs(layout *format, arch Arch, available int) bool {
	if layout.enc == VOPD {
		return (d.Lenient || arch.Lanes() == 32) && d.decodePair(arch, layout, &d.inst)
	}
	op := layout.opcodes[layout.op.get(&d.words)]
	if op == nil {
		return false
	}
	ext := Plain
	switch layout.enc {
	case VOP1, VOP2, VOPC:
		ext = extensionOf(d.words[0] & 511)
	case VOP3, VOP3P:
		if arch.Target.Has(VOP3DPP) {
			ext = extensionOf(d.words[1] & 511)
		}
	}
	// An instruction without sources may have anything in src0, an extension's code too.
	plain := func() bool { return ext != Plain && d.decodeForm(op.form(layout.enc, Plain), arch) }
	return available < layout.size+4 && plain() || d.decodeForm(op.form(layout.enc, ext), arch) || plain()
}

func (d *Decoder) decodeForm(f *form, arch Arch) bool {
	d.usedNext = 0
	return f != nil && d.matches(&f.fixed, &f.strict[bit(d.Lenient)]) && f.decode(&d.reader, arch, &d.inst)
}

func (f *form) decode(r *reader, arch Arch, in *Inst) bool {
	f.reset(in, arch)
	r.next = uint64(r.words[f.size/4%len(r.words)]) | uint64(r.words[(f.size/4+1)%len(r.words)])<<32
	// An operand's size may depend on modifiers, and on the operands after it.
	for _, m := range f.modifiers {
		if !m.decode(r, in) {
			return false
		}
	}
	for i := len(f.operands) - 1; i >= 0; i-- {
		if !f.operands[i].decode(r, in) {
			return false
		}
	}
	f.complete(in)
	if !r.lenient && f.halves && f.enc == VOP3 {
		f.dropHalves(r, in)
	}
	if f.halves && !f.halvesOnly && arch.Target.Has(WholeRegisterNames) {
		in.wholeRegisters = f.enc >= VOP3 || in.OpSel == 0
	}
	return true
}

// dropHalves does as LLVM does where op_sel has a bit set for an operand that the
// instruction lacks: it reads the form from before true16, which has op_sel only
// with three sources.
func (f *form) dropHalves(r *reader, in *Inst) {
	opSel := tableOf(in.Arch.Target).formats["VOP3"].fields["op_sel"]
	hadOpSel := in.Src[2].Kind != None && in.Src[2].Type != Mask
	if hadOpSel || opSel.get(&r.words)&opSel.get(&f.spare) == 0 {
		return
	}
	in.OpSel, in.wholeRegisters = 0, true
	for o := range in.Operands() {
		o.Hi = false
	}
}

func (r *reader) takeNext() uint32 {
	r.usedNext = max(r.usedNext, 4)
	return uint32(r.next)
}

func (r *reader) takeLiteral64() uint64 {
	r.usedNext = 8
	return r.next
}
