package asm

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/isa/expr"
	"github.com/wavesim/wavesim/internal/limit"
)

// input is the state of includes, macros and repetitions.
type input struct {
	macros        map[string]*macro
	calls         int // of macros so far, for \@
	depth         int
	expandedLines int
	expandedBytes int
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
		s := expr.NewScanner(at.text, a)
		handled, err := a.conditional(s, rest)
		if !handled {
			err = a.statement(s, rest)
		}
		a.report(at, err)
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

// expand assembles lines that are not the file's own, count times.
func (a *assembler) expand(lines []line, count int64) error {
	if a.depth >= maxNesting {
		return fatal{limit.Errorf("includes, macros and repetitions nest deeper than the limit of %d", maxNesting)}
	}
	size := 0
	for _, l := range lines {
		size += len(l.text)
	}
	times := int(min(count, maxExpandedLines+1))
	a.expandedLines += times * max(len(lines), 1)
	a.expandedBytes += times * size
	if a.expandedLines > maxExpandedLines || a.expandedBytes > maxExpandedBytes {
		return errExpansion
	}
	a.depth++
	for range times {
		a.run(lines)
	}
	a.depth--
	return nil
}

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
	return a.expand(body, count)
}

// repeatWith is .irp, which repeats with each of a list's values, or .irpc, with each character.
func repeatWith(split func(string) []string) func(*assembler, *expr.Scanner, *block) error {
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
		for _, value := range split(takeRest(s)) {
			lines, err := a.substitute(body, map[string]string{name: value}, nil)
			if err == nil {
				err = a.expand(lines, 1)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// takeRest consumes the rest of the line.
func takeRest(s *expr.Scanner) string {
	rest := s.Rest()
	s.Seek(s.Pos() + len(rest))
	return strings.TrimSpace(rest)
}

func (a *assembler) include(s *expr.Scanner) error {
	path, err := s.Quoted()
	if err != nil {
		return err
	}
	if a.options.ReadFile == nil {
		return errors.New(".include needs the source to be a file")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(a.line.File), path)
	}
	source, err := a.options.ReadFile(path)
	if err != nil {
		return fatal{err}
	}
	lines, err := splitLines(path, source)
	if err != nil {
		return fatal{err}
	}
	return a.expand(lines, 1)
}
