// Package tomlfile reads the files of chips, rules, studies and datasets. Every
// error names the file and the line.
package tomlfile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/suggest"
	"github.com/wavesim/wavesim/internal/base/textfile"
	"github.com/wavesim/wavesim/internal/base/versions"
)

const maxFileBytes = 4 << 20

// File is a parsed file. The first error sticks, and Err returns it.
type File struct {
	*Table
	Text string
	Dir  string // in which its relative paths start

	path   string
	tables []*Table
	err    error
}

// Read reads a file of a format whose newest version is given.
func Read(path string, version int) (*File, error) {
	text, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, text, version)
}

// Parse is Read for a file's text.
func Parse(path string, text []byte, version int) (*File, error) {
	root, fault := parse(text)
	if fault != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, fault.line, fault.error)
	}
	f := &File{Text: strings.ReplaceAll(string(text), "\r\n", "\n"), Dir: filepath.Dir(path), path: path}
	f.Table = f.table("", root)
	// A file without a version is of the first, whichever is the newest.
	found, _ := strconv.Atoi(strings.Join(f.List("version", "1"), ",")) // 0 is no valid version either
	f.FailAt(f.line("version"), versions.Readable(found, version))
	return f, f.err
}

func (f *File) table(name string, n *node) *Table {
	f.tables = append(f.tables, &Table{file: f, name: name, node: n})
	return f.tables[len(f.tables)-1]
}

// FailAt records an error, unless it is nil, at a line, which is 0 for the whole file.
func (f *File) FailAt(line int, err error) {
	if err != nil && f.err == nil {
		f.err = f.at(line, err)
	}
}

func (f *File) at(line int, err error) error {
	if line == 0 {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return fmt.Errorf("%s:%d: %w", f.path, line, err)
}

// Err returns the first error. An unknown key comes first, since it is often
// why another is missing.
func (f *File) Err() error {
	for _, t := range f.tables {
		for _, key := range t.node.keys {
			if !slices.Contains(t.asked, key) {
				return f.at(t.line(key), fmt.Errorf("unknown key %q; the nearest is %s", key, suggest.Nearest(key, t.asked)))
			}
		}
	}
	return f.err
}
