// Package codeobj reads AMDHSA code objects: their loadable image, kernels,
// descriptors, metadata and source lines. It also holds the ABI's rules for
// starting a kernel.
//
// Every address is a virtual address of the object, counted from its load base.
package codeobj

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/wavesim/wavesim/internal/code/codeobj/link"
)

// The code-object versions that Parse reads.
const (
	OldestVersion = 4
	NewestVersion = 6
)

const (
	// ABIVersionBias is what a code-object version exceeds its EI_ABIVERSION by.
	ABIVersionBias = 2
	flagsOffset    = 48
)

// Object is a parsed code object. It is safe for concurrent use.
type Object struct {
	Name      string
	Processor Processor
	Version   int
	// ELF is the linked file. For an unlinked object it is the result of linking.
	ELF []byte
	// ImageSize is how many bytes Load fills.
	ImageSize uint64
	// Sections are the program's own code and data, in address order.
	Sections []Section
	// Symbols are the functions, variables and labels, in address order.
	Symbols []Symbol
	// Undefined are the symbols that the object declares but lacks.
	Undefined []Symbol
	// Relocations are the places that depend on the load base, in address order.
	Relocations []Relocation
	// Kernels are in address order.
	Kernels []*Kernel
	// Metadata holds the MessagePack document of each metadata note.
	Metadata [][]byte
	// PrintfFormats are the metadata's descriptions of OpenCL printf calls.
	PrintfFormats []string
	// Compiled is set if clang has signed the object, as it does not sign assembly.
	Compiled bool

	segments []segment
	lines    func() (*lineTable, error)
}

// SymbolKind says what a symbol names.
type SymbolKind uint8

// The kinds of Symbol.
const (
	Label SymbolKind = iota
	Function
	Variable
)

// Symbol is a named address. Its size can be 0 where assembly gave none.
type Symbol struct {
	Name          string
	Kind          SymbolKind
	Address, Size uint64
	Binding       elf.SymBind
	Visibility    elf.SymVis
}

// IsPreemptible reports whether a symbol of another code object could take this one's place.
func (s Symbol) IsPreemptible() bool {
	return s.Binding != elf.STB_LOCAL && s.Visibility == elf.STV_DEFAULT
}

// Parse reads a linked or unlinked code object. The name is for messages. The
// object keeps data, which must not change afterwards.
func Parse(name string, data []byte) (*Object, error) {
	o := &Object{Name: name, ELF: data}
	if err := withoutPanic(o.parse); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return o, nil
}

// withoutPanic guards against debug/elf and debug/dwarf, which are documented
// to panic on some damaged files.
func withoutPanic(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("damaged code object: %v", cause)
		}
	}()
	return read()
}

func (o *Object) parse() error {
	file, err := o.readHeader()
	if err == nil {
		o.readSignature(file)
	}
	if err == nil && file.Type == elf.ET_REL {
		file, err = o.link(file)
	}
	if err != nil {
		return err
	}
	for _, read := range []func(*elf.File) error{o.readImage, o.readSymbols, o.readRelocations, o.readKernels} {
		if err := read(file); err != nil {
			return err
		}
	}
	o.lines = sync.OnceValues(func() (table *lineTable, err error) {
		err = withoutPanic(func() (err error) {
			table, err = readLines(file)
			return err
		})
		return table, err
	})
	return nil
}

func (o *Object) readSignature(file *elf.File) {
	if s := file.Section(".comment"); s != nil {
		comment, _ := o.stored(s.Offset, s.Size) // a damaged one signs nothing
		o.Compiled = bytes.Contains(comment, []byte("clang version"))
	}
}

func (o *Object) readHeader() (*elf.File, error) {
	if !bytes.HasPrefix(o.ELF, []byte(elf.ELFMAG)) {
		return nil, errors.New("not a code object: it has no ELF header")
	}
	file, err := elf.NewFile(bytes.NewReader(o.ELF))
	if err != nil {
		return nil, fmt.Errorf("damaged or truncated code object: %w", err)
	}
	if file.Machine != elf.EM_AMDGPU || file.Class != elf.ELFCLASS64 || file.Data != elf.ELFDATA2LSB {
		return nil, fmt.Errorf("not an AMD GPU code object: it is built for %v", file.Machine)
	}
	if file.OSABI != link.OSABI {
		return nil, errors.New("not built for the HSA runtime; compile with -target amdgcn-amd-amdhsa")
	}
	o.Version = int(file.ABIVersion) + ABIVersionBias
	if o.Version < OldestVersion || o.Version > NewestVersion {
		return nil, fmt.Errorf("code object version %d is not supported; compile with -mcode-object-version=%d to %d",
			o.Version, OldestVersion, NewestVersion)
	}
	if o.Processor, err = processorFromFlags(binary.LittleEndian.Uint32(o.ELF[flagsOffset:])); err != nil {
		return nil, err
	}
	return file, nil
}

// link replaces an unlinked file with the result of linking it.
func (o *Object) link(file *elf.File) (*elf.File, error) {
	unlinked, err := link.Read(file, binary.LittleEndian.Uint32(o.ELF[flagsOffset:]))
	if err != nil {
		return nil, err
	}
	if o.ELF, err = unlinked.Link(); err != nil {
		return nil, err
	}
	return o.readHeader()
}

func (o *Object) readSymbols(file *elf.File) error {
	symbols, err := file.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		symbols, err = file.DynamicSymbols()
	}
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return fmt.Errorf("damaged symbol table: %w", err)
	}
	kinds := map[elf.SymType]SymbolKind{elf.STT_NOTYPE: Label, elf.STT_FUNC: Function, elf.STT_OBJECT: Variable}
	for _, s := range symbols {
		kind, known := kinds[elf.ST_TYPE(s.Info)]
		symbol := Symbol{s.Name, kind, s.Value, s.Size, elf.ST_BIND(s.Info), elf.ST_VISIBILITY(s.Other)}
		switch {
		case !known || s.Name == "" || int(s.Section) >= len(file.Sections):
		case s.Section == elf.SHN_UNDEF:
			o.Undefined = append(o.Undefined, symbol)
		case holdsProgram(file.Sections[s.Section]):
			o.Symbols = append(o.Symbols, symbol)
		}
	}
	slices.SortStableFunc(o.Symbols, func(a, b Symbol) int { return cmp.Compare(a.Address, b.Address) })
	return nil
}

// Variable finds a device global by its symbol or its demangled name.
func (o *Object) Variable(name string) (Symbol, bool) {
	for _, spell := range []func(string) string{func(s string) string { return s }, demangled} {
		for _, s := range o.Symbols {
			if s.Kind == Variable && spell(s.Name) == name {
				return s, true
			}
		}
	}
	return Symbol{}, false
}

// FunctionAt returns the function or kernel whose code holds the address.
func (o *Object) FunctionAt(address uint64) (Symbol, bool) {
	for i := o.symbolsThrough(address) - 1; i >= 0; i-- {
		if s := o.Symbols[i]; s.Kind == Function {
			return s, address < o.codeEnd(s.Address)
		}
	}
	return Symbol{}, false
}

// symbolsThrough counts the symbols at or below an address.
func (o *Object) symbolsThrough(address uint64) int {
	n, _ := slices.BinarySearchFunc(o.Symbols, address+1, func(s Symbol, limit uint64) int {
		return cmp.Compare(s.Address, limit)
	})
	return n
}

// codeEnd returns where the function that starts at entry ends. Without a
// symbol size it runs to the next function, or to the end of its section.
func (o *Object) codeEnd(entry uint64) uint64 {
	section := o.SectionAt(entry)
	if section == nil {
		return entry
	}
	after := o.symbolsThrough(entry)
	for i := after - 1; i >= 0 && o.Symbols[i].Address == entry; i-- {
		if size := o.Symbols[i].Size; size > 0 {
			return entry + min(size, section.End()-entry)
		}
	}
	for _, s := range o.Symbols[after:] {
		if s.Kind == Function {
			return min(s.Address, section.End())
		}
	}
	return section.End()
}
