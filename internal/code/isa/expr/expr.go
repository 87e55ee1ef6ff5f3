// Package expr scans assembly text and evaluates its integer expressions, with
// the operators and precedence of LLVM's assembler.
package expr

import (
	"fmt"
	"slices"
)

// Error is a fault at one place in a line of text.
type Error struct {
	Column  int // in bytes, from 1
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

// Value is the result of an expression: Symbol@Variant - Minus + Offset.
type Value struct {
	Offset  int64
	Symbol  string // the symbol whose address is added, if any
	Variant string // its relocation specifier, such as "rel32@lo"
	Minus   string // the symbol whose address is subtracted, if any
	// Opaque marks the result of any other arithmetic on addresses. It has a
	// value only once Symbols.Distance knows the distances in it; see Eval.
	Opaque  bool
	pending *operation
}

// operation is arithmetic that had to wait for its operands.
type operation struct {
	apply       *operator
	left, right Value
}

// IsConstant reports whether the value is just Offset.
func (v Value) IsConstant() bool { return v.Symbol == "" && v.Minus == "" && !v.Opaque }

// Names returns the symbols that the value still depends on.
func (v Value) Names() []string {
	if v.pending != nil {
		return append(v.pending.left.Names(), v.pending.right.Names()...)
	}
	return slices.DeleteFunc([]string{v.Symbol, v.Minus}, func(name string) bool { return name == "" })
}

// Symbols gives meaning to the names in an expression, which include "." and
// local label references such as "1b".
type Symbols interface {
	// Lookup returns a constant for an absolute symbol, and Value{Symbol: name}
	// for a label or a name that is not defined yet.
	Lookup(name string) Value
	// Distance returns to - from, if both are known and in one section.
	Distance(from, to string) (int64, bool)
}

// Functions may be implemented by Symbols, to add functions that depend on the target.
type Functions interface {
	// Function returns the steps that fold a call's arguments from the left, or
	// nil if there is no such function.
	Function(name string) []func(a, b int64) int64
}

// Eval works a value out again, now that symbols may know more than they did
// when it was read. What is still unknown stays in the result.
func (v Value) Eval(symbols Symbols) Value {
	if v.pending != nil {
		p := v.pending
		result, ok := p.apply.combine(p.left.Eval(symbols), p.right.Eval(symbols), symbols)
		if !ok {
			return v
		}
		return result
	}
	result := Value{Offset: v.Offset}
	if v.Symbol != "" {
		address := Value{Symbol: v.Symbol, Variant: v.Variant}
		if v.Variant == "" {
			address = symbols.Lookup(v.Symbol)
		}
		result, _ = plus.combine(result, address, symbols)
	}
	if v.Minus != "" {
		result, _ = minus.combine(result, symbols.Lookup(v.Minus), symbols)
	}
	return result
}

// noSymbols is the table of a line that stands alone.
type noSymbols struct{}

func (noSymbols) Lookup(name string) Value           { return Value{Symbol: name} }
func (noSymbols) Distance(_, _ string) (int64, bool) { return 0, false }
