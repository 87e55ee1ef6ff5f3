package link

import (
	"debug/elf"
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/internal/base/limit"
)

// MaxBytes limits the code and data of an object that is to be linked.
const MaxBytes = 1 << 30

var errTooLarge = limit.Errorf("the code and data take more than the limit of %d MiB", MaxBytes>>20)

// GOT is the section of addresses that the loader fills in for code.
const GOT = ".got"

// A linker holds the sections that linking adds to an object's own.
type linker struct {
	*Object
	got      *Section
	gotSlots map[*Symbol]uint64
	// runtime holds the relocations that are left to the loader.
	runtime []placedRelocation
	outputs []*output
	tables
}

type placedRelocation struct {
	Relocation
	section *Section
}

// Link returns the object as a shared library. It sets the sections' addresses
// and relocates their data in place.
func (o *Object) Link() ([]byte, error) {
	l := &linker{Object: o, gotSlots: map[*Symbol]uint64{}}
	l.got = &Section{Name: GOT, Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_WRITE, Align: 8}
	l.findRuntimeRelocations()
	if err := l.layOut(slices.Concat(l.dynamicSections(), o.Sections, []*Section{l.got})); err != nil {
		return nil, err
	}
	for _, s := range o.Sections {
		for _, r := range s.Relocations {
			if err := l.apply(s, r); err != nil {
				return nil, fmt.Errorf("%s+%#x: %w", s.Name, r.Offset, err)
			}
		}
	}
	l.fillDynamicSections()
	return l.write(), nil
}

func (r Relocation) isLeftToLoader(s *Section) bool {
	return s.Flags&elf.SHF_ALLOC != 0 && r.Type != None && !forms[r.Type].pcRelative
}

func (l *linker) findRuntimeRelocations() {
	var viaGOT []*Symbol
	for _, s := range l.Sections {
		for _, r := range s.Relocations {
			if r.isLeftToLoader(s) {
				l.runtime = append(l.runtime, placedRelocation{r, s})
			} else if _, seen := l.gotSlots[r.Symbol]; forms[r.Type].viaGOT && !seen {
				l.gotSlots[r.Symbol], viaGOT = unassigned, append(viaGOT, r.Symbol)
			}
		}
	}
	// The slots are in the order of the symbol table.
	for _, symbol := range slices.Concat(l.Symbols, viaGOT) {
		if l.gotSlots[symbol] == unassigned {
			l.gotSlots[symbol] = l.got.Size()
			l.runtime = append(l.runtime, placedRelocation{Relocation{l.got.Size(), Abs64, symbol, 0}, l.got})
			l.got.Data = append(l.got.Data, make([]byte, 8)...)
		}
	}
}

const unassigned = 1

func (l *linker) apply(s *Section, r Relocation) error {
	target := r.Symbol.address()
	switch {
	case r.Offset > uint64(len(s.Data)):
		return errPastEnd
	case r.isLeftToLoader(s):
		return Relocate(r.Type, s.Data[r.Offset:], 0, 0)
	case forms[r.Type].viaGOT:
		target = l.got.Address + l.gotSlots[r.Symbol]
	case r.Symbol.Section == nil && r.Symbol.Binding == elf.STB_GLOBAL && s.Flags&elf.SHF_ALLOC != 0:
		return fmt.Errorf("%s is not defined; link this with the code that defines it", r.Symbol.Name)
	}
	return Relocate(r.Type, s.Data[r.Offset:], s.Address+r.Offset, target+uint64(r.Addend))
}
