// Package output writes files that appear whole or not at all.
package output

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const bufferBytes = 256 << 10

// File collects bytes in a hidden file beside its final path.
type File struct {
	*bufio.Writer
	path string
	temp *os.File
}

// Create starts a file. Nothing is at path, and an earlier file there is
// untouched, until Commit.
func Create(path string) (*File, error) {
	name := filepath.Join(filepath.Dir(path), ".wavesim-"+rand.Text()+".tmp")
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, CannotWrite(path, err)
	}
	return &File{Writer: bufio.NewWriterSize(temp, bufferBytes), path: path, temp: temp}, nil
}

// Commit moves the file to its final path.
func (f *File) Commit() error {
	defer f.Discard()
	if err := f.Flush(); err != nil {
		return CannotWrite(f.path, err)
	}
	if err := f.temp.Close(); err != nil {
		return CannotWrite(f.path, err)
	}
	if err := os.Rename(f.temp.Name(), f.path); err != nil {
		return CannotWrite(f.path, err)
	}
	return nil
}

// Discard drops the file. After Commit it does nothing, so it can be deferred.
func (f *File) Discard() {
	_ = f.temp.Close()
	_ = os.Remove(f.temp.Name())
}

// Write puts all that fill writes at path, or nothing if fill fails.
func Write(path string, fill func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := fill(f); err != nil {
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
