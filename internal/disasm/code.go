package disasm

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/codeobj"
	"github.com/wavesim/wavesim/internal/codeobj/link"
	"github.com/wavesim/wavesim/internal/isa"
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
	in, _ := p.decoder.Decode(isa.Arch{Target: target, Wave64: p.wave64}, code)
	return in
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

// findTargets labels the addresses that code branches to or computes.
func (p *printer) findTargets(s *codeobj.Section) {
	target, err := p.object.Processor.Target()
	if err != nil {
		return
	}
	var sum pcSum
	for address := s.Address; address+4 <= s.End(); {
		p.enter(address, s)
		in := p.decode(s.Data[address-s.Address:], target)
		if in == nil {
			address += 4
			continue
		}
		if to := address + uint64(in.BranchOffset()); in.Op.IsBranch() && to >= s.Address && to < s.End() {
			p.localName(to)
		}
		if in.Enc <= isa.SOP2 && sum.follow(in, address) {
			p.nameSum(sum)
		}
		address += uint64(in.Size)
	}
}

// A pcSum follows the three instructions with which compilers compute an
// address: s_getpc_b64, then s_add_u32 and s_addc_u32 with literals.
type pcSum struct {
	pc        uint64
	register  uint16
	low, high uint64 // the addresses of the additions
	offset    uint64
}

// follow reports whether in completes the sum.
func (s *pcSum) follow(in *isa.Inst, address uint64) bool {
	const reach = 64 // the scheduler may put a few instructions between the three
	adds := func(name string, register uint16) bool {
		return in.Op.Name == name && s.pc != 0 && address-s.pc < reach &&
			in.Src[0].Kind == isa.SGPR && in.Src[0].Reg == register && in.Src[1].Kind == isa.Literal
	}
	switch {
	case in.Op.Name == "s_getpc_b64":
		*s = pcSum{pc: address + 4, register: in.Dst.Reg}
	case s.low == 0 && adds("s_add_u32", s.register):
		s.low, s.offset = address, in.Src[1].Bits
	case s.low != 0 && s.high == 0 && adds("s_addc_u32", s.register+1):
		s.high, s.offset = address, s.offset|in.Src[1].Bits<<32
		return true
	}
	return false
}

func (p *printer) nameSum(s pcSum) {
	target := s.pc + s.offset
	var name, specifier string
	if section := p.object.SectionAt(target); section != nil && section.Name == link.GOT {
		name, specifier = p.relocationTarget(p.relocations[target]), "gotpcrel32"
	} else {
		name, specifier = p.nameOf(target), "rel32"
	}
	if name != "" {
		// A specifier counts from the literal, which follows the instruction's first dword.
		p.literals[s.low] = fmt.Sprintf("%s@%s@lo+%d", name, specifier, s.low+4-s.pc)
		p.literals[s.high] = fmt.Sprintf("%s@%s@hi+%d", name, specifier, s.high+4-s.pc)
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
	for address+4 <= end && (address-s.Address)%4 == 0 {
		code := s.Data[address-s.Address : end-s.Address]
		in, size := p.decode(code, target), 4
		if [4]byte(code) == [4]byte{} {
			in = nil // the linker's padding, although it decodes
		} else if in != nil {
			size = in.Size
		}
		p.noteSource(address)
		if count := repeats(code); count >= shortestPadding && size == 4 && (in == nil || isPadding(in)) {
			p.printf("\t.fill %d, 4, %#08x%s\n", count, binary.LittleEndian.Uint32(code), comment(in))
			size = 4 * count
		} else if in == nil || !p.instruction(in, code[:size], address) {
			p.words(code[:size], comment(in))
		}
		address += uint64(size)
	}
	p.data(s, address, end)
}

const shortestPadding = 8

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

// instruction prints in, unless its text would assemble to other bytes.
func (p *printer) instruction(in *isa.Inst, code []byte, address uint64) bool {
	p.text = in.AppendText(append(p.text[:0], '\t'))
	if !p.isFaithful(in, code) {
		return false
	}
	last := ""
	if in.Op.IsBranch() {
		last = cmp.Or(p.at[address+uint64(in.BranchOffset())], &label{}).local
	} else if in.Enc == isa.SOP2 {
		last = p.literals[address]
	}
	if last != "" {
		p.text = append(p.text[:bytes.LastIndexByte(p.text, ' ')+1], last...)
	}
	p.Write(append(p.text, '\n'))
	return true
}

func (p *printer) isFaithful(in *isa.Inst, code []byte) bool {
	var err error
	if p.encoded, err = isa.Encode(p.encoded[:0], in); err != nil || !bytes.Equal(p.encoded, code) {
		return false
	}
	if in.Enc == isa.VOP3 && in.Dst.Hi && in.Op.Name == "v_fmac_f16" {
		return false // llvm-mc rejects the op_sel that it prints for this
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
