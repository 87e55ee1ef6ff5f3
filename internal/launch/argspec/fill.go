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
		return fillWholeNumbers(t, func(numbers []uint64, first, _ uint64) {
			for i := range numbers {
				numbers[i] = first + uint64(i)
			}
		}), nil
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
	return fillWholeNumbers(t, func(numbers []uint64, first, stream uint64) {
		randomWords(numbers, first, stream)
		for i, random := range numbers {
			numbers[i], _ = bits.Mul64(random, bound)
		}
	}), nil
}

// A sequence gives its numbers from the first on. Taking many at a time spares a call for each.
type sequence func(numbers []uint64, first, stream uint64)

// fillWholeNumbers sets the elements to a sequence. Integers wrap and floats round.
func fillWholeNumbers(t elementType, whole sequence) filler {
	return fillWords(t.size, func(numbers []uint64, first, stream uint64) {
		whole(numbers, first, stream)
		t.roundEach(numbers)
	})
}

func (t elementType) roundEach(numbers []uint64) {
	switch {
	case !t.isFloat():
	case t.size == 4: // the commonest, without a call
		for i, n := range numbers {
			numbers[i] = roundF32(float64(n))
		}
	default:
		for i, n := range numbers {
			numbers[i] = t.round(float64(n))
		}
	}
}

// fillRandom spreads integers over their whole range and floats over [0, 1).
func fillRandom(t elementType) filler {
	toElements := uniformElements(t)
	return fillWords(8, func(words []uint64, first, stream uint64) {
		randomWords(words, first, stream)
		toElements(words)
	})
}

// uniformElements returns a function that turns each 64 random bits into 64 bits of elements.
// A float is a multiple of 2^-precision, so that none is rounded up to 1.
func uniformElements(t elementType) func(words []uint64) {
	switch {
	case !t.isFloat():
		return func([]uint64) {}
	case t.size == 8:
		return uniformF64
	case t.size == 4:
		return uniformF32
	}
	table := make([]uint64, 1<<t.precision)
	for i := range table {
		table[i] = t.round(float64(i) / float64(len(table)))
	}
	mask := uint64(len(table) - 1)
	return func(words []uint64) {
		for i, random := range words {
			words[i] = table[random&mask] | table[random>>16&mask]<<16 | table[random>>32&mask]<<32 | table[random>>48&mask]<<48
		}
	}
}

func uniformF64(words []uint64) {
	for i, random := range words {
		words[i] = math.Float64bits(float64(int64(random>>11)) * 0x1p-53)
	}
}

func uniformF32(words []uint64) {
	for i, random := range words {
		low, high := float32(int32(random&0xffffff))*0x1p-24, float32(int32(random>>40))*0x1p-24
		words[i] = uint64(math.Float32bits(low)) | uint64(math.Float32bits(high))<<32
	}
}

// fillWords fills a buffer with the low size bytes of each number of a sequence.
func fillWords(size int, next sequence) filler {
	const batch = 512
	return func(buffer []byte, stream uint64) error {
		words := make([]uint64, batch)
		for first := uint64(0); len(buffer) > 0; first += batch {
			next(words, first, stream)
			buffer = pack(buffer, words, size)
		}
		return nil
	}
}

// pack writes as many of the words as fit, and returns the rest of the buffer.
func pack(buffer []byte, words []uint64, size int) []byte {
	for _, word := range words {
		if len(buffer) > 8 { // the next word overwrites what is too much
			binary.LittleEndian.PutUint64(buffer, word)
			buffer = buffer[size:]
		} else {
			buffer = buffer[copy(buffer, binary.LittleEndian.AppendUint64(make([]byte, 0, 8), word)[:size]):]
		}
	}
	return buffer
}

// randomWords is the SplitMix64 generator, which can start anywhere in its sequence.
func randomWords(words []uint64, first, stream uint64) {
	const step = 0x9e3779b97f4a7c15
	state := stream + first*step
	for i := range words {
		state += step
		words[i] = mix(state)
	}
}

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
