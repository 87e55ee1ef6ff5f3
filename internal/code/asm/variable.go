package asm

import (
	"errors"
	"math"
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// maxLookupDepth bounds a chain of variables that are defined by later ones.
const maxLookupDepth = 1000

// variable returns a variable's value, as far as it is known.
func (a *assembler) variable(s *symbol) expr.Value {
	if !s.value.IsConstant() && s.triedAt != a.definitions && a.lookupDepth < maxLookupDepth {
		s.triedAt = a.definitions
		a.lookupDepth++
		*s.value = a.evalAgain(*s.value)
		a.lookupDepth--
	}
	// Passing an unfinished expression on by name keeps others that use it small.
	switch {
	case !s.value.Opaque:
	case s.anonymous:
		return expr.Value{Symbol: s.Name}
	default:
		s.value = &expr.Value{Symbol: a.hold(*s.value)}
	}
	return *s.value
}

// hold returns a name for a value, which no later assignment changes.
func (a *assembler) hold(v expr.Value) string {
	s := a.anonymousSymbol()
	s.value = &v
	return s.Name
}

// forwardReferences gives meaning to names that were used before they were defined.
// As in LLVM, each stands for its first definition.
type forwardReferences struct{ *assembler }

func (f forwardReferences) Lookup(name string) expr.Value {
	if s := f.byName[name]; s != nil && s.first != nil {
		return f.variable(s.first)
	}
	return f.assembler.Lookup(name)
}

// evalAgain works on a value that an earlier line left unfinished.
func (a *assembler) evalAgain(v expr.Value) expr.Value { return v.Eval(forwardReferences{a}) }

func (a *assembler) isUndefined(name string) bool {
	s := a.byName[name]
	return s == nil || !s.isDefined()
}

// hasMeaning is the test of .ifdef, for which setting a variable to an undefined name undefines it.
func (a *assembler) hasMeaning(name string) bool {
	return !a.isUndefined(name) && !slices.ContainsFunc(a.Lookup(name).Names(), a.isUndefined)
}

func (a *assembler) set(s *expr.Scanner) error {
	start := s.Pos()
	name, err := readName(s)
	if err == nil {
		err = s.Expect(",")
	}
	if err != nil {
		return err
	}
	return a.assign(s, name, start)
}

func (a *assembler) assign(s *expr.Scanner, name string, start int) error {
	if name == "." {
		return a.origin(s)
	}
	value, err := readValue(s)
	if err != nil {
		return err
	}
	symbol := a.symbolNamed(name)
	if symbol.Section != nil {
		return s.ErrorAt(start, "%v", symbol.redefined())
	}
	if symbol.value != nil && symbol.first == nil {
		first := *symbol
		symbol.first = &first
	}
	symbol.value, symbol.definedAt = &value, a.line.Location
	a.definitions++
	return nil
}

// readValue reads an expression or a float, which LLVM turns into a double's bits before it applies a sign.
func readValue(s *expr.Scanner) (expr.Value, error) {
	f, isFloat := s.Float()
	if !isFloat {
		return s.Expr()
	}
	bits := int64(math.Float64bits(math.Abs(f)))
	if math.Signbit(f) {
		bits = -bits
	}
	return expr.Value{Offset: bits}, nil
}

// ParseDefinition reads NAME=VALUE, as the --defsym of assemblers takes it.
func ParseDefinition(text string) (name string, value int64, err error) {
	s := expr.NewScanner(text, nil)
	name = s.Ident()
	if name == "" || name == "." || !s.Accept("=") {
		return "", 0, errors.New("expected NAME=VALUE, such as batch_size=8")
	}
	value, err = s.Int()
	return name, value, finished(s, err)
}
