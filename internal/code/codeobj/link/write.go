package link

import (
	"debug/elf"
	"slices"
)

// OSABI is the EI_OSABI of code objects for the HSA runtime.
const OSABI = 64

func (l *linker) write() []byte {
	programHeaders := l.programHeaders()
	file := encode(make([]byte, fileHeaderSize), programHeaders)
	for _, o := range l.outputs {
		if o.Type == elf.SHT_NOBITS && o.segment == writable {
			continue
		}
		file = append(file, make([]byte, o.Offset+o.Size-uint64(len(file)))...)
		contents := file[o.Offset:]
		for _, s := range o.inputs {
			copy(contents[s.Address-o.Addr:], s.Data)
		}
	}
	file, sectionHeaders := l.appendSectionNames(l.appendSymbols(file))
	file = append(file, make([]byte, -len(file)&7)...)
	header := elf.Header64{
		Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_AMDGPU), Version: uint32(elf.EV_CURRENT), Flags: l.Flags,
		Ehsize: fileHeaderSize, Phoff: fileHeaderSize, Phentsize: programHeaderSize, Phnum: uint16(len(programHeaders)),
		Shoff: uint64(len(file)), Shentsize: sectionHeaderSize, Shnum: uint16(len(sectionHeaders)), Shstrndx: uint16(len(l.outputs)),
	}
	copy(header.Ident[:], append([]byte(elf.ELFMAG), byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT), OSABI, l.ABIVersion))
	copy(file, encode(nil, header))
	return encode(file, sectionHeaders)
}

// appendSection adds a section that is not loaded to the end of the file.
func (l *linker) appendSection(file []byte, header elf.SectionHeader, data []byte) []byte {
	header.Offset, header.Size = alignUp(uint64(len(file)), header.Addralign), uint64(len(data))
	l.outputs = append(l.outputs, &output{SectionHeader: header})
	return slices.Concat(file, make([]byte, header.Offset-uint64(len(file))), data)
}

func (l *linker) appendSymbols(file []byte) []byte {
	var locals, globals []*Symbol
	for _, s := range l.Symbols {
		if s.isDynamic() {
			globals = append(globals, s)
		} else if local := *s; s.Section != nil {
			local.Binding, locals = elf.STB_LOCAL, append(locals, &local)
		}
	}
	table, names := symbolTable(append(locals, globals...))
	file = l.appendSection(file, elf.SectionHeader{
		Name: ".symtab", Type: elf.SHT_SYMTAB, Addralign: 8, Entsize: symbolSize, Link: uint32(len(l.outputs) + 2), Info: uint32(len(locals) + 1),
	}, table)
	return l.appendSection(file, elf.SectionHeader{Name: ".strtab", Type: elf.SHT_STRTAB, Addralign: 1}, names)
}

func (l *linker) appendSectionNames(file []byte) ([]byte, []elf.Section64) {
	const ownName = ".shstrtab"
	names := []byte{0}
	for _, o := range l.outputs {
		names = append(append(names, o.Name...), 0)
	}
	file = l.appendSection(file, elf.SectionHeader{Name: ownName, Type: elf.SHT_STRTAB, Addralign: 1}, append(names, ownName+"\x00"...))

	symbols, strings := l.dynsym.output, l.dynstr.output.index
	symbols.Link, symbols.Info, symbols.Entsize = strings, 1, symbolSize
	l.dynamic.output.Link, l.dynamic.output.Entsize = strings, 16
	l.rela.output.Link, l.rela.output.Entsize = symbols.index, relocationSize
	l.hash.output.Link, l.hash.output.Entsize = symbols.index, 4
	l.gnuHash.output.Link = symbols.index

	headers, name := []elf.Section64{{}}, uint32(1)
	for _, o := range l.outputs {
		headers = append(headers, elf.Section64{
			Name: name, Type: uint32(o.Type), Flags: uint64(o.Flags), Addr: o.Addr, Off: o.Offset, Size: o.Size,
			Link: o.Link, Info: o.Info, Addralign: o.Addralign, Entsize: o.Entsize,
		})
		name += uint32(len(o.Name) + 1)
	}
	return file, headers
}
