package specfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/suggest"
)

// Table is one table of a file. A key that nothing asks for is an error.
type Table struct {
	file   *File
	name   string // ends in a dot, unless it is the root
	values map[string]any
	asked  []string
}

func (t *Table) line(key string) int {
	name := t.name + key
	for t.file.lines[name] == 0 && strings.Contains(name, ".") {
		name = name[:strings.LastIndexByte(name, '.')]
	}
	return t.file.lines[name]
}

func (t *Table) place(key string) string {
	if line := t.line(key); line > 0 {
		return t.file.path + ":" + strconv.Itoa(line)
	}
	return t.file.path
}

func (t *Table) keys() []string {
	return slices.SortedFunc(maps.Keys(t.values), func(a, b string) int { return cmp.Or(cmp.Compare(t.line(a), t.line(b)), cmp.Compare(a, b)) })
}

// Fail records an error, unless it is nil, at a key's line.
func (t *Table) Fail(key string, err error) {
	if err != nil && t.file.err == nil {
		t.file.err = fmt.Errorf("%s: %s: %w", t.place(key), cmp.Or(key, strings.TrimSuffix(t.name, ".")), err)
	}
}

// Has reports whether the table holds a key.
func (t *Table) Has(key string) bool {
	t.asked = append(t.asked, key)
	return t.values[key] != nil
}

// Bool returns a key's value, or otherwise if the table lacks it.
func (t *Table) Bool(key string, otherwise bool) bool { return get(t, key, otherwise, "true or false") }

// Choice returns one of the choices, the first if the table lacks the key.
func (t *Table) Choice(key string, choices ...string) string {
	value := get(t, key, choices[0], "a string")
	t.Fail(key, OneOf(value, choices))
	return value
}

// Int returns a whole number within a range.
func (t *Table) Int(key string, otherwise, least, most int64) int64 {
	value := get(t, key, otherwise, "a whole number")
	if value < least || value > most {
		t.Fail(key, fmt.Errorf("must be from %d to %d; %d given", least, most, value))
		return least
	}
	return value
}

// Float returns a number within a range.
func (t *Table) Float(key string, otherwise, least, most float64) float64 {
	if whole, ok := t.values[key].(int64); ok {
		t.values[key] = float64(whole)
	}
	value := get(t, key, otherwise, "a number")
	if inRange := value >= least && value <= most; !inRange {
		t.Fail(key, fmt.Errorf("must be from %v to %v; %v given", least, most, value))
		return least
	}
	return value
}

// List returns the items of an array as text. A lone value is a list of one.
func (t *Table) List(key string, otherwise ...string) []string {
	if !t.Has(key) {
		return otherwise
	}
	var texts []string
	for _, item := range itemsOf(t.values[key]) {
		texts = append(texts, item.Text)
	}
	return texts
}

// Child returns a table, which is empty if the file lacks it.
func (t *Table) Child(key string) *Table {
	return t.file.table(t.name+key+".", get[map[string]any](t, key, nil, "a table"))
}

// Children returns an array of tables. A lone table is an array of one.
func (t *Table) Children(key string) (tables []*Table) {
	if _, lone := t.values[key].(map[string]any); lone {
		return []*Table{t.Child(key)}
	}
	for i, item := range get[[]any](t, key, nil, "tables") {
		values, ok := item.(map[string]any)
		if !ok {
			t.Fail(key, errors.New("must be tables"))
		}
		tables = append(tables, t.file.table(fmt.Sprintf("%s%s.%d.", t.name, key, i+1), values))
	}
	return tables
}

// Rest returns, in the file's order, the keys that nothing has asked for. The
// keys of an inner table are joined to its own by dots.
func (t *Table) Rest() (entries []Entry) {
	var add func(key string, value any)
	add = func(key string, value any) {
		inner, isTable := value.(map[string]any)
		if !isTable {
			entries = append(entries, Entry{key, itemsOf(value)})
		}
		for name, value := range inner {
			add(key+"."+name, value)
		}
	}
	for key, value := range t.values {
		if !slices.Contains(t.asked, key) {
			t.asked = append(t.asked, key)
			add(key, value)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(t.line(a.Key), t.line(b.Key)), cmp.Compare(a.Key, b.Key))
	})
	return entries
}

// Failed reports whether the file has an error so far.
func (t *Table) Failed() bool { return t.file.err != nil }

func get[T any](t *Table, key string, otherwise T, kind string) T {
	if !t.Has(key) {
		return otherwise
	}
	value, ok := t.values[key].(T)
	if !ok {
		t.Fail(key, errors.New("must be "+kind))
		return otherwise
	}
	return value
}

// OneOf returns an error unless the value is among the choices.
func OneOf(value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("unknown value %q; the nearest is %s, of %s", value, suggest.Nearest(value, choices), strings.Join(choices, ", "))
}

// An Item is a value as text. That of an array joins its parts with commas.
type Item struct {
	Text  string
	Parts []Item
}

// An Entry is a key with its value's items.
type Entry struct {
	Key   string
	Items []Item
}

func itemsOf(value any) (items []Item) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, value := range list {
		item := Item{Text: fmt.Sprint(value)}
		if _, nested := value.([]any); nested {
			item.Parts = itemsOf(value)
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
