package argspec

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

func openNPY(path string) (*Arg, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the file: %w", errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	header, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	if held := info.Size() - header.dataOffset; held < header.bytes {
		return nil, fmt.Errorf("the file is cut short: shape %v needs %d bytes of data and it has %d; save it again", header.shape, header.bytes, held)
	}
	fill := func(buffer []byte, _ uint64) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return header.readElements(io.NewSectionReader(file, header.dataOffset, header.bytes), buffer)
	}
	return &Arg{Kind: Buffer, array: header.array, fill: fill}, nil
}

// readElements fills buffer in the order a kernel expects: little-endian and row-major.
func (h npyHeader) readElements(r io.Reader, buffer []byte) error {
	var err error
	if h.fortranOrder {
		err = h.readColumnMajor(bufio.NewReader(r), buffer)
	} else {
		_, err = io.ReadFull(r, buffer)
	}
	if err != nil {
		return fmt.Errorf("cannot read the elements: %w", err)
	}
	if h.bigEndian {
		numberBytes := h.dtype.size
		if h.dtype.class == 'c' {
			numberBytes /= 2
		}
		for number := range slices.Chunk(buffer, numberBytes) {
			slices.Reverse(number)
		}
	}
	return nil
}

// readColumnMajor puts each element, read with the first index running fastest,
// at its row-major place.
func (a array) readColumnMajor(r io.Reader, buffer []byte) error {
	size := int64(a.dtype.size)
	strides := make([]int64, len(a.shape))
	stride := size
	for axis, extent := range slices.Backward(a.shape) {
		strides[axis] = stride
		stride *= extent
	}
	index := make([]int64, len(a.shape))
	var offset int64
	for range a.bytes / size {
		if _, err := io.ReadFull(r, buffer[offset:offset+size]); err != nil {
			return err
		}
		for axis := range index {
			index[axis]++
			offset += strides[axis]
			if index[axis] < a.shape[axis] {
				break
			}
			offset -= index[axis] * strides[axis]
			index[axis] = 0
		}
	}
	return nil
}

// WriteNPY writes contents as a NumPy file with the type and shape that the
// Buffer was given. A bf16 buffer is written as its bits, in uint16.
func (a *Arg) WriteNPY(w io.Writer, contents []byte) error {
	if a.Kind != Buffer || int64(len(contents)) != a.Size() {
		return specError(a.Spec, fmt.Errorf("not a buffer of %d bytes", len(contents)))
	}
	if _, err := w.Write(a.array.header()); err != nil {
		return err
	}
	_, err := w.Write(contents)
	return err
}
