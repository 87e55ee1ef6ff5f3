package tomlfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/wavesim/wavesim/internal/base/suggest"
)

// Table is one table of a file. A key that nothing asks for is an error.
type Table struct {
	file  *File
	name  string
	node  *node
	asked []string
	// rest holds what Rest has returned.
	rest []Entry
}

// line returns that of a key, or else the table's own.
func (t *Table) line(key string) int {
	if n := t.node.fields[key]; n != nil {
		return n.line
	}
	if i := slices.IndexFunc(t.rest, func(e Entry) bool { return e.Key == key }); i >= 0 {
		return t.rest[i].Line
	}
	return t.node.line
}

// Fail records an error, unless it is nil, at a key's line.
func (t *Table) Fail(key string, err error) {
	if err != nil {
		t.file.FailAt(t.line(key), fmt.Errorf("%s: %w", cmp.Or(key, t.name), err))
	}
}

// Failed reports whether the file has an error so far.
func (t *Table) Failed() bool { return t.file.err != nil }

// Has reports whether the table holds a key.
func (t *Table) Has(key string) bool {
	t.asked = append(t.asked, key)
	return t.node.fields[key] != nil
}

// get returns a key's node, which must be of one of some kinds, or nil.
func (t *Table) get(key, wanted string, kinds ...unstable.Kind) *node {
	if !t.Has(key) {
		return nil
	}
	n := t.node.fields[key]
	if !slices.Contains(kinds, n.kind) || n.kind != unstable.Invalid && n.fields != nil {
		t.Fail(key, errors.New("must be "+wanted))
		return nil
	}
	return n
}

// Bool returns a key's value, or otherwise if the table lacks it.
func (t *Table) Bool(key string, otherwise bool) bool {
	if n := t.get(key, "true or false", unstable.Bool); n != nil {
		return n.text == "true"
	}
	return otherwise
}

// String returns a key's value, or otherwise if the table lacks it.
func (t *Table) String(key, otherwise string) string {
	if n := t.get(key, "a string", unstable.String); n != nil {
		return n.text
	}
	return otherwise
}

// Choice returns one of the choices, the first if the table lacks the key.
func (t *Table) Choice(key string, choices ...string) string {
	value := t.String(key, choices[0])
	t.Fail(key, suggest.OneOf(value, choices))
	return value
}

// Int returns a whole number within a range.
func (t *Table) Int(key string, otherwise, least, most int64) int64 {
	if n := t.get(key, "a whole number", unstable.Integer); n != nil {
		otherwise, _ = strconv.ParseInt(n.text, 10, 64) // the parser has checked it
	}
	return within(t, key, otherwise, least, most)
}

// Float returns a number within a range.
func (t *Table) Float(key string, otherwise, least, most float64) float64 {
	if n := t.get(key, "a number", unstable.Integer, unstable.Float); n != nil {
		otherwise, _ = strconv.ParseFloat(n.text, 64) // the parser has checked it
	}
	return within(t, key, otherwise, least, most)
}

func within[T int64 | float64](t *Table, key string, value, least, most T) T {
	if value >= least && value <= most {
		return value
	}
	t.Fail(key, fmt.Errorf("must be from %v to %v; %v given", least, most, value))
	return least
}

// List returns the items of an array as text. A lone value is a list of one.
func (t *Table) List(key string, otherwise ...string) []string {
	if !t.Has(key) {
		return otherwise
	}
	var texts []string
	for _, item := range t.node.fields[key].asItems() {
		texts = append(texts, item.Text)
	}
	return texts
}

// Child returns a table, which is empty if the file lacks it.
func (t *Table) Child(key string) *Table {
	return t.file.table(key, cmp.Or(t.get(key, "a table", unstable.Invalid), &node{line: t.node.line}))
}

// Children returns an array of tables. A lone table is an array of one.
func (t *Table) Children(key string) (tables []*Table) {
	n := t.get(key, "tables", unstable.Invalid, unstable.Array)
	if n == nil {
		return nil
	}
	if n.kind != unstable.Array {
		return []*Table{t.Child(key)}
	}
	for i, item := range n.items {
		if item.kind != unstable.Invalid {
			t.Fail(key, errors.New("must be tables"))
		}
		tables = append(tables, t.file.table(fmt.Sprintf("%s.%d", key, i+1), item))
	}
	return tables
}

// Rest returns, in the file's order, the keys that nothing has asked for. The
// keys of an inner table are joined to its own by dots.
func (t *Table) Rest() []Entry {
	t.rest = nil
	for _, key := range t.node.keys {
		if !slices.Contains(t.asked, key) {
			t.rest = t.node.fields[key].appendEntries(t.rest, key)
		}
	}
	t.asked = append(t.asked, t.node.keys...)
	slices.SortFunc(t.rest, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Key, b.Key)) })
	return t.rest
}

// An Item is a value as text. That of an array joins its parts with commas.
type Item struct {
	Text  string
	Parts []Item
}

// An Entry is a key with its value's items.
type Entry struct {
	Key   string
	Line  int
	Items []Item
}

func (n *node) appendEntries(entries []Entry, key string) []Entry {
	if n.kind != unstable.Invalid {
		entries = append(entries, Entry{key, n.line, n.asItems()})
	}
	for _, name := range n.keys {
		entries = n.fields[name].appendEntries(entries, key+"."+name)
	}
	return entries
}

func (n *node) asItems() (items []Item) {
	if n.kind != unstable.Array {
		return []Item{{Text: n.text}}
	}
	for _, value := range n.items {
		item := Item{Text: value.text}
		if value.kind == unstable.Array {
			item.Parts = value.asItems()
			item.Text = Join(item.Parts)
		}
		items = append(items, item)
	}
	return items
}

// Join returns the items' texts with commas between them.
func Join(items []Item) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.Text
	}
	return strings.Join(texts, ",")
}
