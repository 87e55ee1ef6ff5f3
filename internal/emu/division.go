package emu

import (
	"math"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// defineDivision adds the three helpers around a Newton-Raphson division.
func defineDivision(t *table) {
	t.vector(eachFloat("v_div_scale"), selection(divScale).fast(kernels{f32: lanes.DivScaleF32, f64: lanes.DivScaleF64}))
	t.planned(eachFloat("v_div_fmas"), "",
		withFlag(isa.VCCLo, arithmetic(divFMAS).with(keepsInputs).fast(kernels{f32: lanes.DivFmasF32, f64: lanes.DivFmasF64})))
	t.vector(eachFloat("v_div_fixup", "v_div_fixup_legacy"),
		selection(divFixup).fast(kernels{f32: lanes.DivFixupF32, f64: lanes.DivFixupF64}))
}

// divisionScale is the power of two by which extreme operands are scaled.
func divisionScale(n number) int { return 2 * n.bits() }

// divScale scales x, which is the denominator or the numerator, so that no step
// of the division leaves the normal range. It sets the flag if the two are
// scaled differently, so that v_div_fmas has to undo it.
func divScale(l *laneState, x, denominator, numerator float64) float64 {
	n := l.dst
	scale := divisionScale(n)
	below, above := n.exponent(l.raw[1]), n.exponent(l.raw[2])
	farApart := (n.topExponent() + 1) * 3 / 8
	huge := math.Abs(denominator) > math.Ldexp(1, n.topExponent()/2-1) // so that its reciprocal is denormal

	l.flag = above-below >= farApart || below-above >= farApart
	by := 0
	switch {
	case numerator == 0 || denominator == 0:
		l.flag = true
		return firstNaN()
	case above-below >= farApart:
		by = scale * bit[int](x == denominator)
	case l.flag && huge:
		by = -scale * bit[int](x == denominator)
	case l.flag:
		by = scale * bit[int](x == numerator)
	case huge:
		by = -scale
	case below == 0 || above <= n.mantissaBits()+bit[int](n == f64):
		by = scale
	}
	return math.Ldexp(x, by)
}

// divFMAS undoes divScale, whose direction shows in the size of the quotient c.
func divFMAS(l *laneState, a, b, c float64) float64 {
	switch {
	case !l.flag:
		return l.fma(a, b, c)
	case math.Abs(c) >= 2:
		return l.scaledFMA(a, b, c, divisionScale(l.dst))
	}
	return l.scaledFMA(a, b, c, -divisionScale(l.dst))
}

func divFixup(l *laneState, quotient, denominator, numerator float64) float64 {
	const outOfRange = 5000
	n := l.dst
	sign := math.Copysign(1, denominator) * math.Copysign(1, numerator)
	switch {
	case math.IsNaN(numerator / denominator):
		return firstNaN(numerator, denominator)
	case denominator == 0 || math.IsInf(numerator, 0):
		return math.Inf(int(sign))
	case numerator == 0 || math.IsInf(denominator, 0):
		return math.Copysign(0, sign)
	case n == f16: // whose quotient comes from f32
	case n.exponent(l.raw[1])-n.exponent(l.raw[2]) > n.topExponent()/2+n.mantissaBits():
		return l.ldexp(sign, -outOfRange)
	case !isFinite(quotient):
		return l.ldexp(sign, outOfRange)
	}
	return math.Copysign(quotient, sign)
}
