package chip

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// document is a TOML file flattened to dotted keys, with their lines.
type document struct {
	path    string
	entries []entry
	byKey   map[string]entry
}

type entry struct {
	key, text string
	line      int
}

func readDocument(path string, data []byte) (*document, error) {
	doc := &document{path: path, byKey: map[string]entry{}}
	var parser unstable.Parser
	parser.Reset(data)
	table := ""
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind != unstable.KeyValue {
			table, _ = keyOf(node)
			table += "."
			continue
		}
		_, place := keyOf(node)
		if err := doc.add(table, node, parser.Shape(place).Start.Line); err != nil {
			return nil, err
		}
	}
	if syntax, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		// A subslice's capacity gives its offset even when it is empty.
		before := parser.Data()[:min(cap(parser.Data())-cap(syntax.Highlight), len(parser.Data()))]
		return nil, doc.at(entry{line: 1 + bytes.Count(before, []byte("\n"))}, fmt.Errorf("not TOML: %w", syntax))
	}
	return doc, parser.Error()
}

func keyOf(node *unstable.Node) (key string, place unstable.Range) {
	var parts []string
	for part := node.Key(); part.Next(); {
		parts = append(parts, string(part.Node().Data))
		place = part.Node().Raw
	}
	return strings.Join(parts, "."), place
}

func (d *document) add(prefix string, pair *unstable.Node, line int) error {
	key, _ := keyOf(pair)
	e := entry{prefix + key, string(pair.Value().Data), line}
	if pair.Value().Kind == unstable.InlineTable {
		for child := pair.Value().Children(); child.Next(); {
			if err := d.add(e.key+".", child.Node(), line); err != nil {
				return err
			}
		}
		return nil
	}
	name := strings.TrimSuffix(e.key, ".value")
	if earlier, ok := d.byKey[name]; ok {
		return d.at(e, fmt.Errorf("%s is already set on line %d", name, earlier.line))
	}
	d.byKey[name] = e
	d.entries = append(d.entries, e)
	return nil
}

// take removes an entry and returns it.
func (d *document) take(key string) (entry, bool) {
	e, ok := d.byKey[key]
	d.entries = slices.DeleteFunc(d.entries, func(other entry) bool { return other == e })
	return e, ok
}

// inherited returns an attribute of a key, or of the nearest table around it.
func (d *document) inherited(key, attribute, otherwise string) string {
	for {
		if e, ok := d.byKey[key+"."+attribute]; ok {
			return e.text
		}
		dot := strings.LastIndex(key, ".")
		if dot < 0 {
			return otherwise
		}
		key = key[:dot]
	}
}

func (d *document) at(e entry, err error) error { return fmt.Errorf("%s:%d: %w", d.path, e.line, err) }
