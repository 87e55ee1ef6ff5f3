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

var tokenPattern = regexp.MustCompile(`[\w.]+|[=!<>]=|\S`)

// parser reads by recursive descent. Its first error sticks and ends the tokens.
type parser struct {
	tokens    []string
	variables []Variable
	named     []int
	depth     int
	err       error
}

// Parse reads a condition. An empty one always holds.
//
//	condition = term {"or" term}
//	term      = factor {"and" factor}
//	factor    = "not" factor | "(" condition ")" | flag
//	          | variable ("==" | "!=" | "<" | "<=" | ">" | ">=") value
//	          | variable ["not"] "in" "[" value {"," value} "]"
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
	if len(p.tokens) == 0 || strings.ContainsAny(p.tokens[0], "()[],=!<>") {
		p.unexpected(wanted)
		return ""
	}
	word := p.tokens[0]
	p.tokens = p.tokens[1:]
	return word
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
	defer func() { p.depth-- }()
	if p.depth++; p.depth > maxDepth {
		p.fail("%v", limit.Errorf("the condition is nested more than %d deep", maxDepth))
	}
	switch {
	case p.accept("not"):
		return not(p.factor())
	case p.accept("("):
		defer p.expect(")")
		return p.condition()
	}
	v := p.variable(p.word("a variable"))
	switch {
	case p.err != nil:
		return always
	case p.variables[v].Flag:
		return isSet(v)
	case p.accept("not"):
		p.expect("in")
		return not(p.list(v))
	case p.accept("in"):
		return p.list(v)
	}
	return p.comparison(v)
}

func (p *parser) variable(name string) int {
	v := slices.IndexFunc(p.variables, func(v Variable) bool { return v.Name == name })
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

func (p *parser) comparison(v int) test {
	left := operand{variable: v}
	switch {
	case p.accept("=="):
		return p.equals(v)
	case p.accept("!="):
		return not(p.equals(v))
	case p.variables[v].Names != nil:
		p.unexpected(`"==", "!=" or "in"`)
	case p.accept("<"):
		return less(left, p.number())
	case p.accept(">"):
		return less(p.number(), left)
	case p.accept("<="):
		return not(less(p.number(), left))
	case p.accept(">="):
		return not(less(left, p.number()))
	}
	p.unexpected("a comparison of " + p.variables[v].Name)
	return always
}

func (p *parser) equals(v int) test {
	if p.variables[v].Names != nil {
		return oneOf(v, p.enumBit(v))
	}
	return equal(operand{variable: v}, p.number())
}

func (p *parser) list(v int) test {
	p.expect("[")
	defer p.expect("]")
	if p.variables[v].Names == nil {
		return p.series(",", either, func() test { return p.equals(v) })
	}
	set := p.enumBit(v)
	for p.accept(",") {
		set |= p.enumBit(v)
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

// number reads a constant or a numeric variable.
func (p *parser) number() operand {
	word := p.word("a number")
	if word != "" && word[0] >= '0' && word[0] <= '9' {
		value, err := strconv.ParseUint(word, 0, 64)
		if err != nil {
			p.fail("%.40s is not a whole number of at most 64 bits", word)
		}
		return constant(value)
	}
	v := p.variable(word)
	if v >= 0 && (p.variables[v].Flag || p.variables[v].Names != nil) {
		p.fail("%s is not a number", word)
	}
	return operand{variable: v}
}
