package emu

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/minifloat"
)

// A form is what an instruction adds to its operation.
type form struct {
	signature
	traits
	clamp bool
	omod  isa.Omod
}

// laneState is what an operation sees of one lane.
type laneState struct {
	form
	mode Mode
	raw  [3]uint64
	// flag comes in as the lane's carry or selector, and goes out as its carry or comparison.
	flag bool
}

// effectiveMode is mode with the fields that the instruction overrides.
func (f *form) effectiveMode(mode Mode) Mode {
	if f.traits&flushesF32 != 0 {
		mode &^= modeKeepInputs32 | modeKeepOutputs32
	}
	if f.traits&flushesF16 != 0 {
		mode &^= modeKeepInputs64 | modeKeepOutputs64
	}
	if f.traits&keepsInputs != 0 {
		mode |= modeKeepInputs32 | modeKeepInputs64
	}
	return mode
}

func (l *laneState) int(i int) int64 { return l.src[i].extend(l.raw[i]) }

func (l *laneState) fromInt(x int64) uint64 {
	if l.clamp && l.dst.bits() < 64 {
		x = l.dst.saturate(x)
	}
	return uint64(x) & l.dst.mask()
}

// real is the value of a source of any type.
func (l *laneState) real(i int) float64 {
	n, raw := l.src[i], l.raw[i]
	switch {
	case raw == 0:
		return 0
	case !n.isFloat():
		return float64(n.extend(raw))
	case numbers[n].keepInputs&^l.mode != 0:
		raw = n.flush(raw)
	}
	return n.decode(raw)
}

// fromReal applies omod and clamp to x, and rounds it to the result's type.
// An integer result is truncated and saturated, with NaN as zero.
func (l *laneState) fromReal(x float64) uint64 {
	n := l.dst
	if !n.isFloat() {
		if math.IsNaN(x) {
			return 0
		}
		return uint64(n.saturate(int64(max(-0x1p40, min(x, 0x1p40))))) & n.mask()
	}
	flushes := numbers[n].keepOutputs&^l.mode != 0
	switch {
	case math.IsNaN(x):
		if l.clamp && l.mode&modeDX10Clamp != 0 {
			x = 0
		}
	case l.omod != isa.OmodNone && flushes && l.mode&modeIEEE == 0: // or the hardware ignores it
		if x *= [...]float64{isa.OmodMul2: 2, isa.OmodMul4: 4, isa.OmodDiv2: 0.5}[l.omod]; x == 0 {
			x = 0 // which drops the sign
		}
		fallthrough
	default:
		if l.clamp {
			x = max(0, min(x, 1))
		}
	}
	raw := math.Float64bits(x)
	if n != f64 {
		saturate := n != f32 && l.mode&modeFP16Overflow != 0
		raw = uint64(numbers[n].format.Round(x, l.rounding(), saturate))
	}
	if flushes {
		return n.flush(raw)
	}
	return raw
}

func (l *laneState) rounding() minifloat.Rounding {
	switch field := numbers[l.dst].round; {
	case l.traits&roundsToZero != 0:
		return minifloat.TowardZero
	case l.traits&roundsNearest != 0 || field == 0:
		return minifloat.NearestEven
	default:
		return minifloat.Rounding(l.mode & field >> bits.TrailingZeros32(uint32(field)))
	}
}

func (l *laneState) add(a, b float64) float64    { return l.fma(a, 1, b) }
func (l *laneState) mul(a, b float64) float64    { return l.fma(a, b, math.Copysign(0, a*b)) }
func (l *laneState) fma(a, b, c float64) float64 { return l.scaledFMA(a, b, c, 0) }

func (l *laneState) ldexp(a float64, exponent int) float64 {
	return l.scaledFMA(a, 1, math.Copysign(0, a), exponent)
}

// scaledFMA is (a*b + c) * 2^exponent, in a form that fromReal rounds as it would the exact value.
func (l *laneState) scaledFMA(a, b, c float64, exponent int) float64 {
	direction := l.rounding()
	nearest := math.FMA(a, b, c)
	if nearest == 0 && direction == minifloat.Down {
		nearest = -math.FMA(-a, b, -c) // an exact cancellation gives -0 in this direction
	}
	switch {
	case !isFinite(a) || !isFinite(b) || !isFinite(c):
		return nearest
	case l.dst != f64 && nearest != 0:
		const pastEveryRange = 600
		return math.Ldexp(lanes.SumToOdd(a*b, c), max(-pastEveryRange, min(exponent, pastEveryRange)))
	case l.dst != f64 || exponent == 0 && direction == minifloat.NearestEven:
		return nearest
	}
	const exactBits, pastEveryRange = 4400, 5000
	exact := new(big.Float).SetPrec(exactBits).SetFloat64(a)
	if exact.Mul(exact, big.NewFloat(b)).Add(exact, big.NewFloat(c)).Sign() == 0 {
		return nearest
	}
	return roundBig(exact.SetMantExp(exact, max(-pastEveryRange, min(exponent, pastEveryRange))), direction)
}

func roundBig(exact *big.Float, direction minifloat.Rounding) float64 {
	x, accuracy := exact.Float64()
	toZero := direction == minifloat.TowardZero
	switch {
	case accuracy == big.Below && (direction == minifloat.Up || toZero && exact.Sign() < 0):
		return math.Nextafter(x, math.Inf(1))
	case accuracy == big.Above && (direction == minifloat.Down || toZero && exact.Sign() > 0):
		return math.Nextafter(x, math.Inf(-1))
	}
	return x
}

const quietBit = 1 << 51

func isFinite(x float64) bool     { return math.Abs(x) <= math.MaxFloat64 }
func isSignalling(x float64) bool { return math.IsNaN(x) && math.Float64bits(x)&quietBit == 0 }
func quieted(x float64) float64   { return math.Float64frombits(math.Float64bits(x) | quietBit) }

// firstNaN is the first NaN of values made quiet, or else that of an invalid operation.
func firstNaN(values ...float64) float64 {
	for _, x := range values {
		if math.IsNaN(x) {
			return quieted(x)
		}
	}
	return quieted(math.Inf(-1))
}
