package lanes

import (
	"math"

	"github.com/wavesim/wavesim/internal/emu/minifloat"
)

// The portable forms of the primitives that take more than an expression.

const (
	quiet32, invalid32 = 1 << 22, 0xffc00000
	quiet64, invalid64 = 1 << 51, 0xfff8 << 48
)

func i32(bits uint32) int32   { return int32(bits) }
func i64(bits uint64) int64   { return int64(bits) }
func f32(bits uint32) float32 { return math.Float32frombits(bits) }
func f64(bits uint64) float64 { return math.Float64frombits(bits) }

func isNaN32(bits uint32) bool { return bits<<1 > 0xff<<24 }
func isNaN64(bits uint64) bool { return bits<<1 > 0x7ff<<53 }

func unordered32(a, b uint32) bool { return isNaN32(a) || isNaN32(b) }
func unordered64(a, b uint64) bool { return isNaN64(a) || isNaN64(b) }

// pickBytes fills each byte from the byte of x that the same byte of picks numbers, or with zero if that has its top bit.
func pickBytes(x, picks uint32) (picked uint32) {
	for shift := 0; shift < 32; shift += 8 {
		if pick := picks >> shift; pick&0x80 == 0 {
			picked |= x >> (pick & 3 * 8) & 0xff << shift
		}
	}
	return picked
}

func ones[T uint32 | uint64](set bool) T {
	if set {
		return ^T(0)
	}
	return 0
}

// result32 gives a NaN result the same bits on every host.
func result32(x float32, a, b, c uint32) uint32 {
	switch bits := math.Float32bits(x); {
	case !isNaN32(bits):
		return bits
	case isNaN32(a):
		return a | quiet32
	case isNaN32(b):
		return b | quiet32
	case isNaN32(c):
		return c | quiet32
	}
	return invalid32
}

func result64(x float64, a, b, c uint64) uint64 {
	switch bits := math.Float64bits(x); {
	case !isNaN64(bits):
		return bits
	case isNaN64(a):
		return a | quiet64
	case isNaN64(b):
		return b | quiet64
	case isNaN64(c):
		return c | quiet64
	}
	return invalid64
}

// SumToOdd is a+b, with its last bit set if it is inexact. Rounding that to a
// narrower format, in any direction, is the same as rounding the exact sum.
func SumToOdd(a, b float64) float64 {
	sum := a + b
	fromB := sum - a
	lost := (a - (sum - fromB)) + (b - fromB)
	if !(math.Abs(lost) > 0) { // exact, or not finite
		return sum
	}
	bits := math.Float64bits(sum)
	tooLarge := (bits ^ math.Float64bits(lost)) >> 63
	return f64((bits - tooLarge) | 1)
}

func integral(x float64, direction uint32) float64 {
	switch direction {
	case 0:
		return math.RoundToEven(x)
	case 1:
		return math.Floor(x)
	case 2:
		return math.Ceil(x)
	}
	return math.Trunc(x)
}

// toInt truncates. What does not fit becomes the most negative integer.
func toInt(bits uint32) uint32 {
	if x := f32(bits); x > -0x1p31 && x < 0x1p31 {
		return uint32(int32(x))
	}
	return 1 << 31
}

// Converting between float32 and float64 keeps a NaN's payload and makes it quiet.
func toDouble(bits uint32) uint64   { return math.Float64bits(float64(f32(bits))) }
func fromDouble(bits uint64) uint32 { return math.Float32bits(float32(f64(bits))) }
func fromHalf(bits uint32) uint32   { return math.Float32bits(minifloat.F16.Float32(bits)) }
func toHalf(bits uint32) uint32     { return minifloat.F16.Encode(float64(f32(bits))) }

func truncateToHalf(bits uint32) uint32 {
	return minifloat.F16.Round(float64(f32(bits)), minifloat.TowardZero, false)
}
