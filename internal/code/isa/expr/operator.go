package expr

// operator is a binary operator or a two-argument function.
type operator struct {
	token      string
	precedence int
	apply      func(a, b int64) int64
	divides    bool
}

var (
	plus  = &operator{token: "+", precedence: 4, apply: func(a, b int64) int64 { return a + b }}
	minus = &operator{token: "-", precedence: 4, apply: func(a, b int64) int64 { return a - b }}
	xor   = &operator{token: "^", precedence: 5, apply: func(a, b int64) int64 { return a ^ b }}
	or    = &operator{token: "|", precedence: 5, apply: func(a, b int64) int64 { return a | b }}
	// isZero is unary "!", with a right operand of 0.
	isZero = &operator{apply: func(a, _ int64) int64 { return truth(a == 0) }}
)

// operators has GNU as's precedence, in which | binds tighter than +, and a
// true comparison is -1. Longer tokens come before their prefixes.
var operators = []*operator{
	{token: "||", precedence: 1, apply: func(a, b int64) int64 { return truth(a != 0 || b != 0) }},
	{token: "&&", precedence: 2, apply: func(a, b int64) int64 { return truth(a != 0 && b != 0) }},
	{token: "<<", precedence: 6, apply: func(a, b int64) int64 { return a << (b & 63) }},
	{token: ">>", precedence: 6, apply: func(a, b int64) int64 { return int64(uint64(a) >> (b & 63)) }},
	{token: "==", precedence: 3, apply: func(a, b int64) int64 { return -truth(a == b) }},
	{token: "!=", precedence: 3, apply: func(a, b int64) int64 { return -truth(a != b) }},
	{token: "<>", precedence: 3, apply: func(a, b int64) int64 { return -truth(a != b) }},
	{token: "<=", precedence: 3, apply: func(a, b int64) int64 { return -truth(a <= b) }},
	{token: ">=", precedence: 3, apply: func(a, b int64) int64 { return -truth(a >= b) }},
	{token: "<", precedence: 3, apply: func(a, b int64) int64 { return -truth(a < b) }},
	{token: ">", precedence: 3, apply: func(a, b int64) int64 { return -truth(a > b) }},
	plus, minus, or, xor,
	{token: "&", precedence: 5, apply: func(a, b int64) int64 { return a & b }},
	{token: "!", precedence: 5, apply: func(a, b int64) int64 { return a | ^b }},
	{token: "*", precedence: 6, apply: func(a, b int64) int64 { return a * b }},
	{token: "/", precedence: 6, apply: func(a, b int64) int64 { return a / b }, divides: true},
	{token: "%", precedence: 6, apply: func(a, b int64) int64 { return a % b }, divides: true},
}

// functions fold their arguments from the left. Compilers use them to work out
// a kernel's register counts from those of its callees.
var functions = map[string]*operator{
	"max":     {apply: func(a, b int64) int64 { return max(a, b) }},
	"or":      or,
	"alignto": {apply: func(a, b int64) int64 { return (a + b - 1) / b * b }, divides: true},
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// combine applies the operator, and reports false for a division by zero.
func (op *operator) combine(left, right Value, symbols Symbols) (Value, bool) {
	if op.divides && right.IsConstant() && right.Offset == 0 {
		return Value{}, false
	}
	if left.IsConstant() && right.IsConstant() {
		return Value{Offset: op.apply(left.Offset, right.Offset)}, true
	}
	if op == plus || op == minus {
		if sum, ok := addAddresses(left, right, op == minus, symbols); ok {
			return sum, true
		}
	}
	return Value{Opaque: true, pending: &operation{op, left, right}}, true
}

// addAddresses adds or subtracts, if the result has at most one symbol of each sign.
func addAddresses(a, b Value, subtract bool, symbols Symbols) (Value, bool) {
	if a.Opaque || b.Opaque || subtract && b.Variant != "" {
		return Value{}, false
	}
	if subtract {
		b = Value{Offset: -b.Offset, Symbol: b.Minus, Minus: b.Symbol}
	}
	if a.Symbol != "" && b.Symbol != "" || a.Minus != "" && b.Minus != "" {
		return Value{}, false
	}
	sum := Value{
		Offset:  a.Offset + b.Offset,
		Symbol:  a.Symbol + b.Symbol,
		Variant: a.Variant + b.Variant,
		Minus:   a.Minus + b.Minus,
	}
	if sum.Symbol != "" && sum.Minus != "" && sum.Variant == "" {
		if distance, known := symbols.Distance(sum.Minus, sum.Symbol); known {
			return Value{Offset: sum.Offset + distance}, true
		}
	}
	return sum, true
}
