package asm

import (
	"debug/elf"
	"fmt"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/codeobj/link"
	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// A symbol is a label, which has a section, or a variable, which has a value.
type symbol struct {
	link.Symbol
	value *expr.Value
	// first is a variable as it was until its second assignment.
	first     *symbol
	definedAt codeobj.Location
	unlisted  bool
	anonymous bool
	bound     bool // its binding was given
	// triedAt is the number of definitions that had been made when the value was last worked on.
	triedAt int
}

func (s *symbol) isDefined() bool { return s.Section != nil || s.value != nil }

type symbols struct {
	byName      map[string]*symbol
	symbolOrder []*symbol
	localLabels map[string]int // how often each numeric label has been defined
	definitions int
	lookupDepth int
}

func (a *assembler) symbolNamed(name string) *symbol {
	s := a.byName[name]
	if s == nil {
		s = &symbol{Symbol: link.Symbol{Name: name}, unlisted: strings.HasPrefix(name, ".L")}
		a.byName[name], a.symbolOrder = s, append(a.symbolOrder, s)
	}
	return s
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// localName is the name of the nth definition of a numeric label.
func localName(digits string, n int) string { return ".L" + digits + " " + strconv.Itoa(n) }

// anonymousSymbol returns a new symbol, whose name no source uses and no error may show.
func (a *assembler) anonymousSymbol() *symbol {
	s := a.symbolNamed(localName(".", len(a.symbolOrder)))
	s.anonymous = true
	return s
}

// here returns the name of a new label for the current position.
func (a *assembler) here() string {
	s := a.anonymousSymbol()
	s.Section, s.Value = &a.current.Section, a.current.Size()
	return s.Name
}

// Lookup implements expr.Symbols.
func (a *assembler) Lookup(name string) expr.Value {
	s := a.byName[name]
	switch {
	case s != nil && s.value != nil:
		return a.variable(s)
	case s != nil || name == "":
	case name == ".":
		name = a.here()
	case isDigit(name[0]):
		digits := name[:len(name)-1]
		name = localName(digits, a.localLabels[digits]+strings.Count(name, "f"))
	default:
		if n, found := a.generation(name); found {
			return expr.Value{Offset: n}
		}
	}
	return expr.Value{Symbol: name}
}

// Distance implements expr.Symbols.
func (a *assembler) Distance(from, to string) (int64, bool) {
	x, y := a.byName[from], a.byName[to]
	if x == nil || y == nil || x.Section == nil || x.Section != y.Section {
		return 0, false
	}
	return int64(y.Value - x.Value), true
}

// generation gives the symbols that spell out the processor's number, as 9, 4 and 2 for gfx942.
func (a *assembler) generation(name string) (int64, bool) {
	part, found := strings.CutPrefix(name, ".amdgcn.gfx_generation_")
	digits := strings.TrimPrefix(a.processor.Numbered(), "gfx")
	if !found || len(digits) < 3 {
		return 0, false
	}
	last, base := len(digits)-1, 10
	if part == "stepping" {
		base = 16
	}
	n, err := strconv.ParseInt(map[string]string{"number": digits[:last-1], "minor": digits[last-1 : last], "stepping": digits[last:]}[part], base, 64)
	return n, err == nil
}

func readName(s *expr.Scanner) (string, error) {
	if s.Peek() == '"' {
		start := s.Pos()
		name, err := s.Quoted()
		if err == nil && (name == "" || strings.Contains(name, "\x00")) {
			err = s.ErrorAt(start, "this cannot be a name")
		}
		return name, err
	}
	if name := s.Ident(); name != "" {
		return name, nil
	}
	return "", s.Unexpected("a name")
}

// readLabelName is readName, but also reads the number of a numeric label.
func readLabelName(s *expr.Scanner) (string, error) {
	rest := s.Rest()
	if after := strings.TrimLeft(rest, "0123456789"); after != rest && strings.HasPrefix(strings.TrimSpace(after), ":") {
		s.Seek(s.Pos() + len(rest) - len(after))
		return rest[:len(rest)-len(after)], nil
	}
	if s.Peek() != '"' && expr.NewScanner(rest, nil).Ident() == "" {
		return "", s.Unexpected("a label, a directive or an instruction")
	}
	return readName(s)
}

func (a *assembler) defineLabel(name string) error {
	if strings.Trim(name, "0123456789") == "" {
		a.localLabels[name]++
		name = localName(name, a.localLabels[name])
	}
	s := a.symbolNamed(name)
	if s.isDefined() {
		return s.redefined()
	}
	if wave64, isKernel := a.kernelWave64[name]; isKernel {
		a.wave64 = wave64
	}
	s.Section, s.Value, s.definedAt = &a.current.Section, a.current.Size(), a.line.Location
	a.definitions++
	return nil
}

func (s *symbol) redefined() error {
	if s.definedAt.Line == 0 {
		return fmt.Errorf("%s is already defined", s.Name)
	}
	return fmt.Errorf("%s is already defined at %s", s.Name, s.definedAt)
}

// attribute is a directive that changes each symbol of a list.
func attribute(change func(*symbol)) handler {
	return func(a *assembler, s *expr.Scanner) error {
		return each(s, func() error {
			name, err := readName(s)
			if err == nil {
				change(a.symbolNamed(name))
			}
			return err
		})
	}
}

func bind(binding elf.SymBind) handler {
	return attribute(func(s *symbol) { s.Binding, s.bound = binding, true })
}

func show(visibility elf.SymVis) handler {
	return attribute(func(s *symbol) { s.Visibility = visibility })
}

// symbolAndComma reads the start of a directive about one symbol.
func (a *assembler) symbolAndComma(s *expr.Scanner) (*symbol, error) {
	name, err := readName(s)
	if err != nil {
		return nil, err
	}
	s.Accept(",")
	return a.symbolNamed(name), nil
}

var symbolTypes = map[string]elf.SymType{
	"function": elf.STT_FUNC, "STT_FUNC": elf.STT_FUNC, "object": elf.STT_OBJECT, "STT_OBJECT": elf.STT_OBJECT, "notype": elf.STT_NOTYPE,
}

func (a *assembler) setType(s *expr.Scanner) error {
	symbol, err := a.symbolAndComma(s)
	if err != nil {
		return err
	}
	start := s.Pos()
	kind, known := symbolTypes[strings.Trim(takeRest(s), `@%#"`)]
	if symbol.Type = kind; !known {
		return s.ErrorAt(start, "expected @function or @object")
	}
	return nil
}

func (a *assembler) setSize(s *expr.Scanner) error {
	symbol, err := a.symbolAndComma(s)
	if err != nil {
		return err
	}
	column := s.Pos() + 1
	size, err := s.Expr()
	a.later(func() error {
		n, err := a.constant(size, column)
		symbol.Size = uint64(n)
		return err
	})
	return err
}

// common is a directive that puts a variable in .bss.
func common(binding elf.SymBind) handler {
	return func(a *assembler, s *expr.Scanner) error {
		symbol, err := a.symbolAndComma(s)
		if err != nil {
			return err
		}
		var alignment int64 = 1
		size, err := readCount(s)
		if err == nil && s.Accept(",") {
			alignment, err = readBounded(s, "the alignment", 1, link.MaxAlign)
		}
		if err != nil {
			return err
		}
		if symbol.Type, symbol.Size = elf.STT_OBJECT, uint64(size); !symbol.bound {
			symbol.Binding = binding
		}
		defer func(was *section) { a.current = was }(a.current)
		a.current = a.sectionNamed(".bss")
		if err := a.pad(alignment, []byte{0}, alignment); err != nil {
			return err
		}
		if err := a.defineLabel(symbol.Name); err != nil {
			return err
		}
		return a.emit([]byte{0}, size)
	}
}

// listedSymbols returns what belongs in the symbol table: labels, their aliases, and undefined globals.
func (a *assembler) listedSymbols() []*link.Symbol {
	var listed []*link.Symbol
	for _, s := range a.symbolOrder {
		if s.value != nil {
			v := a.variable(s)
			label := a.byName[v.Symbol]
			if label == nil || label.Section == nil || v.Minus != "" || v.Variant != "" {
				continue
			}
			s.Section, s.Value = label.Section, label.Value+uint64(v.Offset)
		}
		if !s.unlisted && (s.Section != nil || s.Binding != elf.STB_LOCAL) {
			listed = append(listed, &s.Symbol)
		}
	}
	return listed
}
