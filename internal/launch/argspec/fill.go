package argspec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

func parseFill(t elementType, spec string) (filler, error) {
	if bound, ok := strings.CutPrefix(spec, "rand:"); ok {
		return parseBoundedRandom(t, bound)
	}
	switch spec {
	case "iota":
		return fillWholeNumbers(t, func(index, _ uint64) uint64 { return index }), nil
	case "rand":
		return fillRandom(t), nil
	}
	element, err := t.parse(spec)
	if errors.Is(err, errNotANumber) {
		return nil, fmt.Errorf("%w; the other fills are iota, rand and rand:N", err)
	} else if err != nil {
		return nil, err
	}
	return fillConstant(element), nil
}

func fillConstant(element []byte) filler {
	if slices.Max(element) == 0 {
		return nil
	}
	return func(buffer []byte, _ uint64) error {
		for filled := copy(buffer, element); filled < len(buffer); {
			filled += copy(buffer[filled:], buffer[:filled])
		}
		return nil
	}
}

// parseBoundedRandom gives whole numbers below a bound, such as indices into another buffer.
func parseBoundedRandom(t elementType, text string) (filler, error) {
	bound, err := strconv.ParseUint(text, 10, 64)
	if err != nil || bound == 0 {
		return nil, fmt.Errorf("rand:N gives whole numbers from 0 to N-1, so N is 1 or more; found %q", text)
	}
	if _, err := t.parse(strconv.FormatUint(bound-1, 10)); err != nil {
		return nil, err
	}
	return fillWholeNumbers(t, func(index, stream uint64) uint64 {
		number, _ := bits.Mul64(randomWord(stream, index), bound)
		return number
	}), nil
}

// fillWholeNumbers sets each element to number(its index). Integers wrap and floats round.
func fillWholeNumbers(t elementType, number func(index, stream uint64) uint64) filler {
	return func(buffer []byte, stream uint64) error {
		width := 8 * t.size
		mask := uint64(math.MaxUint64) >> (64 - width)
		var index uint64
		fillWords(buffer, func(uint64) (word uint64) {
			for shift := 0; shift < 64; shift += width {
				element := number(index, stream)
				if t.round != nil {
					element = t.round(float64(element))
				}
				word |= element & mask << shift
				index++
			}
			return word
		})
		return nil
	}
}

// fillRandom spreads integers over their whole range and floats over [0, 1).
func fillRandom(t elementType) filler {
	return func(buffer []byte, stream uint64) error {
		toElements := uniformElements(t)
		fillWords(buffer, func(index uint64) uint64 { return toElements(randomWord(stream, index)) })
		return nil
	}
}

// uniformElements returns a function from 64 random bits to 64 bits of elements.
// A float is a multiple of 2^-precision, so that none is rounded up to 1.
func uniformElements(t elementType) func(random uint64) uint64 {
	switch {
	case !t.isFloat():
		return func(random uint64) uint64 { return random }
	case t.size == 8:
		return func(random uint64) uint64 { return math.Float64bits(float64(int64(random>>11)) * 0x1p-53) }
	case t.size == 4:
		return func(random uint64) uint64 {
			low, high := float32(int32(random&0xffffff))*0x1p-24, float32(int32(random>>40))*0x1p-24
			return uint64(math.Float32bits(low)) | uint64(math.Float32bits(high))<<32
		}
	}
	table := make([]uint64, 1<<t.precision)
	for i := range table {
		table[i] = t.round(float64(i) / float64(len(table)))
	}
	mask := uint64(len(table) - 1)
	return func(random uint64) uint64 {
		return table[random&mask] | table[random>>16&mask]<<16 | table[random>>32&mask]<<32 | table[random>>48&mask]<<48
	}
}

// fillWords fills buffer eight bytes at a time, in order.
func fillWords(buffer []byte, word func(index uint64) uint64) {
	var index uint64
	for ; len(buffer) >= 8; buffer = buffer[8:] {
		binary.LittleEndian.PutUint64(buffer, word(index))
		index++
	}
	copy(buffer, binary.LittleEndian.AppendUint64(nil, word(index)))
}

// randomWord is the SplitMix64 generator, which can start anywhere in its sequence.
func randomWord(stream, index uint64) uint64 { return mix(stream + (index+1)*0x9e3779b97f4a7c15) }

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
