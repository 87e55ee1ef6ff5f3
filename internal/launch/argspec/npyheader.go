package argspec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/limit"
)

// The format is numpy.lib.format's: a magic string, a version, the length of a
// header, the header as a Python dictionary, and the elements. npyio cannot stand in
// here: it lacks version 3, and panics on keys in another order.
const (
	npyMagic       = "\x93NUMPY"
	npyAlignment   = 64
	maxHeaderBytes = 1 << 16
	maxDimensions  = 64
)

// A dtype is a NumPy element type without its byte order.
type dtype struct {
	class byte
	size  int
}

// An array is the type and shape of a buffer.
type array struct {
	dtype dtype
	shape []int64
	bytes int64
}

func newArray(element dtype, shape []int64) (array, error) {
	if slices.Contains(shape, 0) {
		return array{dtype: element, shape: shape}, nil
	}
	bytes := int64(element.size)
	for _, extent := range shape {
		if extent > MaxBufferBytes/bytes {
			return array{}, limit.Errorf("a buffer holds at most %d GiB", MaxBufferBytes>>30)
		}
		bytes *= extent
	}
	return array{dtype: element, shape: shape, bytes: bytes}, nil
}

// An npyHeader says how the elements of an array lie in a file.
type npyHeader struct {
	array
	bigEndian    bool
	fortranOrder bool
	dataOffset   int64
}

var errHeaderCutShort = errors.New("the file ends inside its NumPy header; save it again")

func readHeader(r io.Reader) (npyHeader, error) {
	start := make([]byte, len(npyMagic)+2)
	if _, err := io.ReadFull(r, start); err != nil || !strings.HasPrefix(string(start), npyMagic) {
		return npyHeader{}, errors.New("not a NumPy file; write it with numpy.save")
	}
	var length [4]byte
	lengthBytes := len(length)
	if major := start[len(npyMagic)]; major == 1 {
		lengthBytes = 2
	} else if major != 2 && major != 3 {
		return npyHeader{}, fmt.Errorf("NumPy format version %d is unknown; versions 1 to 3 can be read", major)
	}
	if _, err := io.ReadFull(r, length[:lengthBytes]); err != nil {
		return npyHeader{}, errHeaderCutShort
	}
	textBytes := binary.LittleEndian.Uint32(length[:])
	if textBytes > maxHeaderBytes {
		return npyHeader{}, limit.Errorf("the NumPy header has %d bytes; the limit is %d", textBytes, maxHeaderBytes)
	}
	text := make([]byte, textBytes)
	if _, err := io.ReadFull(r, text); err != nil {
		return npyHeader{}, errHeaderCutShort
	}
	header, err := parseHeader(string(text))
	header.dataOffset = int64(len(start) + lengthBytes + len(text))
	return header, err
}

func parseHeader(text string) (npyHeader, error) {
	// field returns what the group in pattern matches in the dictionary's value for key.
	field := func(key, pattern string) (string, bool) {
		match := regexp.MustCompile(`['"]` + key + `['"]\s*:\s*` + pattern).FindStringSubmatch(text)
		if match == nil {
			return "", false
		}
		return match[1], true
	}
	if _, ok := field("descr", `(\[)`); ok {
		return npyHeader{}, errors.New("the array holds records; save its bytes, as array.view(numpy.uint8)")
	}
	descr, hasDescr := field("descr", `['"]([^'"]*)['"]`)
	order, hasOrder := field("fortran_order", `(True|False)`)
	extents, hasShape := field("shape", `\(([^)]*)\)`)
	if !hasDescr || !hasOrder || !hasShape {
		return npyHeader{}, errors.New("the NumPy header lacks descr, fortran_order or shape; save the file again")
	}
	element, err := parseDtype(descr)
	if err != nil {
		return npyHeader{}, err
	}
	shape, err := parseShape(extents)
	if err != nil {
		return npyHeader{}, err
	}
	layout, err := newArray(element, shape)
	return npyHeader{array: layout, bigEndian: descr[0] == '>', fortranOrder: order == "True"}, err
}

// plainDtypes are those whose bytes a kernel can use. V1 and V2 are how the
// 8-bit floats and bfloat16 of the ml_dtypes package are saved.
var plainDtypes = []string{
	"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f1", "f2", "f4", "f8", "c8", "c16", "V1", "V2",
}

func parseDtype(descr string) (dtype, error) {
	name := strings.TrimLeft(descr, "<>|=")
	if !slices.Contains(plainDtypes, name) {
		return dtype{}, fmt.Errorf("a kernel cannot use elements of type %q; convert them, as with array.astype(numpy.float32)", descr)
	}
	size, err := strconv.Atoi(name[1:])
	return dtype{class: name[0], size: size}, err
}

func parseShape(extents string) ([]int64, error) {
	var shape []int64
	for extent := range strings.FieldsSeq(strings.ReplaceAll(extents, ",", " ")) {
		n, err := strconv.ParseInt(strings.TrimSuffix(extent, "L"), 10, 64) // Python 2 wrote 3L
		if err != nil || n < 0 || len(shape) == maxDimensions {
			return nil, fmt.Errorf("the NumPy header's shape is not up to %d whole numbers; save the file again", maxDimensions)
		}
		shape = append(shape, n)
	}
	return shape, nil
}

// header returns what precedes the array's little-endian, row-major elements in a file.
func (a array) header() []byte {
	order := '<'
	if a.dtype.size == 1 {
		order = '|'
	}
	extents := make([]string, len(a.shape))
	for i, extent := range a.shape {
		extents[i] = strconv.FormatInt(extent, 10)
	}
	shape := strings.Join(extents, ", ")
	if len(extents) == 1 {
		shape += ","
	}
	text := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }", order, a.dtype.class, a.dtype.size, shape)

	const start = npyMagic + "\x01\x00"
	unpadded := len(start) + 2 + len(text) + len("\n")
	text += strings.Repeat(" ", npyAlignment-unpadded%npyAlignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(start), uint16(len(text))), text...)
}
