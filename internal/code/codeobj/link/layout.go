package link

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

const (
	pageSize          = 0x1000
	fileHeaderSize    = 64
	programHeaderSize = 56
	sectionHeaderSize = 64
	// MaxAlign is the largest alignment of a section.
	MaxAlign = 1 << 20
	// maxSections keeps section indices below the reserved ones.
	maxSections = 60000
)

// An output is a section of the linked file.
type output struct {
	elf.SectionHeader
	inputs  []*Section
	segment segmentKind
	index   uint32
}

// A segmentKind is a group of sections with the same permissions, in the order of the file.
type segmentKind uint8

const (
	readOnly segmentKind = iota
	executable
	relocatedReadOnly
	writable
	notLoaded
)

var segmentFlags = [notLoaded]elf.ProgFlag{elf.PF_R, elf.PF_R | elf.PF_X, elf.PF_R | elf.PF_W, elf.PF_R | elf.PF_W}

// outputName merges the sections that compilers make for single functions and variables.
func outputName(name string) string {
	for _, prefix := range []string{".text", ".rodata", ".data.rel.ro", ".data", ".bss"} {
		if strings.HasPrefix(name+".", prefix+".") {
			return prefix
		}
	}
	return name
}

func (o *output) kind() segmentKind {
	switch {
	case o.Flags&elf.SHF_ALLOC == 0:
		return notLoaded
	case o.Flags&elf.SHF_EXECINSTR != 0:
		return executable
	case o.Flags&elf.SHF_WRITE == 0:
		return readOnly
	case slices.Contains([]string{".data.rel.ro", ".dynamic", GOT, ".init_array", ".fini_array"}, o.Name):
		return relocatedReadOnly
	}
	return writable
}

// rank orders the sections of one segment.
func (o *output) rank() int {
	switch {
	case o.Type == elf.SHT_NOTE:
		return -1
	case o.Type == elf.SHT_DYNAMIC:
		return 1
	case o.Name == GOT:
		return 2
	case o.Type == elf.SHT_NOBITS:
		return 3
	}
	return 0
}

func (l *linker) gather(sections []*Section) error {
	byName := map[string]*output{}
	for _, s := range sections {
		if s.Align > MaxAlign || bits.OnesCount64(s.Align) > 1 {
			return fmt.Errorf("section %s has an alignment of %d, which is not a power of two up to %d", s.Name, s.Align, MaxAlign)
		}
		name := outputName(s.Name)
		if s.output = byName[name]; s.output == nil {
			s.output = &output{SectionHeader: elf.SectionHeader{Name: name, Type: s.Type, Addralign: 1}}
			byName[name], l.outputs = s.output, append(l.outputs, s.output)
		}
		o := s.output
		if o.Type == elf.SHT_NOBITS {
			o.Type = s.Type
		}
		o.Flags |= s.Flags & (elf.SHF_ALLOC | elf.SHF_WRITE | elf.SHF_EXECINSTR)
		o.Addralign, o.segment, o.inputs = max(o.Addralign, s.Align), o.kind(), append(o.inputs, s)
		s.Address = alignUp(o.Size, s.Align)
		if o.Size = s.Address + s.Size(); o.Size > MaxBytes {
			return errTooLarge
		}
	}
	l.outputs = slices.DeleteFunc(l.outputs, func(o *output) bool { return o.Size == 0 })
	slices.SortStableFunc(l.outputs, func(a, b *output) int {
		return cmp.Or(cmp.Compare(a.segment, b.segment), cmp.Compare(a.rank(), b.rank()))
	})
	if len(l.outputs) > maxSections {
		return errors.New("too many sections")
	}
	return nil
}

// layOut gives every section its address and its place in the file.
func (l *linker) layOut(sections []*Section) error {
	if err := l.gather(sections); err != nil {
		return err
	}
	address := fileHeaderSize + programHeaderSize*uint64(len(l.programHeaders()))
	offset, segment := address, readOnly
	for i, o := range l.outputs {
		o.index = uint32(i + 1)
		if o.segment == notLoaded {
			o.Offset = alignUp(offset, o.Addralign)
		} else {
			if o.segment != segment {
				// A segment starts a new page, but may share one of the file.
				address = alignUp(address, pageSize) + address%pageSize
				address = alignUp(address, o.Addralign)
				offset += (address - offset) % pageSize
			}
			o.Addr = alignUp(address, o.Addralign)
			o.Offset = offset + o.Addr - address
			address, segment = o.Addr+o.Size, o.segment
		}
		if o.Type != elf.SHT_NOBITS || o.segment != writable {
			offset = o.Offset + o.Size
		}
		if address > MaxBytes || offset > MaxBytes {
			return errTooLarge
		}
		for _, s := range o.inputs {
			s.Address += o.Addr
		}
	}
	return nil
}

func alignUp(n, align uint64) uint64 {
	align = max(align, 1)
	return (n + align - 1) / align * align
}

// programHeaders has the right length even before the sections have addresses.
func (l *linker) programHeaders() []elf.Prog64 {
	headers := []elf.Prog64{{Type: uint32(elf.PT_PHDR), Flags: uint32(elf.PF_R), Off: fileHeaderSize, Vaddr: fileHeaderSize, Align: 8}}
	add := func(kind elf.ProgType, flags elf.ProgFlag, align uint64, holds func(*output) bool) {
		first := slices.IndexFunc(l.outputs, holds)
		if first < 0 {
			return
		}
		h := elf.Prog64{Type: uint32(kind), Flags: uint32(flags), Off: l.outputs[first].Offset, Vaddr: l.outputs[first].Addr, Align: align}
		if kind == elf.PT_LOAD && first == 0 {
			h.Off, h.Vaddr = 0, 0
		}
		for _, o := range l.outputs[first:] {
			if holds(o) {
				if h.Memsz = o.Addr + o.Size - h.Vaddr; o.Type != elf.SHT_NOBITS {
					h.Filesz = h.Memsz
				}
			}
		}
		headers = append(headers, h)
	}
	for kind, flags := range segmentFlags {
		add(elf.PT_LOAD, flags, pageSize, func(o *output) bool { return o.segment == segmentKind(kind) })
	}
	add(elf.PT_DYNAMIC, elf.PF_R|elf.PF_W, 8, func(o *output) bool { return o.Type == elf.SHT_DYNAMIC })
	add(elf.PT_GNU_RELRO, elf.PF_R, 1, func(o *output) bool { return o.segment == relocatedReadOnly })
	headers = append(headers, elf.Prog64{Type: uint32(elf.PT_GNU_STACK), Flags: uint32(elf.PF_R | elf.PF_W)})
	add(elf.PT_NOTE, elf.PF_R, 4, func(o *output) bool { return o.Type == elf.SHT_NOTE && o.segment == readOnly })
	headers[0].Filesz = programHeaderSize * uint64(len(headers))
	headers[0].Memsz = headers[0].Filesz
	for i := range headers {
		headers[i].Paddr = headers[i].Vaddr
	}
	return headers
}
