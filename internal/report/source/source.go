// Package source finds the source files that a capture's debug information names.
package source

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"unicode/utf8"
)

// maxFileBytes is the size past which a file is taken for something other than source.
const maxFileBytes = 8 << 20

// Finder reads source files, each once. It is not safe for concurrent use.
type Finder struct {
	preferred, fallback []fs.FS
	files               map[string][]string
}

// NewFinder returns a Finder that looks in the preferred trees, then at the
// recorded path, then in the fallback trees. In a tree, the longest tail of the
// recorded path that exists wins.
func NewFinder(preferred, fallback []fs.FS) *Finder {
	return &Finder{preferred: preferred, fallback: fallback, files: map[string][]string{}}
}

// Line returns line n of a file, counted from 1, or "" if it cannot be had.
func (f *Finder) Line(file string, n int) string {
	lines := f.Lines(file)
	if n < 1 || n > len(lines) {
		return ""
	}
	return lines[n-1]
}

// Lines returns a file's lines, or nil if it cannot be found.
func (f *Finder) Lines(file string) []string {
	lines, known := f.files[file]
	if !known {
		for line := range strings.Lines(f.read(file)) {
			lines = append(lines, strings.ToValidUTF8(strings.TrimRight(line, "\r\n"), string(utf8.RuneError)))
		}
		f.files[file] = lines
	}
	return lines
}

func (f *Finder) read(file string) string {
	slashed := path.Clean(strings.ReplaceAll(file, `\`, "/"))
	if text, ok := search(f.preferred, slashed); ok {
		return text
	}
	if text, ok := readText(os.DirFS(path.Dir(slashed)), path.Base(slashed)); ok {
		return text
	}
	text, _ := search(f.fallback, slashed)
	return text
}

func search(trees []fs.FS, file string) (string, bool) {
	for _, tree := range trees {
		for tail, more := file, true; more; _, tail, more = strings.Cut(tail, "/") {
			if text, ok := readText(tree, tail); ok {
				return text, true
			}
		}
	}
	return "", false
}

// readText leaves alone what a capture must not make us open, such as a pipe or a device.
func readText(tree fs.FS, name string) (string, bool) {
	info, err := fs.Stat(tree, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxFileBytes {
		return "", false
	}
	data, err := fs.ReadFile(tree, name)
	return strings.TrimPrefix(string(data), "\ufeff"), err == nil
}
