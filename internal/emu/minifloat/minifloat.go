// Package minifloat converts between float64 and the narrower binary
// floating-point formats of AMD GPUs, in any rounding direction.
package minifloat

import "math"

// specials says how a format spells infinity and NaN.
type specials uint8

const (
	ieee         specials = iota // the top exponent holds both
	allOnesNaN                   // no infinity; the largest magnitude is NaN
	minusZeroNaN                 // no infinity and no -0, whose code is NaN
	finite                       // neither
)

// A Format is a sign bit, an exponent and a mantissa, with denormals.
type Format struct {
	exponentBits, mantissaBits, bias int
	specials                         specials
}

// The formats. FP8 and BF8 are OCP's, as on gfx950; gfx942 has the FNUZ pair.
var (
	F32     = &Format{8, 23, 127, ieee}
	F16     = &Format{5, 10, 15, ieee}
	BF16    = &Format{8, 7, 127, ieee}
	FP8     = &Format{4, 3, 7, allOnesNaN}
	BF8     = &Format{5, 2, 15, ieee}
	FP8FNUZ = &Format{4, 3, 8, minusZeroNaN}
	BF8FNUZ = &Format{5, 2, 16, minusZeroNaN}
	FP6     = &Format{2, 3, 1, finite}
	BF6     = &Format{3, 2, 3, finite}
	FP4     = &Format{2, 1, 1, finite}
)

// Rounding is a rounding direction, numbered as in the MODE register.
type Rounding uint8

// The rounding directions.
const (
	NearestEven Rounding = iota
	Up
	Down
	TowardZero
)

// The layout of a float64.
const (
	wideMantissaBits = 52
	wideBias         = 1023
	wideInfinity     = 0x7ff << wideMantissaBits
	wideQuiet        = 1 << (wideMantissaBits - 1)
)

// Bits is the size of a value.
func (f *Format) Bits() int { return 1 + f.exponentBits + f.mantissaBits }

// MantissaBits is the number of stored fraction bits.
func (f *Format) MantissaBits() int { return f.mantissaBits }

// MinNormal is the smallest positive value that is not denormal.
func (f *Format) MinNormal() float64 { return power(1 - f.bias) }

func (f *Format) sign() uint32 { return 1 << (f.exponentBits + f.mantissaBits) }

// largest is the code of the largest finite value.
func (f *Format) largest() uint32 {
	switch f.specials {
	case ieee:
		return f.sign() - 1 - 1<<f.mantissaBits
	case allOnesNaN:
		return f.sign() - 2
	}
	return f.sign() - 1
}

// power is 2^n, for n within the normal range.
func power(n int) float64 { return math.Float64frombits(uint64(n+wideBias) << wideMantissaBits) }

// Decode returns the value of the low Bits of code. A NaN keeps its payload,
// and stays signalling if it was.
func (f *Format) Decode(code uint32) float64 {
	magnitude := code & (f.sign() - 1)
	sign := uint64(code&f.sign()) << (64 - f.Bits())
	fraction := uint64(magnitude) << (wideMantissaBits - f.mantissaBits)
	switch {
	case magnitude > f.largest():
		return math.Float64frombits(sign | wideInfinity | fraction)
	case magnitude>>f.mantissaBits != 0:
		return math.Float64frombits(sign | (fraction + uint64(wideBias-f.bias)<<wideMantissaBits))
	case f.specials == minusZeroNaN && magnitude == 0 && sign != 0:
		return math.Float64frombits(sign | wideInfinity | wideQuiet)
	}
	return math.Float64frombits(sign | math.Float64bits(float64(magnitude)*power(1-f.bias-f.mantissaBits)))
}

// Float32 is Decode to a float32, which holds every value of every format.
func (f *Format) Float32(code uint32) float32 { return float32(f.Decode(code)) }

// Encode returns the code nearest to x, with ties to even.
func (f *Format) Encode(x float64) uint32 { return f.Round(x, NearestEven, false) }

// Round returns the code of x rounded in the given direction. Overflow gives
// infinity, or else NaN, or else the largest value, as the format allows; with
// saturate, a finite x stays finite. A NaN keeps the top of its payload.
func (f *Format) Round(x float64, direction Rounding, saturate bool) uint32 {
	wide := math.Float64bits(x)
	sign := uint32(wide>>63) * f.sign()
	wide &^= 1 << 63
	if wide >= wideInfinity {
		return f.nonFinite(sign, wide-wideInfinity)
	}
	away := direction == Up && sign == 0 || direction == Down && sign != 0

	exponent, significand := int(wide>>wideMantissaBits), wide&(1<<wideMantissaBits-1)
	if exponent > 0 {
		significand |= 1 << wideMantissaBits
	}
	exponent += f.bias - wideBias
	dropped := min(wideMantissaBits-f.mantissaBits+max(1-exponent, 0), 62)
	switch {
	case direction == NearestEven:
		significand += 1<<(dropped-1) - 1 + significand>>dropped&1
	case away:
		significand += 1<<dropped - 1
	}
	// The leading one, and any carry out of the mantissa, add to the exponent.
	magnitude := uint64(max(exponent-1, 0))<<f.mantissaBits + significand>>dropped

	switch {
	case magnitude == 0 && f.specials == minusZeroNaN:
		return 0
	case magnitude <= uint64(f.largest()):
		return sign | uint32(magnitude)
	case saturate || direction != NearestEven && !away:
		return sign | f.largest()
	}
	return f.nonFinite(sign, 0)
}

// nonFinite encodes infinity, or the NaN with the given float64 payload.
func (f *Format) nonFinite(sign uint32, payload uint64) uint32 {
	switch f.specials {
	case minusZeroNaN:
		return f.sign()
	case allOnesNaN, finite:
		return sign | (f.sign() - 1)
	}
	kept := uint32(payload >> (wideMantissaBits - f.mantissaBits))
	if kept == 0 && payload != 0 {
		kept = 1 << (f.mantissaBits - 1)
	}
	return sign | (f.largest() + 1) | kept
}
