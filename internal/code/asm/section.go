package asm

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/code/codeobj/link"
	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

type section struct {
	link.Section
	assemblyRows []assemblyRow
	sourceRows   []sourceRow
}

type sections struct {
	sectionsByName    map[string]*section
	sectionOrder      []*section
	current, previous *section
	pushed            [][2]*section
	outputBytes       int64
}

// usualFlags are those of the sections whose names start in these ways.
var usualFlags = map[string]elf.SectionFlag{
	".text": elf.SHF_ALLOC | elf.SHF_EXECINSTR, ".rodata": elf.SHF_ALLOC,
	".data": elf.SHF_ALLOC | elf.SHF_WRITE, ".bss": elf.SHF_ALLOC | elf.SHF_WRITE,
}

var sectionTypes = map[string]elf.SectionType{
	"progbits": elf.SHT_PROGBITS, "nobits": elf.SHT_NOBITS, "note": elf.SHT_NOTE,
	"init_array": elf.SHT_INIT_ARRAY, "fini_array": elf.SHT_FINI_ARRAY,
}

func (a *assembler) sectionNamed(name string) *section {
	if s := a.sectionsByName[name]; s != nil {
		return s
	}
	s := &section{Section: link.Section{Name: name, Type: elf.SHT_PROGBITS, Align: 1}}
	for prefix, flags := range usualFlags {
		if strings.HasPrefix(name+".", prefix+".") {
			if s.Flags = flags; prefix == ".bss" {
				s.Type = elf.SHT_NOBITS
			}
		}
	}
	a.sectionsByName[name], a.sectionOrder = s, append(a.sectionOrder, s)
	// A section's name is also a symbol for its start, which no table lists.
	if start := a.symbolNamed(name); !start.isDefined() {
		start.Section, start.unlisted = &s.Section, true
	}
	return s
}

func switchTo(name string) handler {
	return func(a *assembler, _ *expr.Scanner) error {
		a.previous, a.current = a.current, a.sectionNamed(name)
		return nil
	}
}

func (a *assembler) switchSection(s *expr.Scanner) error {
	arguments := strings.Split(takeRest(s), ",")
	name := unquoted(strings.TrimSpace(arguments[0]))
	if name == "" {
		return s.Unexpected("a section's name")
	}
	a.previous, a.current = a.current, a.sectionNamed(name)
	letters := map[rune]elf.SectionFlag{'a': elf.SHF_ALLOC, 'w': elf.SHF_WRITE, 'x': elf.SHF_EXECINSTR}
	words := map[string]elf.SectionFlag{"#alloc": elf.SHF_ALLOC, "#write": elf.SHF_WRITE, "#execinstr": elf.SHF_EXECINSTR}
	for i, argument := range arguments[1:] {
		argument = strings.TrimSpace(argument)
		if kind, known := sectionTypes[strings.Trim(argument, `@%"`)]; known && a.current.Size() == 0 {
			a.current.Type = kind
		}
		if a.current.Flags |= words[argument]; i == 0 && strings.HasPrefix(argument, `"`) {
			for _, letter := range argument {
				a.current.Flags |= letters[letter]
			}
		}
	}
	return nil
}

func (a *assembler) pushSection(s *expr.Scanner) error {
	a.pushed = append(a.pushed, [2]*section{a.current, a.previous})
	return a.switchSection(s)
}

func (a *assembler) popSection(*expr.Scanner) error {
	last := len(a.pushed) - 1
	if last < 0 {
		return errors.New("this has no .pushsection")
	}
	a.current, a.previous, a.pushed = a.pushed[last][0], a.pushed[last][1], a.pushed[:last]
	return nil
}

func (a *assembler) previousSection(*expr.Scanner) error {
	if a.previous == nil {
		return errors.New("there is no previous section")
	}
	a.current, a.previous = a.previous, a.current
	return nil
}

// emit appends count copies of data to the current section.
func (a *assembler) emit(data []byte, count int64) error {
	s := a.current
	if a.outputBytes += min(count, maxOutputBytes+1) * int64(len(data)); a.outputBytes > maxOutputBytes {
		return fatal{limit.Errorf("the code and data take more than the limit of %d MiB", maxOutputBytes>>20)}
	}
	switch {
	case count == 0 || len(data) == 0:
	case s.Type != elf.SHT_NOBITS:
		if s.isCode() {
			a.noteLine()
		}
		if count > 1 {
			data = slices.Repeat(data, int(count))
		}
		s.Data = append(s.Data, data...)
	case slices.Max(data) == 0:
		s.Zeros += uint64(count) * uint64(len(data))
	default:
		return fmt.Errorf("%s can hold only zeros", s.Name)
	}
	return nil
}
