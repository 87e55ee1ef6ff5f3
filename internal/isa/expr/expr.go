// Package expr scans assembly text and evaluates its integer expressions, with
// the operators and precedence of LLVM's assembler.
package expr

import "fmt"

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
	// value only once Symbols.Distance knows the distances in it.
	Opaque bool
}

// IsConstant reports whether the value is just Offset.
func (v Value) IsConstant() bool { return v.Symbol == "" && v.Minus == "" && !v.Opaque }

// Symbols gives meaning to the names in an expression, which include "." and
// local label references such as "1b".
type Symbols interface {
	// Lookup returns a constant for an absolute symbol, and Value{Symbol: name}
	// for a label or a name that is not defined yet.
	Lookup(name string) Value
	// Distance returns to - from, if both are known and in one section.
	Distance(from, to string) (int64, bool)
}
