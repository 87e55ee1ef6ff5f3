// Package output writes files that appear whole or not at all.
package output

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const bufferBytes = 256 << 10

// File collects bytes in a hidden file beside its final path.
type File struct {
	*bufio.Writer
	path string
	file *os.File
	// direct says that the path is a device or a pipe, which a rename would destroy.
	direct, finished bool
}

// Create starts a file. Nothing is at path, and an earlier file there is
// untouched, until Commit.
func Create(path string) (*File, error) {
	f := &File{path: path}
	info, err := os.Stat(path)
	if f.direct = err == nil && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std")); f.direct {
		f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	} else {
		f.file, err = CreateHidden(filepath.Dir(path))
	}
	if err != nil {
		return nil, CannotWrite(path, err)
	}
	f.Writer = bufio.NewWriterSize(f.file, bufferBytes)
	return f, nil
}

// Finish hands over the last bytes, so that only the rename is left to fail.
// Files that belong together are all finished before any is committed.
func (f *File) Finish() error {
	if f.finished {
		return nil
	}
	if err := cmp.Or(f.Flush(), f.file.Close()); err != nil {
		return CannotWrite(f.path, err)
	}
	f.finished = true
	return nil
}

// Commit moves the file to its final path.
func (f *File) Commit() error {
	defer f.Discard()
	if err := f.Finish(); err != nil || f.direct {
		return err
	}
	if err := os.Rename(f.file.Name(), f.path); err != nil {
		return CannotWrite(f.path, err)
	}
	return nil
}

// Discard drops the file. After Commit it does nothing, so it can be deferred.
func (f *File) Discard() {
	_ = f.file.Close()
	if !f.direct {
		_ = os.Remove(f.file.Name())
	}
}

// Write puts all that fill writes at path, or nothing if fill fails.
func Write(path string, fill func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := fill(f); err != nil {
		if _, writeErr := f.Write(nil); writeErr != nil { // the buffer remembers a failed write
			return CannotWrite(path, writeErr)
		}
		return err
	}
	return f.Commit()
}

// CannotWrite names the user's path in place of the hidden file's.
func CannotWrite(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// MakeDir makes a folder and those above it, unless they exist.
func MakeDir(path string) error {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return fmt.Errorf("cannot make the output directory: %w", err)
	}
	return nil
}
