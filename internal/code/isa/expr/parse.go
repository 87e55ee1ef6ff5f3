package expr

import (
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/limit"
)

// maxTerms bounds an expression, and with it the depth of recursion.
const maxTerms = 10000

// Int reads an expression whose value must be known now.
func (s *Scanner) Int() (int64, error) {
	start := s.Pos()
	v, err := s.Expr()
	if err == nil && !v.IsConstant() {
		err = s.ErrorAt(start, "expected a constant, but the value of %q is not known here", strings.TrimSpace(s.text[start:s.pos]))
	}
	return v.Offset, err
}

// Expr reads an expression.
func (s *Scanner) Expr() (Value, error) {
	s.terms = 0
	return s.binary(1)
}

// Term reads an expression without binary operators outside parentheses, as
// needed between the bars of an absolute value.
func (s *Scanner) Term() (Value, error) {
	s.terms = 0
	return s.unary()
}

func (s *Scanner) binary(minPrecedence int) (Value, error) {
	left, err := s.unary()
	for err == nil {
		op := s.peekOperator()
		if op == nil || op.precedence < minPrecedence {
			break
		}
		s.pos += len(op.token)
		left, err = s.rightOperand(op, left, op.precedence+1)
	}
	return left, err
}

func (s *Scanner) rightOperand(op *operator, left Value, minPrecedence int) (Value, error) {
	start := s.Pos()
	right, err := s.binary(minPrecedence)
	if err != nil {
		return Value{}, err
	}
	result, ok := op.combine(left, right, s.symbols)
	if !ok {
		return Value{}, s.ErrorAt(start, "division by zero")
	}
	return result, nil
}

func (s *Scanner) peekOperator() *operator {
	rest := s.Rest()
	for _, op := range operators {
		if strings.HasPrefix(rest, op.token) {
			return op
		}
	}
	return nil
}

func (s *Scanner) unary() (Value, error) {
	if s.terms++; s.terms > maxTerms {
		return Value{}, s.Errorf("%v", limit.Errorf("the expression has more than %d terms", maxTerms))
	}
	sign := s.Peek()
	if !strings.ContainsRune("+-~!", rune(sign)) {
		return s.primary()
	}
	s.pos++
	v, err := s.unary()
	switch sign {
	case '-':
		v, _ = minus.combine(Value{}, v, s.symbols)
	case '~':
		v, _ = xor.combine(v, Value{Offset: -1}, s.symbols)
	case '!':
		v, _ = isZero.combine(v, Value{}, s.symbols)
	}
	return v, err
}

func (s *Scanner) primary() (Value, error) {
	switch c := s.Peek(); {
	case s.Accept("("):
		v, err := s.binary(1)
		if err != nil {
			return v, err
		}
		return v, s.Expect(")")
	case isDigit(c):
		return s.number()
	case c == '\'':
		return s.character()
	case c == '"':
		name, err := s.Quoted()
		if err != nil {
			return Value{}, err
		}
		return s.symbol(name)
	}
	name := s.Ident()
	if name == "" {
		return Value{}, s.Unexpected("an expression")
	}
	if steps := s.function(name); steps != nil && s.Accept("(") {
		return s.call(steps)
	}
	return s.symbol(name)
}

func (s *Scanner) function(name string) (steps []*operator) {
	if function := functions[name]; function != nil {
		return []*operator{function}
	}
	if more, ok := s.symbols.(Functions); ok {
		for _, apply := range more.Function(name) {
			steps = append(steps, &operator{apply: apply})
		}
	}
	return steps
}

func (s *Scanner) call(steps []*operator) (Value, error) {
	result, err := s.binary(1)
	for i := 0; err == nil && s.Accept(","); i++ {
		result, err = s.rightOperand(steps[min(i, len(steps)-1)], result, 1)
	}
	if err != nil {
		return result, err
	}
	return result, s.Expect(")")
}

func (s *Scanner) symbol(name string) (Value, error) {
	var variant []string
	for s.Accept("@") {
		part := s.Ident()
		if part == "" {
			return Value{}, s.Unexpected("a relocation specifier")
		}
		variant = append(variant, strings.ToLower(part))
	}
	if variant != nil {
		return Value{Symbol: name, Variant: strings.Join(variant, "@")}, nil
	}
	return s.symbols.Lookup(name), nil
}

func (s *Scanner) number() (Value, error) {
	start := s.pos
	word := s.word()
	last := len(word) - 1
	if (word[last] == 'b' || word[last] == 'f') && strings.Trim(word[:last], "0123456789") == "" {
		return s.symbols.Lookup(word), nil
	}
	digits := strings.TrimRight(word, "uUlL")
	n, err := strconv.ParseUint(digits, 0, 64)
	if hex, ok := strings.CutSuffix(strings.ToLower(word), "h"); ok {
		n, err = strconv.ParseUint(hex, 16, 64)
	}
	if err != nil || strings.ContainsAny(word, "_oO") {
		return Value{}, s.ErrorAt(start, "%q is not a 64-bit integer", word)
	}
	return Value{Offset: int64(n)}, nil
}

func (s *Scanner) character() (Value, error) {
	start := s.pos
	text, err := s.delimited('\'')
	if err != nil {
		return Value{}, err
	}
	if len(text) != 1 {
		return Value{}, s.ErrorAt(start, "a character constant holds one byte")
	}
	return Value{Offset: int64(text[0])}, nil
}
