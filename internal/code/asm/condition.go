package asm

import (
	"fmt"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// A condition is an open .if.
type condition struct {
	start line
	// active says whether lines are assembled; decided, that no later branch may be.
	active, decided, inElse bool
}

type test func(a *assembler, s *expr.Scanner) (bool, error)

func signTest(holds func(n int64) bool) test {
	return func(_ *assembler, s *expr.Scanner) (bool, error) {
		n, err := s.Int()
		return holds(n), err
	}
}

func (t test) negated() test {
	return func(a *assembler, s *expr.Scanner) (bool, error) {
		holds, err := t(a, s)
		return !holds, err
	}
}

var (
	isNonzero       = signTest(func(n int64) bool { return n != 0 })
	isPositive      = signTest(func(n int64) bool { return n > 0 })
	isNegative      = signTest(func(n int64) bool { return n < 0 })
	isBlank    test = func(_ *assembler, s *expr.Scanner) (bool, error) { return takeRest(s) == "", nil }
	isDefined  test = func(a *assembler, s *expr.Scanner) (bool, error) {
		name, err := readName(s)
		return a.hasMeaning(name), err
	}
	areEqual test = func(_ *assembler, s *expr.Scanner) (bool, error) {
		left, right, _ := strings.Cut(takeRest(s), ",")
		return strings.TrimSpace(left) == strings.TrimSpace(right), nil
	}
	areEqualStrings test = func(_ *assembler, s *expr.Scanner) (bool, error) {
		left, err := s.Quoted()
		if err == nil {
			err = s.Expect(",")
		}
		if err != nil {
			return false, err
		}
		right, err := s.Quoted()
		return left == right, err
	}

	tests = map[string]test{
		".if": isNonzero, ".ifne": isNonzero, ".ifeq": isNonzero.negated(),
		".ifgt": isPositive, ".ifle": isPositive.negated(), ".iflt": isNegative, ".ifge": isNegative.negated(),
		".ifdef": isDefined, ".ifndef": isDefined.negated(), ".ifnotdef": isDefined.negated(),
		".ifb": isBlank, ".ifnb": isBlank.negated(),
		".ifc": areEqual, ".ifnc": areEqual.negated(), ".ifeqs": areEqualStrings, ".ifnes": areEqualStrings.negated(),
	}
)

// conditional handles a line that belongs to .if and its kin, or that one of them skips.
func (a *assembler) conditional(s *expr.Scanner, b *block) (handled bool, err error) {
	last := len(b.conditions) - 1
	skipping := last >= 0 && !b.conditions[last].active
	if s.Peek() != '.' {
		return skipping, nil
	}
	start := s.Pos()
	switch word := strings.ToLower(s.Ident()); {
	case tests[word] != nil:
		b.conditions = append(b.conditions, condition{start: a.line, decided: skipping})
		return true, a.decide(&b.conditions[last+1], tests[word], s)
	case word != ".else" && word != ".elseif" && word != ".endif":
		s.Seek(start)
		return skipping, nil
	case last < 0 || word != ".endif" && b.conditions[last].inElse:
		return true, fmt.Errorf("this %s has no .if", word)
	case word == ".endif":
		b.conditions = b.conditions[:last]
	case word == ".elseif":
		return true, a.decide(&b.conditions[last], isNonzero, s)
	default:
		c := &b.conditions[last]
		c.active, c.inElse = !c.decided, true
	}
	return true, finished(s, nil)
}

func (a *assembler) decide(c *condition, holds test, s *expr.Scanner) (err error) {
	if c.active = false; c.decided {
		return nil
	}
	c.decided, err = holds(a, s)
	c.active = c.decided && err == nil
	return finished(s, err)
}
