package expr

import (
	"errors"
	"strings"
	"testing"
)

// labels maps names to addresses in one section; "four" is absolute.
type labels map[string]int64

func (labels) Lookup(name string) Value {
	if name == "four" {
		return Value{Offset: 4}
	}
	return Value{Symbol: name}
}

func (l labels) Distance(from, to string) (int64, bool) {
	a, knowsFrom := l[from]
	b, knowsTo := l[to]
	return b - a, knowsFrom && knowsTo
}

func TestValues(t *testing.T) {
	for text, want := range map[string]Value{
		"1 + 2 * 3":           {Offset: 7},
		"1 + 2 | 1":           {Offset: 4},
		"2 * 1 << 2":          {Offset: 8},
		"-7 / 2":              {Offset: -3},
		"-1 >> 60":            {Offset: 15},
		"3 > 2":               {Offset: -1},
		"3 && 2":              {Offset: 1},
		"!0 + ~0":             {Offset: 0},
		"010 + 0b11 + 0x1F":   {Offset: 42},
		"0ffh + 1ULL":         {Offset: 256},
		`'a' + '\n'`:          {Offset: 107},
		"max(1, four, 2)":     {Offset: 4},
		"alignto(5, four)":    {Offset: 8},
		"(end - start) / 4":   {Offset: 3},
		"1b + 4":              {Offset: 4, Symbol: "1b"},
		"f@rel32@lo+4":        {Offset: 4, Symbol: "f", Variant: "rel32@lo"},
		"later - start + 1":   {Offset: 1, Symbol: "later", Minus: "start"},
		"0xffffffffffffffff ": {Offset: -1},
	} {
		s := NewScanner(text, labels{"start": 4, "end": 16})
		if got, err := s.Expr(); err != nil || got != want || !s.Done() {
			t.Errorf("%s = %+v, %v, leaving %q; want %+v", text, got, err, s.Rest(), want)
		}
	}
}

func TestEvalFinishesForwardReferences(t *testing.T) {
	v, err := NewScanner("((later - start) >> 2) + 1", labels{}).Expr()
	if err != nil || !v.Opaque {
		t.Fatalf("got %+v, %v; want an opaque value", v, err)
	}
	if got := v.Eval(labels{"start": 8, "later": 48}); got != (Value{Offset: 11}) {
		t.Errorf("got %+v, want 11", got)
	}
}

func TestErrorsHaveColumns(t *testing.T) {
	for text, column := range map[string]int{
		"1 / (2 - 2)": 5, "(1": 3, "1 + ": 5, "09": 1, "1 + unknown": 1, `"open`: 1, `'\q'`: 2,
		strings.Repeat("(", 2*maxTerms): maxTerms + 1,
	} {
		_, err := NewScanner(text, nil).Int()
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Column != column {
			t.Errorf("%.20s: got %v, want an error in column %d", text, err, column)
		}
	}
}

func TestFloatAndQuoted(t *testing.T) {
	s := NewScanner(`- 1.5e1 0x1p-1 "a\x41\101\"" 7`, nil)
	a, _ := s.Float()
	b, _ := s.Float()
	text, err := s.Quoted()
	_, integerIsFloat := s.Float()
	if a != -15 || b != 0.5 || text != `aAA"` || err != nil || integerIsFloat {
		t.Errorf("got %v, %v, %q, %v, %v", a, b, text, err, integerIsFloat)
	}
}

func FuzzExpr(f *testing.F) {
	f.Add("max(a - b, 1) << 'x' % -0x10")
	f.Fuzz(func(t *testing.T, text string) {
		v, err := NewScanner(text, labels{}).Expr()
		if fault, ok := errors.AsType[*Error](err); err != nil && (!ok || fault.Column > len(text)+1) {
			t.Fatalf("error %v has no place in the text", err)
		}
		v.Eval(labels{"a": 1, "b": 1})
	})
}
