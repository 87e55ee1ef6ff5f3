package link

import (
	"debug/elf"
	"errors"
	"fmt"
)

// Object is the contents of an unlinked code object.
type Object struct {
	ABIVersion uint8
	Flags      uint32
	Sections   []*Section
	// Symbols are those to list in the result. Relocations may use others too.
	Symbols []*Symbol
}

// Section is a run of code or data.
type Section struct {
	Name  string
	Type  elf.SectionType
	Flags elf.SectionFlag
	Align uint64
	Data  []byte
	// Zeros is the size of a SHT_NOBITS section.
	Zeros       uint64
	Relocations []Relocation
	// Address is set by Link. For a section that is not loaded it is an offset.
	Address uint64

	output *output
}

// Size is the section's size in memory.
func (s *Section) Size() uint64 { return uint64(len(s.Data)) + s.Zeros }

// Symbol is a named place. One without a section is undefined.
type Symbol struct {
	Name        string
	Section     *Section
	Value, Size uint64
	Type        elf.SymType
	Binding     elf.SymBind
	Visibility  elf.SymVis
}

func (s *Symbol) address() uint64 {
	if s.Section == nil {
		return s.Value
	}
	return s.Section.Address + s.Value
}

func (s *Symbol) isDynamic() bool {
	return s.Binding != elf.STB_LOCAL && (s.Visibility == elf.STV_DEFAULT || s.Visibility == elf.STV_PROTECTED)
}

// isPreemptible reports whether the loader, not the linker, finds the symbol's address.
func (s *Symbol) isPreemptible() bool { return s.isDynamic() && s.Visibility == elf.STV_DEFAULT }

// Relocation is a place in a section that depends on a symbol's address.
type Relocation struct {
	Offset uint64
	Type   RelocationType
	Symbol *Symbol
	Addend int64
}

// Read returns the contents of an ET_REL file with the given e_flags.
func Read(file *elf.File, flags uint32) (*Object, error) {
	o := &Object{ABIVersion: file.ABIVersion, Flags: flags}
	sections := make([]*Section, len(file.Sections))
	for i, s := range file.Sections {
		switch s.Type {
		case elf.SHT_PROGBITS, elf.SHT_NOTE, elf.SHT_INIT_ARRAY, elf.SHT_FINI_ARRAY, elf.SHT_NOBITS:
		default:
			continue
		}
		if s.Size > MaxBytes {
			return nil, errTooLarge
		}
		sections[i] = &Section{Name: s.Name, Type: s.Type, Flags: s.Flags, Align: s.Addralign, Zeros: s.Size}
		if s.Type != elf.SHT_NOBITS {
			data, err := s.Data()
			if err != nil {
				return nil, fmt.Errorf("damaged section %s: %w", s.Name, err)
			}
			sections[i].Data, sections[i].Zeros = data, 0
		}
		o.Sections = append(o.Sections, sections[i])
	}
	symbols, err := o.readSymbols(file, sections)
	if err != nil {
		return nil, err
	}
	for _, s := range file.Sections {
		if s.Type == elf.SHT_RELA && int(s.Info) < len(sections) && sections[s.Info] != nil {
			if err := sections[s.Info].readRelocations(s, symbols); err != nil {
				return nil, err
			}
		}
	}
	return o, nil
}

// readSymbols returns the symbols by their index in the file.
func (o *Object) readSymbols(file *elf.File, sections []*Section) ([]*Symbol, error) {
	entries, err := file.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, fmt.Errorf("damaged symbol table: %w", err)
	}
	symbols := []*Symbol{{}}
	for _, e := range entries {
		s := &Symbol{Name: e.Name, Value: e.Value, Size: e.Size,
			Type: elf.ST_TYPE(e.Info), Binding: elf.ST_BIND(e.Info), Visibility: elf.ST_VISIBILITY(e.Other)}
		if int(e.Section) < len(sections) {
			s.Section = sections[e.Section]
		}
		if symbols = append(symbols, s); s.Type != elf.STT_SECTION && (s.Section != nil || e.Section == elf.SHN_UNDEF) {
			o.Symbols = append(o.Symbols, s)
		}
	}
	return symbols, nil
}

func (s *Section) readRelocations(from *elf.Section, symbols []*Symbol) error {
	entries, err := ReadRelocations(from)
	for _, e := range entries {
		index := int(elf.R_SYM64(e.Info))
		if index >= len(symbols) {
			return fmt.Errorf("damaged relocation in %s", from.Name)
		}
		s.Relocations = append(s.Relocations, Relocation{e.Off, RelocationType(elf.R_TYPE64(e.Info)), symbols[index], e.Addend})
	}
	return err
}
