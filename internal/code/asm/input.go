package asm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// input is the state of includes, macros and repetitions.
type input struct {
	macros        map[string]*macro
	calls         int // of macros so far, for \@
	altMacro      bool
	depth         int
	exitable      int // how many of those levels are macros and repetitions
	expandedLines int
	expandedBytes int
	// bareNames lets .altmacro replace names without a backslash, and hidCounter says that this hit a wait counter.
	bareNames, hidCounter bool
	// leaving is set from .exitm to the end of its macro, and ended from .end on.
	leaving, ended bool
}

// A block is the lines that are left of a file, macro or repetition.
type block struct {
	lines      []line
	conditions []condition
}

func (a *assembler) run(lines []line) {
	rest := &block{lines: lines}
	for len(rest.lines) > 0 && !a.stopped && !a.leaving && !a.ended {
		at := rest.lines[0]
		a.line, rest.lines = at, rest.lines[1:]
		a.report(at, a.statement(expr.NewScanner(at.text, a), rest))
	}
	if len(rest.conditions) > 0 && !a.leaving && !a.ended {
		a.report(rest.conditions[0].start, errors.New("this has no .endif"))
	}
}

// firstWord returns the directive that a line starts with, in lower case.
func firstWord(l line) string { return strings.ToLower(expr.NewScanner(l.text, nil).Ident()) }

// takeUntil removes and returns the lines before the first of closers that no opener accounts for.
func (b *block) takeUntil(openers, closers []string) ([]line, error) {
	depth := 0
	for i, l := range b.lines {
		switch word := firstWord(l); {
		case slices.Contains(openers, word):
			depth++
		case !slices.Contains(closers, word):
		case depth > 0:
			depth--
		default:
			body := b.lines[:i]
			b.lines = b.lines[i+1:]
			return body, nil
		}
	}
	return nil, fatal{fmt.Errorf("this has no %s", closers[0])}
}

var errExpansion = fatal{limit.Errorf("includes, macros and repetitions add more than the limit of %d lines or %d MiB",
	maxExpandedLines, maxExpandedBytes>>20)}

// expand assembles lines that are not the file's own.
func (a *assembler) expand(lines []line) error {
	if err := a.charge(lines); err != nil {
		return err
	}
	return a.nest(lines)
}

// charge counts lines against the limits on expansion.
func (a *assembler) charge(lines []line) error {
	a.expandedLines += max(len(lines), 1)
	for _, l := range lines {
		a.expandedBytes += len(l.text)
	}
	if a.expandedLines > maxExpandedLines || a.expandedBytes > maxExpandedBytes {
		return errExpansion
	}
	return nil
}

func (a *assembler) nest(lines []line) error {
	if a.depth >= maxNesting {
		return fatal{limit.Errorf("includes, macros and repetitions nest deeper than the limit of %d", maxNesting)}
	}
	a.depth++
	a.run(lines)
	a.depth--
	return nil
}

// takeRest consumes the rest of the line.
func takeRest(s *expr.Scanner) string {
	rest := s.Rest()
	s.Seek(s.Pos() + len(rest))
	return strings.TrimSpace(rest)
}
