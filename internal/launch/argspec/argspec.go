// Package argspec turns the command line's description of a kernel argument into
// bytes, and writes buffers back as NumPy files.
//
//	TYPE=VALUE         a scalar
//	TYPE:COUNT[=FILL]  a buffer, filled with a number (default 0), iota, rand or rand:N
//	PATH.npy           a buffer from a NumPy file
//	bytes=HEX          a struct passed by value
//	null               a null pointer
package argspec

import (
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// MaxBufferBytes is the size of the largest buffer.
const MaxBufferBytes int64 = 64 << 30

// Kind says how an argument reaches the kernel.
type Kind int

// The kinds of argument.
const (
	Scalar Kind = iota // a number, by value
	Struct             // raw bytes, by value
	Buffer             // the address of memory that the caller allocates and Fill fills
	Null               // the address 0
)

// An Arg is one parsed argument. A buffer's contents exist only once Fill is called.
type Arg struct {
	// Spec is the text that was parsed.
	Spec string
	Kind Kind
	// Type is a Scalar's type, such as f32.
	Type string
	// Bytes is the little-endian value of any argument but a Buffer.
	Bytes []byte

	array array
	// fill is nil for a buffer of zeros.
	fill filler
}

// A filler writes all of a buffer. Random contents follow from stream.
type filler func(buffer []byte, stream uint64) error

// ParseAll parses each spec in turn.
func ParseAll(specs []string) ([]*Arg, error) {
	args := make([]*Arg, len(specs))
	for i, spec := range specs {
		var err error
		if args[i], err = Parse(spec); err != nil {
			return nil, err
		}
	}
	return args, nil
}

// Parse parses one spec. Of a NumPy file it reads only the header.
func Parse(spec string) (*Arg, error) {
	arg, err := parse(spec)
	if err != nil {
		return nil, specError(spec, err)
	}
	arg.Spec = spec
	return arg, nil
}

func specError(spec string, err error) error { return fmt.Errorf("--arg %q: %w", spec, err) }

func parse(spec string) (*Arg, error) {
	switch strings.ToLower(filepath.Ext(spec)) {
	case ".npy":
		return openNPY(spec)
	case ".npz":
		return nil, errors.New("an .npz archive holds several arrays; save the one you need with numpy.save")
	}
	head, value, hasValue := strings.Cut(spec, "=")
	typeName, count, hasCount := strings.Cut(head, ":")
	switch {
	case spec == "null":
		return &Arg{Kind: Null, Bytes: make([]byte, 8)}, nil
	case head == "bytes":
		return parseStruct(value)
	case !hasValue && !hasCount:
		return nil, errors.New("expected TYPE=VALUE, TYPE:COUNT[=FILL], PATH.npy, bytes=HEX or null, such as i32=5 or f32:1024=rand")
	}
	element, err := lookupType(typeName)
	if err != nil {
		return nil, err
	}
	if !hasCount {
		return parseScalar(element, value)
	}
	if !hasValue {
		value = "0"
	}
	return parseBuffer(element, count, value)
}

func parseStruct(digits string) (*Arg, error) {
	bytes, err := hex.DecodeString(digits)
	if err != nil || len(bytes) == 0 {
		return nil, errors.New("expected two hex digits for each byte, in memory order, such as bytes=0100000000002040")
	}
	return &Arg{Kind: Struct, Bytes: bytes}, nil
}

func parseScalar(element elementType, value string) (*Arg, error) {
	if value == "iota" || value == "rand" {
		return nil, fmt.Errorf("only a buffer can be filled; write %s:COUNT=%s", element.name, value)
	}
	bytes, err := element.parse(value)
	if err != nil {
		return nil, err
	}
	return &Arg{Kind: Scalar, Type: element.name, Bytes: bytes}, nil
}

func parseBuffer(element elementType, count, fillSpec string) (*Arg, error) {
	n, err := strconv.ParseInt(count, 10, 64)
	if n < 1 || err != nil && !errors.Is(err, strconv.ErrRange) {
		return nil, fmt.Errorf("the count %q is not a whole number from 1 up, such as %s:1024", count, element.name)
	}
	layout, err := newArray(element.dtype(), []int64{n})
	if err != nil {
		return nil, err
	}
	fill, err := parseFill(element, fillSpec)
	if err != nil {
		return nil, err
	}
	return &Arg{Kind: Buffer, array: layout, fill: fill}, nil
}

// ElementType names a Scalar's type or that of a Buffer's numbers, such as f32. It is empty for anything else.
func (a *Arg) ElementType() string {
	switch t := a.array.dtype; {
	case a.Kind != Buffer:
		return a.Type
	case t.class == 'c':
		return fmt.Sprintf("f%d", 4*t.size)
	case t.class == 'b':
		return "u8"
	default:
		return fmt.Sprintf("%c%d", t.class, 8*t.size)
	}
}

// Size returns the number of bytes in a Buffer.
func (a *Arg) Size() int64 { return a.array.bytes }

// Fill writes a Buffer's contents into buffer, which must be Size bytes of
// zeros. A buffer of zeros is left untouched, so lazy memory stays unallocated.
// Random contents depend only on seed and the argument's index.
func (a *Arg) Fill(buffer []byte, seed uint64, index int) error {
	if int64(len(buffer)) != a.Size() {
		return specError(a.Spec, fmt.Errorf("cannot fill %d bytes with %d", len(buffer), a.Size()))
	}
	if a.fill == nil {
		return nil
	}
	if err := a.fill(buffer, mix(mix(seed)+uint64(index))); err != nil {
		return specError(a.Spec, err)
	}
	return nil
}
