// Package specfile reads the TOML files of studies and datasets. Every error
// names the file and the line.
package specfile

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/wavesim/wavesim/internal/suggest"
	"github.com/wavesim/wavesim/internal/textfile"
	"github.com/wavesim/wavesim/internal/versions"
)

const maxFileBytes = 1 << 20

// File is a parsed file. The first error sticks, and Err returns it.
type File struct {
	*Table
	Text string
	Dir  string // in which its relative paths start

	path   string
	lines  map[string]int // by a key's full name
	tables []*Table
	err    error
}

// Read reads a file.
func Read(path string) (*File, error) {
	text, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Read for a file's text.
func Parse(path string, text []byte) (*File, error) {
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			path += ":" + strconv.Itoa(line)
		}
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	f := &File{Text: strings.ReplaceAll(string(text), "\r\n", "\n"), Dir: filepath.Dir(path), path: path, lines: keyLines(text)}
	f.Table = f.table("", values)
	// A file without a version is of the first, whichever is the newest.
	f.Fail("version", versions.Readable(int(f.Int("version", 1, 0, 1<<30)), versions.Spec))
	return f, f.err
}

// keyLines finds the line of each key. An array's tables count from 1.
func keyLines(text []byte) map[string]int {
	lines, counts, table := map[string]int{}, map[string]int{}, ""
	var p unstable.Parser
	for p.Reset(text); p.NextExpression(); {
		node, name := p.Expression(), ""
		if node.Kind == unstable.KeyValue {
			name = table
		}
		for parts := node.Key(); parts.Next(); name += "." {
			name += string(parts.Node().Data)
			line := p.Shape(parts.Node().Raw).Start.Line
			lines[name] = cmp.Or(lines[name], line)
			if node.Kind == unstable.ArrayTable && parts.IsLast() {
				counts[name]++
			}
			if counts[name] > 0 {
				name += "." + strconv.Itoa(counts[name])
				lines[name] = cmp.Or(lines[name], line)
			}
		}
		if node.Kind != unstable.KeyValue {
			table = name
		}
	}
	return lines
}

func (f *File) table(name string, values map[string]any) *Table {
	f.tables = append(f.tables, &Table{file: f, name: name, values: values})
	return f.tables[len(f.tables)-1]
}

// Err returns the first error. An unknown key comes first, since it is often
// why another is missing.
func (f *File) Err() error {
	for _, t := range f.tables {
		for _, key := range t.keys() {
			if !slices.Contains(t.asked, key) {
				return fmt.Errorf("%s: unknown key %q; the nearest is %s", t.place(key), key, suggest.Nearest(key, t.asked))
			}
		}
	}
	return f.err
}
