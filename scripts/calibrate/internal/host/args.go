package host

import (
	"encoding/binary"
	"math"
)

// An Arg is a kernel's argument.
type Arg interface{ bytes() []byte }

// The arguments that are passed by value.
type (
	Byte  uint8
	Int   int32
	Long  int64
	Float float32
	// Pair is a vector of two integers.
	Pair [2]int
)

func (n Byte) bytes() []byte  { return []byte{byte(n)} }
func (n Int) bytes() []byte   { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
func (n Long) bytes() []byte  { return binary.LittleEndian.AppendUint64(nil, uint64(n)) }
func (x Float) bytes() []byte { return Int(math.Float32bits(float32(x))).bytes() }
func (p Pair) bytes() []byte  { return append(Int(p[0]).bytes(), Int(p[1]).bytes()...) }

// A Buffer is device memory. Zeros serve wherever they give the same instructions and addresses as the measured data.
type Buffer struct {
	Address uint64
	// Data is nil after an error.
	Data []byte
}

func (b Buffer) bytes() []byte { return Long(b.Address).bytes() }

// Bytes allocates n bytes of zeros.
func (h *Host) Bytes(n int) Buffer {
	region, err := h.Device.Space.Alloc("a buffer", uint64(n))
	if h.Failed(err) {
		return Buffer{}
	}
	return Buffer{region.Base, region.Data}
}

// Floats allocates n zeros of 32 bits.
func (h *Host) Floats(n int) Buffer { return h.Bytes(4 * n) }

// Doubles allocates n zeros of 64 bits.
func (h *Host) Doubles(n int) Buffer { return h.Bytes(8 * n) }

// Values allocates n floats.
func (h *Host) Values(n int, at func(i int) float32) Buffer {
	return h.Ints(n, func(i int) int { return int(math.Float32bits(at(i))) })
}

// Ints allocates n integers of 32 bits.
func (h *Host) Ints(n int, at func(i int) int) Buffer {
	b := h.Floats(n)
	for i := range len(b.Data) / 4 {
		binary.LittleEndian.PutUint32(b.Data[4*i:], uint32(at(i)))
	}
	return b
}
