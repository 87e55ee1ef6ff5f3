package asm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

type macro struct {
	name       string
	parameters []parameter
	body       []line
	calls      int // so far, for \+
}

type parameter struct {
	name, fallback   string
	required, vararg bool
}

func (a *assembler) defineMacro(s *expr.Scanner, rest *block) error {
	body, err := rest.takeUntil([]string{".macro"}, []string{".endm", ".endmacro"})
	if err != nil {
		return err
	}
	start := s.Pos()
	m := &macro{name: s.Ident(), body: body}
	if m.name == "" {
		return s.Unexpected("the macro's name")
	}
	if a.macros[m.name] != nil {
		return s.ErrorAt(start, "the macro %s is already defined", m.name)
	}
	for s.Accept(","); !s.Done(); s.Accept(",") {
		p, err := readParameter(s)
		if err != nil {
			return err
		}
		m.parameters = append(m.parameters, p)
	}
	a.macros[m.name] = m
	return nil
}

// readParameter reads NAME[:QUALIFIER][=DEFAULT].
func readParameter(s *expr.Scanner) (parameter, error) {
	p := parameter{name: s.Ident()}
	if p.name == "" {
		return p, s.Unexpected("a parameter's name")
	}
	if s.Accept(":") {
		p.required = s.AcceptIdent("req")
		p.vararg = !p.required && s.AcceptIdent("vararg")
		if !p.required && !p.vararg {
			return p, s.Unexpected("req or vararg")
		}
	}
	if !s.Accept("=") {
		return p, nil
	}
	var err error
	p.fallback, err = readPlainArgument(s)
	return p, err
}

// bindArguments reads a call's arguments, and returns the value of each parameter.
func (a *assembler) bindArguments(m *macro, s *expr.Scanner) (map[string]string, error) {
	values := map[string]string{}
	for position := 0; !s.Done(); position++ {
		start, i := s.Pos(), position
		if keyword := readKeyword(s); keyword != "" {
			i = slices.IndexFunc(m.parameters, func(p parameter) bool { return p.name == keyword })
			if i < 0 {
				return nil, s.ErrorAt(start, "%s has no parameter %s", m.name, keyword)
			}
		}
		if i >= len(m.parameters) {
			return nil, s.ErrorAt(start, "too many arguments: %s takes %d", m.name, len(m.parameters))
		}
		start = s.Pos()
		value, err := a.readArgument(s, m.parameters[i].vararg && position == len(m.parameters)-1)
		if err != nil {
			return nil, err
		}
		if s.Pos() > start { // "" is a value, but nothing at all leaves the default
			values[m.parameters[i].name] = value
		}
		s.Accept(",")
	}
	for _, p := range m.parameters {
		switch _, given := values[p.name]; {
		case given:
		case p.required:
			return nil, fmt.Errorf("%s needs a value for %s", m.name, p.name)
		default:
			values[p.name] = p.fallback
		}
	}
	return values, nil
}

func (a *assembler) call(m *macro, s *expr.Scanner) error {
	values, err := a.bindArguments(m, s)
	if err != nil {
		return err
	}
	lines, err := a.substitute(m.body, values, m.calls)
	if err != nil {
		return err
	}
	a.calls++
	m.calls++
	caller := a.line.origin()
	for i := range lines {
		lines[i].caller = &caller
	}
	defer a.allowExit()()
	return a.expand(lines)
}

// allowExit starts a macro or repetition, which .exitm may leave. Its result ends it.
func (a *assembler) allowExit() (end func()) {
	a.exitable++
	return func() {
		a.exitable--
		a.leaving = false
	}
}

func (a *assembler) exitMacro(*expr.Scanner) error {
	if a.exitable == 0 {
		return errors.New(".exitm must be in a macro")
	}
	a.leaving = true
	return nil
}

func (a *assembler) purgeMacro(s *expr.Scanner) error {
	name := s.Ident()
	if a.macros[name] == nil {
		return fmt.Errorf("there is no macro %q", name)
	}
	delete(a.macros, name)
	return nil
}

func setAltMacro(on bool) handler {
	return func(a *assembler, _ *expr.Scanner) error {
		a.altMacro = on
		return nil
	}
}
