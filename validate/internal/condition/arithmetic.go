package condition

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// A number is an operand, or else two numbers and what combines them. Arithmetic
// is exact, so that a difference of two timestamps may be negative.
type number struct {
	operand
	text        string
	operator    string
	left, right *number
}

// precedence lists the operators from the loosest, as Python has them.
var precedence = [][]string{{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}

// maxOperators bounds a condition's arithmetic, and so the size of its values.
const maxOperators = 1000

// relations says which results of big.Int.Cmp, each plus one, make a comparison hold.
var relations = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, "==": {false, true, false},
	">": {false, false, true}, ">=": {false, true, true}, "!=": {true, false, true},
}

// followsNumber reports whether a token can come after a number, but not after a condition.
func followsNumber(token string) bool {
	_, compares := relations[token]
	return compares || token == "in" || token == "not" || slices.Contains(slices.Concat(precedence...), token)
}

func (p *parser) numberTest() test {
	left := p.number()
	if _, compares := relations[p.peek()]; compares {
		return compare(left, p.next(), p.number())
	}
	if list := p.list(func() test { return compare(left, "==", p.number()) }); list != nil {
		return list
	}
	p.unexpected("a comparison of " + left.text)
	return always
}

func (p *parser) number() *number { return p.operation(0) }

func (p *parser) operation(level int) *number {
	if level == len(precedence) {
		return p.simpleNumber()
	}
	n := p.operation(level + 1)
	for slices.Contains(precedence[level], p.peek()) {
		n = p.combine(n, p.next(), p.operation(level+1))
	}
	return n
}

func (p *parser) combine(left *number, operator string, right *number) *number {
	if p.operators++; p.operators > maxOperators {
		p.failLimit("the condition has more than %d operators", maxOperators)
	}
	return &number{text: strings.Join([]string{left.text, operator, right.text}, " "), operator: operator, left: left, right: right}
}

func (p *parser) simpleNumber() *number {
	defer p.nest()()
	if p.accept("(") {
		defer p.expect(")")
		return p.number()
	}
	if p.accept("-") {
		return p.combine(&number{operand: constant(0)}, "-", p.simpleNumber())
	}
	word := p.word("a number")
	if word != "" && word[0] >= '0' && word[0] <= '9' {
		value, err := strconv.ParseUint(word, 0, 64)
		if err != nil {
			p.fail("%.40s is not a whole number of at most 64 bits", word)
		}
		return &number{operand: constant(value), text: word}
	}
	v := p.variable(word)
	if v >= 0 && (p.variables[v].Flag || p.variables[v].Text || p.variables[v].Names != nil) {
		p.fail("%s is not a number", word)
	}
	return &number{operand: operand{variable: v}, text: word}
}

func compare(a *number, relation string, b *number) test {
	if a.operator == "" && b.operator == "" {
		return compareOperands(a.operand, relation, b.operand)
	}
	holds := relations[relation]
	return func(s Source, among uint64) uint64 {
		return where(among, func(i int) bool {
			x, y := a.value(s, i), b.value(s, i)
			return x != nil && y != nil && holds[x.Cmp(y)+1]
		})
	}
}

func compareOperands(a operand, relation string, b operand) test {
	switch relation {
	case "==":
		return equal(a, b)
	case "!=":
		return not(equal(a, b))
	case "<":
		return less(a, b)
	case ">":
		return less(b, a)
	case "<=":
		return not(less(b, a))
	}
	return not(less(a, b))
}

// value is nil after a division by zero, or a shift by less than 0 or more than 64.
func (n *number) value(s Source, sample int) *big.Int {
	if n.operator == "" {
		return new(big.Int).SetUint64(n.column(s)[sample])
	}
	x, y := n.left.value(s, sample), n.right.value(s, sample)
	if x == nil || y == nil {
		return nil
	}
	const longestShift = 64
	switch shifts := y.IsUint64() && y.Uint64() <= longestShift; {
	case n.operator == "<<" && shifts:
		return x.Lsh(x, uint(y.Uint64()))
	case n.operator == ">>" && shifts:
		return x.Rsh(x, uint(y.Uint64()))
	case n.operator == "/" && y.Sign() != 0:
		return x.Div(x, y)
	case n.operator == "%" && y.Sign() != 0:
		return x.Mod(x, y)
	}
	if apply := total[n.operator]; apply != nil {
		return apply(x, x, y)
	}
	return nil
}

// total holds the operators that always have a value.
var total = map[string]func(result, x, y *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "&": (*big.Int).And, "|": (*big.Int).Or, "^": (*big.Int).Xor,
}
