package disasm

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/internal/code/codeobj"
)

const bytesPerLine = 16

// data prints the bytes between two addresses.
func (p *printer) data(s *codeobj.Section, address, end uint64) {
	if s.Data == nil {
		p.printf("\t.zero %d\n", end-address)
		return
	}
	relocations := p.object.Relocations
	first, _ := slices.BinarySearchFunc(relocations, address, func(r codeobj.Relocation, a uint64) int { return int(r.Address) - int(a) })
	for _, r := range relocations[first:] {
		if r.Address+8 > end {
			break
		}
		if name := p.relocationTarget(r); name != "" && r.Address >= address && r.Type.Size() == 8 {
			p.bytes(s.Data[address-s.Address : r.Address-s.Address])
			p.printf("\t.quad %s\n", name)
			address = r.Address + 8
		}
	}
	p.bytes(s.Data[address-s.Address : end-s.Address])
}

func (p *printer) relocationTarget(r codeobj.Relocation) string {
	switch {
	case r.Symbol == "":
		return p.nameOf(r.Target)
	case r.Addend == 0:
		return quoted(r.Symbol)
	}
	return fmt.Sprintf("%s%+d", quoted(r.Symbol), r.Addend)
}

func (p *printer) bytes(data []byte) {
	for len(data) > 0 {
		size := min(len(data)&^3, bytesPerLine)
		switch zeros := len(data) - len(bytes.TrimLeft(data, "\x00")); {
		case zeros == len(data):
			size = zeros
			p.printf("\t.zero %d\n", size)
		case zeros >= bytesPerLine:
			size = zeros &^ 3
			p.printf("\t.zero %d\n", size)
		case size == 0:
			size = 1
			p.printf("\t.byte %#02x\n", data[0])
		default:
			p.words(data[:size], "")
		}
		data = data[size:]
	}
}

func (p *printer) words(data []byte, comment string) {
	text, separator := p.text[:0], "\t.long 0x"
	for word := range slices.Chunk(data, 4) {
		text, separator = hex.AppendEncode(append(text, separator...), []byte{word[3], word[2], word[1], word[0]}), ", 0x"
	}
	p.text = append(append(text, comment...), '\n')
	p.Write(p.text)
}

// descriptor prints an .amdhsa_kernel block or, where none could give the same bytes, the bytes.
func (p *printer) descriptor(k *codeobj.Kernel) {
	settings, exact := k.Descriptor.Settings()
	isKernel := func(s codeobj.Symbol) bool { return s.Name+codeobj.DescriptorSuffix == k.Symbol }
	at := p.at[k.DescriptorAddress]
	prefix := ""
	if exact = exact && len(at.symbols) == 1 && slices.ContainsFunc(p.at[k.Entry].symbols, isKernel); !exact {
		p.printLabels(p.object.SectionAt(k.DescriptorAddress), k.DescriptorAddress)
		p.WriteString("\t; No directives give exactly this descriptor. The nearest are:\n")
		prefix = "; "
	} else if at.local != "" {
		p.printf("%s:\n", at.local)
	}
	p.printf("\t%s.amdhsa_kernel %s\n", prefix, quoted(k.Name))
	for _, s := range settings {
		if s.Directive == "" {
			p.printf("\t\t; %s %d\n", s.Field, s.Value)
		} else {
			p.printf("\t%s\t%s%s %d\n", prefix, codeobj.DirectivePrefix, s.Directive, s.Value)
		}
	}
	p.printf("\t%s.end_amdhsa_kernel\n", prefix)
	if !exact {
		entry := codeobj.EntryOffset.ByteOffset()
		p.bytes(k.Descriptor.Bytes[:entry])
		p.printf("\t.quad %s@rel64+%d\n", p.nameOf(k.Entry), entry)
		p.bytes(k.Descriptor.Bytes[entry+8:])
	}
}
