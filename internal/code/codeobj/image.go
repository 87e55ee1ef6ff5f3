package codeobj

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/code/codeobj/link"
)

// maxImageBytes bounds the address range of one code object.
const maxImageBytes = 4 << 30

// Section is a loaded range of code or data.
type Section struct {
	Name                 string
	Address, Size, Align uint64
	Executable, Writable bool
	// Data is nil for a section of zeros that the file does not store.
	Data []byte
}

// End is the first address after the section.
func (s *Section) End() uint64 { return s.Address + s.Size }

// Relocation is a place that Load fills with an absolute address.
type Relocation struct {
	Address uint64
	Type    link.RelocationType
	// Symbol is empty when the target is given by its address alone.
	Symbol string
	// Target is the address referred to; if Undefined, the offset from Symbol.
	Target          uint64
	Addend          int64
	Undefined, Weak bool
}

type segment struct {
	address uint64
	data    []byte
}

// Code returns the executable sections.
func (o *Object) Code() []Section {
	return slices.DeleteFunc(slices.Clone(o.Sections), func(s Section) bool { return !s.Executable })
}

// SectionAt returns the section that holds the address, or nil.
func (o *Object) SectionAt(address uint64) *Section {
	for i := range o.Sections {
		if s := &o.Sections[i]; s.Address <= address && address < s.End() {
			return s
		}
	}
	return nil
}

// BytesAt returns the stored bytes from an address to the end of its section,
// before relocation.
func (o *Object) BytesAt(address uint64) []byte {
	if s := o.SectionAt(address); s != nil && s.Data != nil {
		return s.Data[address-s.Address:]
	}
	return nil
}

// Load writes the object into image, which holds ImageSize zero bytes and lies
// at the device address base.
func (o *Object) Load(image []byte, base uint64) error {
	for _, s := range o.segments {
		copy(image[s.address:], s.data)
	}
	for _, r := range o.Relocations {
		value := base + r.Target
		if r.Undefined {
			if !r.Weak {
				return fmt.Errorf("%s: uses %s, which it does not define; link it with the code that does", o.Name, r.Symbol)
			}
			value = r.Target
		}
		if err := link.Relocate(r.Type, image[r.Address:], base+r.Address, value); err != nil {
			return fmt.Errorf("%s: relocation at %#x: %w", o.Name, r.Address, err)
		}
	}
	return nil
}

// holdsProgram tells code and data from the tables that the linker adds.
func holdsProgram(s *elf.Section) bool {
	switch s.Type {
	case elf.SHT_PROGBITS, elf.SHT_NOBITS, elf.SHT_INIT_ARRAY, elf.SHT_FINI_ARRAY:
		return s.Flags&elf.SHF_ALLOC != 0 && s.Name != link.RelroPadding
	default:
		return false
	}
}

// stored returns a range of the file.
func (o *Object) stored(offset, size uint64) ([]byte, error) {
	if total := uint64(len(o.ELF)); offset > total || size > total-offset {
		return nil, errors.New("damaged or truncated code object: its contents reach past the end of the file")
	}
	return o.ELF[offset : offset+size : offset+size], nil
}

func (o *Object) readImage(file *elf.File) error {
	for _, p := range file.Progs {
		if p.Type != elf.PT_LOAD {
			continue
		}
		if p.Vaddr > maxImageBytes || p.Memsz > maxImageBytes-p.Vaddr {
			return limit.Errorf("its code and variables take more than the limit of %d GiB", maxImageBytes>>30)
		}
		data, err := o.stored(p.Off, min(p.Filesz, p.Memsz))
		if err != nil {
			return err
		}
		o.segments = append(o.segments, segment{p.Vaddr, data})
		o.ImageSize = max(o.ImageSize, p.Vaddr+p.Memsz)
	}
	for _, s := range file.Sections {
		if !holdsProgram(s) || s.Size == 0 {
			continue
		}
		if s.Addr > o.ImageSize || s.Size > o.ImageSize-s.Addr {
			return fmt.Errorf("damaged code object: section %s lies outside the loaded segments", s.Name)
		}
		section := Section{
			Name: s.Name, Address: s.Addr, Size: s.Size, Align: max(s.Addralign, 1),
			Executable: s.Flags&elf.SHF_EXECINSTR != 0, Writable: s.Flags&elf.SHF_WRITE != 0,
		}
		if s.Type != elf.SHT_NOBITS || section.Executable {
			var err error
			if section.Data, err = o.stored(s.Offset, s.Size); err != nil {
				return err
			}
		}
		o.Sections = append(o.Sections, section)
	}
	slices.SortFunc(o.Sections, func(a, b Section) int { return cmp.Compare(a.Address, b.Address) })
	return nil
}

func (o *Object) readRelocations(file *elf.File) error {
	symbols, err := file.DynamicSymbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return fmt.Errorf("damaged dynamic symbol table: %w", err)
	}
	for _, s := range file.Sections {
		if s.Type != elf.SHT_RELA || s.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		entries, err := link.ReadRelocations(s)
		if err != nil {
			return err
		}
		for _, e := range entries {
			r := Relocation{Address: e.Off, Type: link.RelocationType(elf.R_TYPE64(e.Info)), Target: uint64(e.Addend), Addend: e.Addend}
			index := int(elf.R_SYM64(e.Info))
			if index > len(symbols) || r.Address >= o.ImageSize {
				return fmt.Errorf("damaged relocation at %#x", r.Address)
			}
			if index > 0 {
				symbol := symbols[index-1]
				r.Symbol, r.Target = symbol.Name, r.Target+symbol.Value
				r.Undefined, r.Weak = symbol.Section == elf.SHN_UNDEF, elf.ST_BIND(symbol.Info) == elf.STB_WEAK
			}
			o.Relocations = append(o.Relocations, r)
		}
	}
	slices.SortFunc(o.Relocations, func(a, b Relocation) int { return cmp.Compare(a.Address, b.Address) })
	return nil
}
