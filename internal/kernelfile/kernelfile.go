// Package kernelfile opens any file that kernels come in, and picks the code
// objects that fit a target.
package kernelfile

import (
	"context"
	"os"

	"github.com/wavesim/wavesim/internal/codeobj"
)

// File holds the code objects of one target.
type File struct {
	Name string
	// Objects has one entry, except for a program or library of several
	// translation units.
	Objects []*codeobj.Object
	// Launch is what a Triton cache folder says of the launch, or nil.
	Launch *Launch
	// AssemblyLine gives the line of the .s file that an instruction is on. It
	// is nil unless the file is assembly.
	AssemblyLine func(address uint64) codeobj.Location
}

// Launch is the part of a launch that the compiler fixed.
type Launch struct {
	Block      [3]int
	DynamicLDS int
	// TrailingNulls counts the pointer arguments that follow the user's own.
	TrailingNulls int
}

// Open reads the file at path. Target names the processor wanted, or is empty
// for any.
func Open(_ context.Context, path, target string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Read(path, data, target)
}

// Read is Open for a file that is already in memory.
func Read(name string, data []byte, _ string) (*File, error) {
	object, err := codeobj.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return &File{Name: name, Objects: []*codeobj.Object{object}}, nil
}

// Kernel finds a kernel as codeobj.Object.Kernel does, and the object it is in.
func (f *File) Kernel(name string) (*codeobj.Object, *codeobj.Kernel, error) {
	return codeobj.FindKernel(f.Name, f.Objects, name)
}
