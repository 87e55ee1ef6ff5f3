// Package kernelfile opens any file that kernels come in, and picks the code
// objects that fit a target.
package kernelfile

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/launch/snapshot"
)

// File holds the code objects of one target.
type File struct {
	Name string
	// Objects has one entry, except for a program or library of several
	// translation units.
	Objects []*codeobj.Object
	// Fixed is what a Triton cache folder says of the launch, or nil.
	Fixed *Fixed
	// Saved is the launch and the memory of a saved dispatch, or nil.
	Saved *snapshot.File
	// AssemblyLine gives the line of the .s file that an instruction is on. It
	// is nil unless the file is assembly.
	AssemblyLine func(address uint64) codeobj.Location
}

// Fixed is the part of a launch that the compiler fixed.
type Fixed struct {
	Block      [3]int
	DynamicLDS int
	// TrailingNulls counts the pointer arguments that follow the user's own.
	TrailingNulls int
}

// Open reads the file or Triton cache folder at path, compiling it first if it
// is source. Target names the processor wanted, or is empty for any.
func Open(ctx context.Context, path, target string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return openTritonFolder(ctx, path)
	case filepath.Ext(path) == snapshot.Extension:
		return openSaved(path)
	case languages[filepath.Ext(path)] != nil:
		return compile(ctx, path, target)
	}
	// A library can hold gigabytes, of which one target's share is read.
	if whole := io.NewSectionReader(file, 0, info.Size()); info.Mode().IsRegular() && isContainer(whole) {
		return readContainer(path, whole, target)
	}
	data, err := readObject(path, file, info.Size())
	if err != nil {
		return nil, err
	}
	f, err := Read(path, data, target)
	if err == nil {
		f.Fixed, err = tritonLaunchBeside(path)
	}
	return f, err
}

// Read is Open for a file that is already in memory and needs no compiler.
func Read(name string, data []byte, target string) (*File, error) {
	if whole := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))); isContainer(whole) {
		return readContainer(name, whole, target)
	}
	if isAssembly(name) {
		return assemble(name, data, target)
	}
	object, err := codeobj.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return &File{Name: name, Objects: []*codeobj.Object{object}}, nil
}

func openSaved(path string) (*File, error) {
	saved, err := snapshot.Open(path)
	if err != nil {
		return nil, err
	}
	object, err := codeobj.Parse(path, saved.Code)
	if err != nil {
		return nil, err
	}
	return &File{Name: path, Objects: []*codeobj.Object{object}, Saved: saved}, nil
}

// maxObjectBytes is the limit on one code object, and on a bundle once decompressed.
const maxObjectBytes = 2 << 30

// readObject reads a code object whose size is known, or 0 for a pipe.
func readObject(name string, r io.Reader, size int64) (data []byte, err error) {
	if size <= maxObjectBytes {
		data, err = io.ReadAll(io.LimitReader(r, maxObjectBytes+1))
	}
	if max(size, int64(len(data))) > maxObjectBytes {
		return nil, limit.Errorf("%s is larger than the limit of %d MiB", name, maxObjectBytes>>20)
	}
	return data, err
}

// Kernel finds a kernel as codeobj.Object.Kernel does, and the object it is in.
func (f *File) Kernel(name string) (*codeobj.Object, *codeobj.Kernel, error) {
	if name == "" && f.Saved != nil {
		name = f.Saved.Kernel
	}
	return codeobj.FindKernel(f.Name, f.Objects, name)
}
