package disasm

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
)

// A coder holds what printing instructions reuses from one to the next.
type coder struct {
	decoder       isa.Decoder
	wave64        bool
	text, encoded []byte
	source        codeobj.Location
	// faithful remembers whether the texts of instructions assemble to their bytes.
	faithful map[string]bool
}

// decode returns nil for code that is no instruction, or of a processor without a table.
func (p *printer) decode(code []byte, target isa.Target) *isa.Inst {
	arch := isa.Arch{Target: target, Wave64: p.wave64}
	p.decoder.Lenient = false
	if in, err := p.decoder.Decode(arch, code); err == nil {
		return in
	}
	// The rest of a long instruction that only LLVM refuses would read as other instructions.
	const long = 12
	p.decoder.Lenient = true
	if in, err := p.decoder.Decode(arch, code); err == nil && in.Size >= long {
		return in
	}
	return nil
}

// enter switches to the wave size of the kernel at an address, as the assembler does.
func (p *printer) enter(address uint64, section *codeobj.Section) {
	k := p.kernels[address]
	if k == nil && address == section.Address && len(p.object.Kernels) > 0 {
		k = p.object.Kernels[0]
	}
	if k != nil {
		p.wave64 = k.Descriptor.WaveSize() == 64
	}
}

// findTargets labels the addresses that code branches to, and returns the instructions that read the program counter.
func (p *printer) findTargets(s *codeobj.Section, target isa.Target) (origins []origin) {
	lead := s.Address
	for address := s.Address; address+4 <= s.End(); {
		p.enter(address, s)
		in := p.decode(s.Data[address-s.Address:], target)
		if in == nil {
			address += 4
			lead = address
			continue
		}
		if to := address + uint64(in.BranchOffset()); in.Op.IsBranch() && to >= s.Address && to < s.End() {
			p.localName(to)
		}
		if readsPC(in) {
			origins, p.anchors[address] = append(origins, origin{address, lead}), false
			p.labelAt(address) // so that no instruction of the listing runs over it
		}
		address += uint64(in.Size)
		if in.Enc > isa.SOPC || readsPC(in) || in.Op.IsBranch() || isIndirectJump(in) {
			lead = address
		}
	}
	return origins
}

func readsPC(in *isa.Inst) bool {
	return in.Op.Original == "s_getpc_b64" || in.Op.Original == "s_call_b64"
}

// findCodeLabels names the addresses that code branches to or computes.
func (p *printer) findCodeLabels() {
	target, err := p.object.Processor.Target()
	if err != nil {
		return
	}
	var origins []origin
	p.traceBudget = 1 << 24
	for _, s := range p.object.Code() {
		origins = append(origins, p.findTargets(&s, target)...)
		p.traceBudget += 8 * len(s.Data)
	}
	for _, o := range origins {
		p.enter(o.address, p.object.SectionAt(o.address))
		p.trace(o, target)
	}
}

// code prints the instructions between two addresses.
func (p *printer) code(s *codeobj.Section, address, end uint64) {
	target, err := p.object.Processor.Target()
	if err != nil {
		p.printf("\t; wavesim has no instruction table for %s\n", p.object.Processor.Name)
		p.data(s, address, end)
		return
	}
	p.enter(address, s)
	if p.preloadHeaders[address] != nil {
		p.markFixed(address, "with preloaded arguments, waves start here, so the code before must keep its size")
	}
	for address+4 <= end && (address-s.Address)%4 == 0 {
		code := s.Data[address-s.Address : end-s.Address]
		in, size := p.decode(code, target), 4
		if [4]byte(code) == [4]byte{} {
			in = nil // the linker's padding, although it decodes
		} else if in != nil {
			size = in.Size
		}
		p.noteSource(address)
		count, pads := repeats(code), size == 4 && (in == nil || isPadding(in))
		switch header := p.preloadHeaders[address+4*uint64(count)]; {
		case pads && header != nil && address >= header.Entry:
			size = 4 * count
			p.padHeader(header, binary.LittleEndian.Uint32(code))
		case pads && count >= shortestPadding:
			size = 4 * count
			p.printf("\t.fill %d, 4, %#08x%s\n", count, binary.LittleEndian.Uint32(code), comment(in))
		case in == nil:
			p.printMark(address)
			p.words(code[:size], "")
		default:
			p.instruction(in, code[:size], address)
		}
		address += uint64(size)
	}
	if address < end {
		p.printAnchor(address)
		p.data(s, address, end)
	}
}

const shortestPadding = 8

// padHeader ends the code that a kernel with preloaded arguments skips, however much of it an edit leaves.
func (p *printer) padHeader(k *codeobj.Kernel, padding uint32) {
	size := k.Start() - k.Entry
	p.printf("\t.fill (%d-(.-%s))/4, 4, %#08x ; with preloaded arguments, waves start %[1]d bytes in\n", size, p.localName(k.Entry), padding)
	delete(p.preloadHeaders, k.Start())
}

func isPadding(in *isa.Inst) bool { return in.Op.Name == "s_nop" || in.Op.Name == "s_code_end" }

// repeats counts how often the first dword comes in a row.
func repeats(code []byte) int {
	n := 4
	for n+4 <= len(code) && [4]byte(code[n:]) == [4]byte(code) {
		n += 4
	}
	return n / 4
}

func comment(in *isa.Inst) string {
	if in == nil {
		return ""
	}
	return " ; " + in.String()
}

// noteSource prints a comment where the source line changes.
func (p *printer) noteSource(address uint64) {
	if line := p.object.Line(address); line.Line != 0 && line != p.source {
		p.source, p.text = line, append(p.text[:0], "; "...)
		for _, c := range []byte(line.File) {
			p.text = append(p.text, max(c, ' ')) // a line break would end the comment
		}
		p.Write(append(strconv.AppendInt(append(p.text, ':'), int64(line.Line), 10), '\n'))
	}
}

// instruction prints in as text or, if that would assemble to other bytes, as words.
func (p *printer) instruction(in *isa.Inst, code []byte, address uint64) {
	p.text = in.AppendText(append(p.text[:0], '\t'))
	faithful := p.isFaithful(in, code)
	if in.Enc <= isa.SOPP {
		p.useLabels(in, address, faithful)
	}
	p.printMark(address)
	if in.Enc <= isa.SOPK {
		p.printAnchor(address)
	}
	if faithful {
		p.Write(append(p.text, '\n'))
	} else {
		p.words(code, comment(in))
	}
}

// useLabels rewrites the operand of a scalar instruction that is a distance, or marks it as fixed.
func (p *printer) useLabels(in *isa.Inst, address uint64, faithful bool) {
	expression, fromEnd := p.literals[address], 0
	switch _, traced := p.anchors[address]; {
	case in.Op.IsBranch():
		to := address + uint64(in.BranchOffset())
		if at := p.at[to]; at != nil && p.object.SectionAt(to) == p.object.SectionAt(address) {
			expression = at.local
		}
		if expression == "" {
			p.markFixed(address, "this branches out of its section, or lies within another instruction")
			return
		}
	case readsPC(in) && !traced:
		p.markFixed(address, "this lies within another instruction, so its uses were not followed")
		return
	case expression == "":
		return
	case in.Src[0].Kind == isa.Literal && in.Src[1].Kind != isa.None:
		fromEnd = 1
	}
	delete(p.literals, address)
	if !faithful || fromEnd == 1 && in.Src[1].Kind == isa.Literal {
		p.markFixed(address, "no text with a label gives this instruction's bits; it stands for "+expression)
		return
	}
	words := strings.Split(string(p.text), " ")
	words[len(words)-1-fromEnd] = expression + strings.Repeat(",", fromEnd)
	p.text = append(p.text[:0], strings.Join(words, " ")...)
}

func (p *printer) isFaithful(in *isa.Inst, code []byte) bool {
	var err error
	if p.encoded, err = isa.Encode(p.encoded[:0], in); err != nil || !bytes.Equal(p.encoded, code) {
		return false
	}
	if p.decoder.Lenient || in.NeedsTrue16() || in.CascadesAndReturns() {
		return false
	}
	if in.Enc == isa.VOP3 && in.Dst.Hi && in.Op.Name == "v_fmac_f16" {
		return false // llvm-mc rejects the op_sel that it prints for this
	}
	if in.Imm >= 32 && strings.HasPrefix(in.Op.Name, "s_atc_probe") && in.Arch.Target.Has(isa.SplitCounters) {
		return false // on gfx12, llvm-mc encodes five of the seven bits that it decodes
	}
	if !mayPrintLossily(in) {
		return true
	}
	faithful, known := p.faithful[string(code)]
	if !known {
		again, err := isa.Parse(in.Arch, string(p.text), nil)
		if err == nil {
			p.encoded, err = isa.Encode(p.encoded[:0], &again)
		}
		if faithful = err == nil && bytes.Equal(p.encoded, code); p.faithful == nil {
			p.faithful = map[string]bool{}
		}
		p.faithful[string(code)] = faithful
	}
	return faithful
}

// mayPrintLossily reports whether LLVM's text could leave out some of the instruction's bits.
func mayPrintLossily(in *isa.Inst) bool {
	if in.Op.Enc == isa.VOP1 && in.Dst.Kind == isa.None {
		return true // without operands, every form is printed alike
	}
	for half := in; half != nil; half = half.Y {
		for _, o := range half.Src {
			if o.IsConstant() && o.Type != isa.B32 && o.Type != isa.F32 || o.Kind == isa.Literal && (o.Neg || o.Abs || in.Enc == isa.VOP3P) {
				return true
			}
		}
	}
	return in.Imm != 0 && !in.Op.IsBranch() || in.Graphics != nil || strings.HasPrefix(in.Op.Name, "ds_swizzle")
}
