package matrix

import (
	"math"
	"sync"

	"github.com/wavesim/wavesim/internal/emu/minifloat"
)

// A Type is a matrix's element type.
type Type struct {
	bits int
	// format is nil for integers and f64.
	format *minifloat.Format
	// values lists every code of a type of up to eight bits.
	values func() *[256]float32
	// dropped are the bits of an f32 that the product ignores.
	dropped uint32
}

// The element types.
var (
	F64  = Type{bits: 64}
	F32  = Type{bits: 32, format: minifloat.F32}
	XF32 = Type{bits: 32, format: minifloat.F32, dropped: 1<<13 - 1}
	F16  = Type{bits: 16, format: minifloat.F16}
	BF16 = Type{bits: 16, format: minifloat.BF16}

	FP8, BF8         = smallFloat(minifloat.FP8), smallFloat(minifloat.BF8)
	FP8FNUZ, BF8FNUZ = smallFloat(minifloat.FP8FNUZ), smallFloat(minifloat.BF8FNUZ)
	FP6, BF6, FP4    = smallFloat(minifloat.FP6), smallFloat(minifloat.BF6), smallFloat(minifloat.FP4)

	I32    = Type{bits: 32}
	I8, U8 = smallInteger(8, 1<<7), smallInteger(8, 0)
	I4, U4 = smallInteger(4, 1<<3), smallInteger(4, 0)
)

// Bits returns the size of an element.
func (t Type) Bits() int { return t.bits }

func smallFloat(format *minifloat.Format) Type {
	return Type{bits: format.Bits(), format: format, values: tabulate(format.Float32)}
}

func smallInteger(bits int, sign int32) Type {
	return Type{bits: bits, values: tabulate(func(code uint32) float32 { return float32(int32(code) ^ sign - sign) })}
}

func tabulate(value func(code uint32) float32) func() *[256]float32 {
	return sync.OnceValue(func() *[256]float32 {
		var values [256]float32
		for code := range values {
			values[code] = value(uint32(code))
		}
		return &values
	})
}

// unpack spreads the elements of regs over planes. An f64 stays as it is, in two planes.
func (t Type) unpack(planes, regs []Vec, flush bool) {
	switch {
	case t.bits < 16:
		t.unpackSmall(planes, regs)
	case t.bits == 16:
		var least float32
		if flush {
			least = float32(t.format.MinNormal())
		}
		unpackHalves(planes[:2*len(regs)], regs, t.format == minifloat.BF16, least)
	default:
		planes = planes[:copy(planes, regs)]
		if flush {
			FlushDenormals(planes)
		}
		for i := 0; i < len(planes) && t.dropped != 0; i++ {
			for lane := range planes[i] {
				planes[i][lane] &^= t.dropped
			}
		}
	}
}

func (t Type) unpackSmall(planes, regs []Vec) {
	values, mask := t.values(), uint8(1<<t.bits-1)
	if t.bits == 8 {
		for i := range regs {
			four := (*[4]Vec)(planes[4*i:])
			for lane, word := range &regs[i] {
				four[0][lane], four[1][lane] = math.Float32bits(values[uint8(word)]), math.Float32bits(values[uint8(word>>8)])
				four[2][lane], four[3][lane] = math.Float32bits(values[uint8(word>>16)]), math.Float32bits(values[word>>24])
			}
		}
		return
	}
	for element := range 32 * len(regs) / t.bits {
		first, last := element*t.bits, (element+1)*t.bits-1
		low, high, plane, shift := &regs[first/32], &regs[last/32], &planes[element], first%32
		for lane := range plane {
			plane[lane] = math.Float32bits(values[uint8((uint64(high[lane])<<32|uint64(low[lane]))>>shift)&mask])
		}
	}
}

// FlushDenormals makes the f32 denormals in regs zero.
func FlushDenormals(regs []Vec) {
	for i := range regs {
		for lane, word := range &regs[i] {
			if word&0x7f800000 == 0 {
				regs[i][lane] &= 1 << 31
			}
		}
	}
}

// unpackHalvesPortable widens two 16-bit floats a lane. Those smaller than least become zero.
func unpackHalvesPortable(planes, regs []Vec, brain bool, least float32) {
	format := minifloat.F16
	if brain {
		format = minifloat.BF16
	}
	for i := range planes {
		for lane, word := range &regs[i/2] {
			value := format.Float32(word >> (16 * (i % 2)) & 0xffff)
			if planes[i][lane] = math.Float32bits(value); value < least && value > -least {
				planes[i][lane] &= 1 << 31
			}
		}
	}
}
