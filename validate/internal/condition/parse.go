package condition

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/base/suggest"
)

const maxDepth = 100

var tokenPattern = regexp.MustCompile(`[\w.]+|"[^"]*"|'[^']*'|[=!<>]=|<<|>>|[^\s\p{Zs}]`)

var wordPattern = regexp.MustCompile(`^[\w.]`)

// parser reads by recursive descent. Its first error sticks and ends the tokens.
type parser struct {
	tokens    []string
	variables []Variable
	named     []int
	depth     int
	operators int
	err       error
}

// Parse reads a condition. An empty one always holds.
//
//	condition = term {"or" term}
//	term      = factor {"and" factor}
//	factor    = "not" factor | "(" condition ")" | flag
//	          | number ("==" | "!=" | "<" | "<=" | ">" | ">=") number
//	          | (enum | text) ("==" | "!=") value
//	          | text ("contains" | "matches") value
//	          | (number | enum | text) ["not"] "in" "[" value {"," value} "]"
//	number    = constant | variable | "(" number ")" | "-" number | number operator number
func Parse(text string, variables []Variable) (*Condition, error) {
	p := parser{tokens: tokenPattern.FindAllString(text, -1), variables: variables}
	c := &Condition{Text: strings.Join(strings.Fields(text), " "), test: always}
	if len(p.tokens) > 0 {
		c.test = p.condition()
	}
	if len(p.tokens) > 0 {
		p.unexpected(`"and" or "or"`)
	}
	c.Variables = p.named
	return c, p.err
}

func (p *parser) fail(format string, args ...any) {
	p.err, p.tokens = cmp.Or(p.err, fmt.Errorf(format, args...)), nil
}

func (p *parser) unexpected(wanted string) {
	if len(p.tokens) == 0 {
		p.fail("the condition ends where %s should be", wanted)
	} else {
		p.fail("found %q where %s should be", p.tokens[0], wanted)
	}
}

func (p *parser) failLimit(format string, most int) { p.fail("%v", limit.Errorf(format, most)) }

// nest goes one level deeper, and returns what comes back.
func (p *parser) nest() (leave func()) {
	if p.depth++; p.depth > maxDepth {
		p.failLimit("the condition is nested more than %d deep", maxDepth)
	}
	return func() { p.depth-- }
}

// peek returns the next token, or "" at the end.
func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) next() string {
	token := p.peek()
	p.accept(token)
	return token
}

func (p *parser) accept(token string) bool {
	found := len(p.tokens) > 0 && p.tokens[0] == token
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.unexpected(strconv.Quote(token))
	}
}

func (p *parser) word(wanted string) string {
	if !wordPattern.MatchString(p.peek()) {
		p.unexpected(wanted)
	}
	return p.next()
}

func (p *parser) condition() test { return p.series("or", either, p.term) }

func (p *parser) term() test { return p.series("and", all, p.factor) }

func (p *parser) series(separator string, join func([]test) test, item func() test) test {
	tests := []test{item()}
	for p.accept(separator) {
		tests = append(tests, item())
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return join(tests)
}

func (p *parser) factor() test {
	defer p.nest()()
	switch v := p.find(p.peek()); {
	case p.accept("not"):
		return not(p.factor())
	case p.opensCondition():
		p.expect("(")
		defer p.expect(")")
		return p.condition()
	case v >= 0 && p.variables[v].Flag:
		return isSet(p.variable(p.next()))
	case v >= 0 && p.variables[v].Text:
		return p.textTest(p.variable(p.next()))
	case v >= 0 && p.variables[v].Names != nil:
		return p.enumTest(p.variable(p.next()))
	case !wordPattern.MatchString(p.peek()) && p.peek() != "(" && p.peek() != "-":
		p.unexpected("a variable")
	}
	return p.numberTest()
}

// opensCondition tells the parenthesis of a condition from that of a number, by what follows its end.
func (p *parser) opensCondition() bool {
	if p.peek() != "(" {
		return false
	}
	open := 0
	for i, token := range p.tokens {
		switch token {
		case "(":
			open++
		case ")":
			open--
		}
		if open == 0 {
			return i+1 == len(p.tokens) || !followsNumber(p.tokens[i+1])
		}
	}
	return true
}

func (p *parser) find(name string) int {
	return slices.IndexFunc(p.variables, func(v Variable) bool { return v.Name == name })
}

func (p *parser) variable(name string) int {
	v := p.find(name)
	if v < 0 {
		var names []string
		for _, known := range p.variables {
			names = append(names, known.Name)
		}
		p.fail("unknown variable %.40q; did you mean %s?", name, suggest.Nearest(name, names))
	} else if !slices.Contains(p.named, v) {
		p.named = append(p.named, v)
	}
	return v
}

// list reads "in" or "not in" and the items that follow. It returns nil if neither is next.
func (p *parser) list(item func() test) test {
	negated := p.accept("not")
	if !negated && p.peek() != "in" {
		return nil
	}
	p.expect("in")
	p.expect("[")
	listed := p.series(",", either, item)
	if p.expect("]"); negated {
		return not(listed)
	}
	return listed
}

func (p *parser) enumTest(v int) test {
	if p.accept("==") {
		return oneOf(v, p.enumBit(v))
	}
	if p.accept("!=") {
		return not(oneOf(v, p.enumBit(v)))
	}
	// One test of the whole set is faster than one for each name.
	negated, set := p.peek() == "not", uint64(0)
	if p.list(func() test { set |= p.enumBit(v); return always }) == nil {
		p.unexpected(`"==", "!=" or "in"`)
	}
	if negated {
		return not(oneOf(v, set))
	}
	return oneOf(v, set)
}

func (p *parser) enumBit(v int) uint64 {
	enum := p.variables[v]
	name := p.word("a " + enum.Name)
	value := slices.Index(enum.Names, name)
	if value < 0 {
		p.fail("unknown %s %.40q; the choices are %s", enum.Name, name, strings.Join(enum.Names, ", "))
		return 0
	}
	return 1 << value
}
