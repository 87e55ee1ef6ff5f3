package asm

import (
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

func (b *block) takeRepeated() ([]line, error) {
	return b.takeUntil([]string{".rept", ".rep", ".irp", ".irpc"}, []string{".endr"})
}

func (a *assembler) repeat(s *expr.Scanner, rest *block) error {
	body, err := rest.takeRepeated()
	if err != nil {
		return err
	}
	count, err := readCount(s)
	if err = finished(s, err); err != nil {
		return err
	}
	if count > maxExpandedLines {
		return errExpansion
	}
	return a.repeatBody(body, int(count), func(int) map[string]string { return nil })
}

// repeatWith is .irp, which repeats with each of a list's values, or .irpc, with each character.
func repeatWith(read func(*assembler, *expr.Scanner) ([]string, error)) func(*assembler, *expr.Scanner, *block) error {
	return func(a *assembler, s *expr.Scanner, rest *block) error {
		body, err := rest.takeRepeated()
		if err != nil {
			return err
		}
		name := s.Ident()
		if name == "" {
			return s.Unexpected("a name")
		}
		s.Accept(",")
		values, err := read(a, s)
		if err != nil {
			return err
		}
		return a.repeatBody(body, len(values), func(turn int) map[string]string { return map[string]string{name: values[turn]} })
	}
}

func readList(a *assembler, s *expr.Scanner) ([]string, error) {
	var values []string
	for ; !s.Done(); s.Accept(",") {
		value, err := a.readArgument(s, false)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func readCharacters(_ *assembler, s *expr.Scanner) ([]string, error) {
	return strings.Split(unquoted(takeRest(s)), ""), nil
}

// repeatBody substitutes in every turn before it assembles the first, so that, as in LLVM, \@ is the same in all.
func (a *assembler) repeatBody(body []line, count int, valuesOf func(turn int) map[string]string) error {
	var lines []line
	for turn := range count {
		substituted, err := a.substitute(body, valuesOf(turn), turn)
		if err == nil {
			err = a.charge(substituted)
		}
		if err != nil {
			return err
		}
		lines = append(lines, substituted...)
	}
	defer a.allowExit()()
	return a.nest(lines)
}
