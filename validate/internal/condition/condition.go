// Package condition parses the conditions of a rule file and evaluates them on
// 64 samples at a time, one to each bit of a mask.
package condition

import "math/bits"

// Width is how many samples are evaluated together.
const Width = 64

// Column holds one variable's value in each sample.
type Column [Width]uint64

// Variable is something that a condition can name.
type Variable struct {
	Name  string
	Flag  bool // it is true or false, and stands alone
	Text  bool
	Names []string // of an enum's values, by number
}

// Source gives the values of variables, by their index in the list given to Parse.
type Source interface {
	Column(variable int) *Column
	Flag(variable int) uint64
	Text(variable, sample int) string
}

// Condition is a parsed condition.
type Condition struct {
	Text      string
	Variables []int // those that it names, in order of appearance
	test      test
}

// A test returns those samples of among for which it holds.
type test func(s Source, among uint64) uint64

// Select returns those samples of among for which the condition holds.
func (c *Condition) Select(s Source, among uint64) uint64 { return c.test(s, among) }

func always(_ Source, among uint64) uint64 { return among }

func not(t test) test {
	return func(s Source, among uint64) uint64 { return among &^ t(s, among) }
}

func all(tests []test) test {
	return func(s Source, among uint64) uint64 {
		for i := 0; i < len(tests) && among != 0; i++ {
			among = tests[i](s, among)
		}
		return among
	}
}

func either(tests []test) test {
	return func(s Source, among uint64) uint64 {
		rest := among
		for i := 0; i < len(tests) && rest != 0; i++ {
			rest &^= tests[i](s, rest)
		}
		return among &^ rest
	}
}

func isSet(variable int) test {
	return func(s Source, among uint64) uint64 { return among & s.Flag(variable) }
}

// An operand is a variable, or else a constant spread over a column.
type operand struct {
	variable int
	constant *Column
}

func constant(value uint64) operand {
	column := new(Column)
	for i := range column {
		column[i] = value
	}
	return operand{constant: column}
}

func (o operand) column(s Source) *Column {
	if o.constant != nil {
		return o.constant
	}
	return s.Column(o.variable)
}

func less(a, b operand) test {
	return func(s Source, among uint64) (holds uint64) {
		x, y := a.column(s), b.column(s)
		for i := Width - 1; i >= 0; i-- {
			_, borrow := bits.Sub64(x[i], y[i], 0)
			holds, _ = bits.Add64(holds, holds, borrow)
		}
		return holds & among
	}
}

func equal(a, b operand) test {
	return func(s Source, among uint64) (holds uint64) {
		x, y := a.column(s), b.column(s)
		for i := Width - 1; i >= 0; i-- {
			_, borrow := bits.Sub64(x[i]^y[i], 1, 0)
			holds, _ = bits.Add64(holds, holds, borrow)
		}
		return holds & among
	}
}

// where returns those samples of among for which a test of one sample holds.
func where(among uint64, test func(sample int) bool) (holds uint64) {
	for ; among != 0; among &= among - 1 {
		if i := bits.TrailingZeros64(among); test(i) {
			holds |= 1 << i
		}
	}
	return holds
}

// oneOf tests an enum against a set that holds value v in bit v.
func oneOf(variable int, set uint64) test {
	return func(s Source, among uint64) (holds uint64) {
		x := s.Column(variable)
		for ; among != 0; among &= among - 1 {
			i := bits.TrailingZeros64(among) % Width
			holds |= set >> x[i] & 1 << i
		}
		return holds
	}
}
