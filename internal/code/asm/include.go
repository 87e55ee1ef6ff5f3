package asm

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// ReadFile reads a source file, but no more of it than is needed to see that it is too large.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxSourceBytes+1))
}

func (a *assembler) include(s *expr.Scanner) error {
	name, err := s.Quoted()
	if err != nil {
		return err
	}
	path, source, err := a.findInclude(name)
	if err != nil {
		return fatal{err}
	}
	lines, err := splitLines(path, source)
	if err != nil {
		return fatal{err}
	}
	a.findWaveSizes(lines)
	return a.expand(lines)
}

// includeBytes is .incbin "FILE"[, SKIP[, COUNT]].
func (a *assembler) includeBytes(s *expr.Scanner) error {
	var skip, count int64 = 0, MaxSourceBytes
	name, err := s.Quoted()
	if err == nil {
		err = readOptional(s, &skip, &count)
	}
	if err != nil {
		return err
	}
	path, data, err := a.findInclude(name)
	if err != nil {
		return fatal{err}
	}
	a.expandedBytes += len(data)
	switch {
	case a.expandedBytes > maxExpandedBytes:
		return errExpansion
	case skip < 0 || skip > int64(len(data)) || count < 0:
		return fmt.Errorf("%s has %d bytes; the skip must lie within them, and the count cannot be negative", path, len(data))
	}
	data = data[skip:]
	return a.emit(data[:min(count, int64(len(data)))], 1)
}

// findInclude looks in the include folders, then beside the including file, then in the working folder.
func (a *assembler) findInclude(name string) (path string, source []byte, err error) {
	if a.options.ReadFile == nil {
		return "", nil, errors.New("including a file needs the source to be a file")
	}
	if filepath.IsAbs(name) {
		source, err = a.options.ReadFile(name)
		return name, source, err
	}
	folders := slices.Compact(slices.Concat(a.options.IncludeFolders, []string{filepath.Dir(a.line.File), "."}))
	for _, folder := range folders {
		path = filepath.Join(folder, name)
		source, err = a.options.ReadFile(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return path, source, err
		}
	}
	return "", nil, fmt.Errorf("there is no file %q in %s", name, `"`+strings.Join(folders, `" or "`)+`"`)
}
