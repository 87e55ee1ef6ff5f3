package isa

import (
	"strconv"
	"strings"
)

// maxSize is the size in bytes of the longest instruction.
const maxSize = 16

// words holds an instruction's bits, or a mask of them.
type words [maxSize / 4]uint32

// A span is a run of bits within one dword.
type span struct{ low, width uint8 }

// A field is a number whose bits lie in spans, the least significant first.
// The nil field reads as zero.
type field []span

// parseField reads spans written as "59:2+14:1".
func parseField(text string) field {
	var f field
	for piece := range strings.SplitSeq(text, "+") {
		lowText, widthText, _ := strings.Cut(piece, ":")
		low, width := uint8(tableNumber(lowText)), uint8(tableNumber(widthText))
		if fit := 32 - low%32; width > fit {
			f = append(f, span{low, fit})
			low, width = low+fit, width-fit
		}
		f = append(f, span{low, width})
	}
	return f
}

// tableNumber reads a number in one of the embedded tables, which tests load in full.
func tableNumber(text string) uint64 {
	n, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		panic("isa: the table holds a bad number: " + text)
	}
	return n
}

func (s span) ones() uint32 { return 1<<s.width - 1 }

func (f field) width() (bits uint8) {
	for _, s := range f {
		bits += s.width
	}
	return bits
}

func (f field) max() uint32 { return 1<<f.width() - 1 }

func (f field) get(w *words) (value uint32) {
	var shift uint8
	for _, s := range f {
		value |= w[s.low/32] >> (s.low % 32) & s.ones() << shift
		shift += s.width
	}
	return value
}

func (f field) put(w *words, value uint32) {
	for _, s := range f {
		word := &w[s.low/32]
		*word = *word&^(s.ones()<<(s.low%32)) | value&s.ones()<<(s.low%32)
		value >>= s.width
	}
}

// cover sets all of the field's bits in mask.
func (f field) cover(mask *words) {
	for _, s := range f {
		mask[s.low/32] |= s.ones() << (s.low % 32)
	}
}

func (f field) shifted(bits int) field {
	var moved field
	for _, s := range f {
		moved = append(moved, span{s.low + uint8(bits), s.width})
	}
	return moved
}

// matches reports whether w equals value in the bits of mask.
func (w *words) matches(value, mask *words) bool {
	return (w[0]^value[0])&mask[0]|(w[1]^value[1])&mask[1]|(w[2]^value[2])&mask[2]|(w[3]^value[3])&mask[3] == 0
}

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

func appendDecimal[T ~uint8 | ~uint16 | ~uint32 | ~int | ~int32](text []byte, n T) []byte {
	return strconv.AppendInt(text, int64(n), 10)
}

func appendHex(text []byte, n uint32) []byte {
	return strconv.AppendUint(append(text, "0x"...), uint64(n), 16)
}
