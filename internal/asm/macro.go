package asm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/codeobj"
	"github.com/wavesim/wavesim/internal/isa/expr"
)

type macro struct {
	name       string
	parameters []parameter
	body       []line
}

type parameter struct {
	name, fallback   string
	required, vararg bool
}

func (a *assembler) defineMacro(s *expr.Scanner, rest *block) error {
	body, err := rest.takeUntil([]string{".macro"}, []string{".endm", ".endmacro"})
	if err != nil {
		return err
	}
	start := s.Pos()
	m := &macro{name: s.Ident(), body: body}
	if m.name == "" {
		return s.Unexpected("the macro's name")
	}
	if a.macros[m.name] != nil {
		return s.ErrorAt(start, "the macro %s is already defined", m.name)
	}
	s.Accept(",")
	for _, text := range splitArguments(takeRest(s)) {
		head, fallback, _ := strings.Cut(text, "=")
		name, qualifier, _ := strings.Cut(strings.TrimSpace(head), ":")
		m.parameters = append(m.parameters, parameter{name, unquoted(fallback), qualifier == "req", qualifier == "vararg"})
	}
	a.macros[m.name] = m
	return nil
}

func unquoted(text string) string {
	if text = strings.TrimSpace(text); len(text) > 1 && text[0] == '"' && quotedLength(text) == len(text) {
		return text[1 : len(text)-1]
	}
	return text
}

// splitArguments splits at commas, and at spaces that are not beside an operator or within brackets.
func splitArguments(text string) []string {
	const operators = "+-*/%&|^<>=!~"
	var arguments []string
	start, depth := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			i += quotedLength(text[i:]) - 1
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth > 0:
		case c == ',':
			arguments, start = append(arguments, strings.TrimSpace(text[start:i])), i+1
		case c == ' ' || c == '\t':
			before, after := strings.TrimSpace(text[start:i]), strings.TrimLeft(text[i:], " \t")
			i = len(text) - len(after) - 1
			if before != "" && after != "" && !strings.Contains(operators, before[len(before)-1:]) && !strings.Contains(operators+",", after[:1]) {
				arguments, start = append(arguments, before), i+1
			}
		}
	}
	if text == "" {
		return nil
	}
	return append(arguments, strings.TrimSpace(text[start:]))
}

func (m *macro) bind(arguments []string) (map[string]string, error) {
	values := map[string]string{}
	for i, text := range arguments {
		key, value, keyed := strings.Cut(text, "=")
		key = strings.TrimSpace(key)
		if keyed && !strings.HasPrefix(value, "=") && slices.ContainsFunc(m.parameters, func(p parameter) bool { return p.name == key }) {
			values[key] = unquoted(value)
			continue
		}
		if i >= len(m.parameters) {
			return nil, fmt.Errorf("%s takes %d arguments; %d given", m.name, len(m.parameters), len(arguments))
		}
		if values[m.parameters[i].name] = unquoted(text); m.parameters[i].vararg {
			values[m.parameters[i].name] = strings.Join(arguments[i:], ", ")
			break
		}
	}
	for _, p := range m.parameters {
		if values[p.name] != "" {
			continue
		}
		if values[p.name] = p.fallback; p.required {
			return nil, fmt.Errorf("%s needs a value for %s", m.name, p.name)
		}
	}
	return values, nil
}

func (a *assembler) call(m *macro, s *expr.Scanner) error {
	values, err := m.bind(splitArguments(takeRest(s)))
	if err != nil {
		return err
	}
	values["@"] = strconv.Itoa(a.calls)
	a.calls++
	caller := a.line.origin()
	lines, err := a.substitute(m.body, values, &caller)
	if err != nil {
		return err
	}
	err = a.expand(lines, 1)
	a.leaving = false
	return err
}

// substitute replaces each \name in body with its value, and drops each \().
func (a *assembler) substitute(body []line, values map[string]string, caller *codeobj.Location) ([]line, error) {
	lines := slices.Clone(body)
	room := maxExpandedBytes - a.expandedBytes
	for i := range lines {
		var text strings.Builder
		for rest, found := lines[i].text, true; found; {
			var before string
			before, rest, found = strings.Cut(rest, `\`)
			text.WriteString(before)
			if value, length := escapeValue(rest, values); found {
				text.WriteString(value)
				rest = rest[length:]
			}
			if text.Len() > room {
				return nil, errExpansion
			}
		}
		room -= text.Len()
		if lines[i].text = text.String(); caller != nil {
			lines[i].caller = caller
		}
	}
	return lines, nil
}

// escapeValue returns what stands for a backslash and the first length bytes after it.
func escapeValue(after string, values map[string]string) (value string, length int) {
	if strings.HasPrefix(after, "()") {
		return "", 2
	}
	name := expr.NewScanner(after, nil).Ident()
	if strings.HasPrefix(after, "@") {
		name = "@"
	}
	if value, known := values[name]; known && strings.HasPrefix(after, name) {
		return value, len(name)
	}
	return `\`, 0
}
