// Package asm turns assembly text, in LLVM's syntax, into a loadable code object.
package asm

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/internal/base/advice"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/codeobj/link"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// The limits on a program.
const (
	// MaxSourceBytes bounds a file.
	MaxSourceBytes = 256 << 20
	// These two bound the text that includes, macros and repetitions add.
	maxExpandedLines = 1 << 20
	maxExpandedBytes = 64 << 20
	// maxNesting bounds how deep they lie within one another.
	maxNesting = 100
	// maxOutputBytes bounds the code and data.
	maxOutputBytes = 256 << 20
	// maxErrors is how many errors are reported before the rest is given up.
	maxErrors = 100
)

// Options are what the source need not say.
type Options struct {
	// Target is a processor such as gfx942, needed if the source has no .amdgcn_target.
	Target string
	// Wave64 is the wave size on gfx11 of code whose descriptor does not give one.
	Wave64 bool
	// Symbols are defined before the first line.
	Symbols map[string]int64
	// IncludeFolders are the first places where .include looks.
	IncludeFolders []string
	// ReadFile reads the files of .include. If it is nil, .include is an error.
	ReadFile func(path string) ([]byte, error)
}

// Program is an assembled file.
type Program struct {
	// Object has source lines: those of .loc directives, or else the assembly's own.
	Object *codeobj.Object
	lines  []placedLine
}

type placedLine struct {
	address uint64
	codeobj.Location
}

// Line returns the line of assembly that the instruction at an address is on.
// For one that a macro made, that is the line that called the macro.
func (p *Program) Line(address uint64) codeobj.Location {
	i, found := slices.BinarySearchFunc(p.lines, address, func(l placedLine, address uint64) int { return cmp.Compare(l.address, address) })
	if !found {
		i--
	}
	if i < 0 {
		return codeobj.Location{}
	}
	return p.lines[i].Location
}

// Error is a fault at one place in the source.
type Error struct {
	codeobj.Location
	Column  int
	Message string
	cause   error
}

func (e *Error) Unwrap() error { return e.cause }

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Location, e.Column, e.Message) }

// An assembler makes one pass over the source. What depends on later lines is
// left as a fixup, which never changes a size.
type assembler struct {
	options   Options
	processor codeobj.Processor
	version   int
	wave64    bool
	// kernelWave64 has the wave sizes that descriptors give, which follow the code that needs them.
	kernelWave64 map[string]bool

	input
	sections
	symbols
	debug
	fixups []func()

	line    line // the statement being assembled
	errors  []error
	stopped bool
}

// Assemble assembles a file. The error joins an *Error for each fault.
func Assemble(name string, source []byte, options Options) (*Program, error) {
	lines, err := splitLines(name, source)
	if err != nil {
		return nil, err
	}
	var processor codeobj.Processor
	if options.Target != "" {
		if processor, err = codeobj.ParseProcessor(options.Target); err != nil {
			return nil, err
		}
	}
	pass := func(bareNames bool) *assembler {
		a := &assembler{options: options, processor: processor, version: codeobj.NewestVersion, input: input{bareNames: bareNames}}
		a.start(lines)
		a.run(lines)
		a.finish()
		return a
	}
	a := pass(true)
	if len(a.errors) > 0 && a.hidCounter {
		// The source is for an older LLVM. Sparing only the counters would
		// leave its other macros with a meaning that their author never saw.
		a = pass(false)
	}
	if len(a.errors) > 0 {
		return nil, errors.Join(a.errors...)
	}
	if a.processor.Name == "" {
		return nil, fmt.Errorf("%s: %w", name, errNoTarget)
	}
	return a.link(name)
}

func (a *assembler) start(lines []line) {
	a.macros, a.byName, a.sectionsByName = map[string]*macro{}, map[string]*symbol{}, map[string]*section{}
	a.localLabels, a.files = map[string]int{}, map[int]sourceFile{}
	a.current = a.sectionNamed(".text")
	a.current.Align = 4
	a.kernelWave64, a.wave64 = map[string]bool{}, a.options.Wave64
	a.findWaveSizes(lines)
	for _, name := range []string{nextFreeVGPR, nextFreeSGPR} {
		a.symbolNamed(name).value = &expr.Value{}
	}
	for name, value := range a.options.Symbols {
		a.symbolNamed(name).value = &expr.Value{Offset: value}
	}
}

func (a *assembler) finish() {
	for _, fixup := range a.fixups {
		if !a.stopped {
			fixup()
		}
	}
	slices.SortStableFunc(a.errors, func(x, y error) int {
		p, _ := errors.AsType[*Error](x)
		q, _ := errors.AsType[*Error](y)
		return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line))
	})
	if len(a.errors) >= maxErrors {
		a.errors = append(a.errors, fmt.Errorf("stopped after %d errors", maxErrors))
	}
}

func (a *assembler) link(name string) (*Program, error) {
	a.writeDebugSections()
	object := &link.Object{ABIVersion: uint8(a.version - codeobj.ABIVersionBias), Flags: a.processor.Flags(), Symbols: a.listedSymbols()}
	for _, s := range a.sectionOrder {
		object.Sections = append(object.Sections, &s.Section)
	}
	linked, err := object.Link()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	program := &Program{}
	for _, s := range a.sectionOrder {
		for _, row := range s.assemblyRows {
			program.lines = append(program.lines, placedLine{s.Address + row.offset, row.Location})
		}
	}
	slices.SortStableFunc(program.lines, func(x, y placedLine) int { return cmp.Compare(x.address, y.address) })
	program.Object, err = codeobj.Parse(name, linked)
	return program, err
}

// A fatal error ends the pass, because going on would only repeat it.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

var errNoTarget = advice.With(advice.With(
	errors.New(`the target is not known; start with a line such as .amdgcn_target "`+codeobj.Triple+`gfx942"`),
	"target", "or give --target"), "chip", "or give --chip")

// report records an error of a line. One without a column is put at the line's start.
func (a *assembler) report(at line, err error) {
	if err == nil || a.stopped {
		return
	}
	e := &Error{Location: at.Location, Column: expr.NewScanner(at.text, nil).Pos() + 1, Message: err.Error(), cause: err}
	if syntax, ok := errors.AsType[*expr.Error](err); ok {
		e.Column, e.Message = syntax.Column, syntax.Message
	}
	if at.caller != nil {
		e.Message += fmt.Sprintf(" (in a macro called at %s)", *at.caller)
	}
	if last := len(a.errors) - 1; last < 0 || a.errors[last].Error() != e.Error() {
		a.errors = append(a.errors, e)
	}
	_, isFatal := errors.AsType[fatal](err)
	a.stopped = isFatal || len(a.errors) >= maxErrors
}

// later runs a step of the current statement after the pass, when every symbol is known.
func (a *assembler) later(step func() error) {
	at := a.line
	a.fixups = append(a.fixups, func() { a.report(at, step()) })
}

// statement assembles labels followed by a conditional, assignment, directive, macro call or instruction.
func (a *assembler) statement(s *expr.Scanner, rest *block) error {
	for !s.Done() {
		if handled, err := a.conditional(s, rest); handled {
			return err
		}
		start := s.Pos()
		name, err := readLabelName(s)
		switch {
		case err != nil:
			return err
		case s.Accept(":"):
			if err := a.defineLabel(name); err != nil {
				return s.ErrorAt(start, "%v", err)
			}
		case s.Accept("="):
			return finished(s, a.assign(s, name, start))
		case a.macros[name] != nil:
			return a.call(a.macros[name], s)
		case name[0] == '.':
			return a.directive(name, s, rest, start)
		default:
			return a.instruction(start)
		}
	}
	return nil
}

// finished passes err on, or else makes sure that the line holds nothing more.
func finished(s *expr.Scanner, err error) error {
	if err == nil && !s.Done() {
		return s.Unexpected("the end of the line")
	}
	return err
}

func (a *assembler) arch() (isa.Arch, error) {
	if a.processor.Name == "" {
		return isa.Arch{}, fatal{errNoTarget}
	}
	target, err := a.processor.Target()
	if err != nil {
		return isa.Arch{}, fatal{err}
	}
	return isa.Arch{Target: target, Wave64: a.wave64}, nil
}

func (s *section) isCode() bool { return s.Flags&elf.SHF_EXECINSTR != 0 }
