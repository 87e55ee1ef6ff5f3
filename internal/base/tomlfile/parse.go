package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	// Only this API of the library tells the line of a key.
	"github.com/pelletier/go-toml/v2/unstable"
)

// A node is a value, an array of them, or a table.
type node struct {
	kind unstable.Kind // Invalid for a table
	line int
	// text is a value in its plainest spelling.
	text   string
	items  []*node
	fields map[string]*node
	keys   []string // in the file's order
}

// A lineError is a fault in the syntax.
type lineError struct {
	line int
	error
}

func parse(text []byte) (*node, *lineError) {
	var p unstable.Parser
	root := new(node)
	table := root
	for p.Reset(text); p.NextExpression(); {
		switch e := p.Expression(); e.Kind {
		case unstable.KeyValue:
			if err := table.assign(&p, e); err != nil {
				return nil, err
			}
		case unstable.ArrayTable:
			array, _, line := root.walk(&p, e)
			table = &node{line: line}
			array.kind, array.items = unstable.Array, append(array.items, table)
		default:
			table, _, _ = root.walk(&p, e)
		}
	}
	if syntax, ok := errors.AsType[*unstable.ParserError](p.Error()); ok {
		// A subslice's capacity gives its offset even when it is empty.
		before := text[:max(min(cap(p.Data())-cap(syntax.Highlight), len(text)), 0)]
		return nil, &lineError{1 + bytes.Count(before, []byte("\n")), syntaxError(syntax.Message, text[len(before):])}
	} else if p.Error() != nil {
		return nil, &lineError{1, p.Error()}
	}
	return root, nil
}

// syntaxError names the character at the start of rest if it is outside ASCII, where the library would name its first byte.
func syntaxError(message string, rest []byte) error {
	stray, size := utf8.DecodeRune(rest)
	if size <= 1 {
		return fmt.Errorf("not TOML: %s", message)
	}
	name := fmt.Sprintf("%#U", stray)
	if unicode.IsSpace(stray) {
		name += ", which only looks like a space,"
	}
	return fmt.Errorf("not TOML: found %s where it cannot stand", name)
}

// walk returns the node that an expression's key names, making any that is missing.
func (n *node) walk(p *unstable.Parser, e *unstable.Node) (_ *node, key string, line int) {
	for parts := e.Key(); parts.Next(); {
		if len(n.items) > 0 {
			n = n.items[len(n.items)-1]
		}
		key, line = string(parts.Node().Data), p.Shape(parts.Node().Raw).Start.Line
		if n.fields == nil {
			n.fields = map[string]*node{}
		}
		if n.fields[key] == nil {
			n.fields[key], n.keys = &node{line: line}, append(n.keys, key)
		}
		n = n.fields[key]
	}
	return n, key, line
}

func (n *node) assign(p *unstable.Parser, pair *unstable.Node) *lineError {
	n, key, line := n.walk(p, pair)
	if n.kind != unstable.Invalid {
		return &lineError{line, fmt.Errorf("%s is already set on line %d", key, n.line)}
	}
	n.line = line
	return n.set(p, pair.Value())
}

func (n *node) set(p *unstable.Parser, value *unstable.Node) (fault *lineError) {
	if value.Kind != unstable.InlineTable {
		n.kind = value.Kind
	}
	var err error
	if n.text, err = plainText(value); err != nil {
		return &lineError{n.line, fmt.Errorf("not TOML: %s is no number that 64 bits hold", value.Data)}
	}
	for children := value.Children(); fault == nil && children.Next(); {
		if value.Kind == unstable.InlineTable {
			fault = n.assign(p, children.Node())
		} else {
			n.items = append(n.items, &node{line: n.line})
			fault = n.items[len(n.items)-1].set(p, children.Node())
		}
	}
	return fault
}

func plainText(value *unstable.Node) (string, error) {
	text := string(value.Data)
	switch digits := strings.ReplaceAll(text, "_", ""); value.Kind {
	case unstable.Integer:
		base := 10
		if strings.ContainsAny(digits, "xob") {
			base = 0
		}
		n, err := strconv.ParseInt(digits, base, 64)
		return fmt.Sprint(n), err
	case unstable.Float:
		x, err := strconv.ParseFloat(digits, 64)
		return fmt.Sprint(x), err
	}
	return text, nil
}
