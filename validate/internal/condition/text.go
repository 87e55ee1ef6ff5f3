package condition

import (
	"regexp"
	"strings"
)

// A text gives a variable's or a constant's characters in one sample.
type text func(s Source, sample int) string

func isQuoted(token string) bool {
	return len(token) >= 2 && strings.ContainsRune(`"'`, rune(token[0]))
}

func (p *parser) textTest(v int) test {
	left := func(s Source, sample int) string { return s.Text(v, sample) }
	same := func(a, b string) bool { return a == b }
	switch {
	case p.accept("=="):
		return compareTexts(left, p.text(), same)
	case p.accept("!="):
		return not(compareTexts(left, p.text(), same))
	case p.accept("contains"):
		return compareTexts(left, p.text(), strings.Contains)
	case p.accept("matches"):
		pattern, err := regexp.Compile(p.quoted())
		if err != nil {
			p.fail("%v", err)
		}
		return func(s Source, among uint64) uint64 {
			return where(among, func(i int) bool { return pattern.MatchString(left(s, i)) })
		}
	}
	if list := p.list(func() test { return compareTexts(left, p.text(), same) }); list != nil {
		return list
	}
	p.unexpected(`"==", "!=", "in", "contains" or "matches"`)
	return always
}

func compareTexts(a, b text, holds func(a, b string) bool) test {
	return func(s Source, among uint64) uint64 {
		return where(among, func(i int) bool { return holds(a(s, i), b(s, i)) })
	}
}

func (p *parser) text() text {
	if v := p.find(p.peek()); v >= 0 && p.variables[v].Text {
		p.variable(p.next())
		return func(s Source, sample int) string { return s.Text(v, sample) }
	}
	fixed := p.quoted()
	return func(Source, int) string { return fixed }
}

// quoted reads a constant. It has no escapes, so a pattern's backslashes stand as they are.
func (p *parser) quoted() string {
	if !isQuoted(p.peek()) {
		p.unexpected("a text in quotes")
		return ""
	}
	token := p.next()
	return token[1 : len(token)-1]
}
