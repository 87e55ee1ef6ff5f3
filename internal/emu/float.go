package emu

import (
	"math"

	"github.com/wavesim/wavesim/internal/emu/lanes"
)

func eachFloat(stems ...string) string { return eachOf([]string{"f16", "bf16", "f32", "f64"}, stems) }

var (
	fusedMultiplyAdd = arithmetic((*laneState).fma).
				fast(kernels{f16: lanes.FmaF16, f32: lanes.FmaF32, f64: lanes.FmaF64})
	multiplyAdd = arithmetic(unfused).with(flushesF32 | flushesF16)
)

// unfused rounds the product before it adds.
func unfused(l *laneState, a, b, c float64) float64 {
	clamp, omod := l.clamp, l.omod
	l.clamp, l.omod = false, 0
	product := l.dst.decode(l.fromReal(l.mul(a, b)))
	l.clamp, l.omod = clamp, omod
	return l.add(product, c)
}

// zeroWins makes zero times anything zero, as Direct3D 9 has it.
func zeroWins(compute realFunc) operation {
	return arithmetic(func(l *laneState, a, b, c float64) float64 {
		if a == 0 || b == 0 {
			return l.add(0, c)
		}
		return compute(l, a, b, c)
	})
}

func defineFloats(t *table) {
	add := func(l *laneState, a, b, _ float64) float64 { return l.add(a, b) }
	mul := func(l *laneState, a, b, _ float64) float64 { return l.mul(a, b) }
	sub := arithmetic(func(l *laneState, a, b, _ float64) float64 { return l.add(a, -b) }).
		fast(kernels{f16: lanes.SubF16, f32: lanes.SubF32})
	t.vector(eachFloat("v_add", "v_pk_add"),
		arithmetic(add).fast(kernels{f16: lanes.AddF16, f32: lanes.AddF32, f64: lanes.AddF64}))
	t.vector(eachFloat("v_mul", "v_pk_mul"),
		arithmetic(mul).fast(kernels{f16: lanes.MulF16, f32: lanes.MulF32, f64: lanes.MulF64}))
	t.vector(eachFloat("v_sub"), sub)
	t.vector(eachFloat("v_subrev"), sub.with(reversed))
	t.vector(eachFloat("v_fma", "v_fmaak", "v_fmamk", "v_fma_legacy", "v_pk_fma"), fusedMultiplyAdd)
	t.vector(eachFloat("v_fmac", "v_pk_fmac"), fusedMultiplyAdd.with(accumulates))
	t.vector(eachFloat("v_mad", "v_madak", "v_madmk")+"v_mad_legacy_f16", multiplyAdd)
	t.vector(eachFloat("v_mac"), multiplyAdd.with(accumulates))
	t.vector("v_mul_legacy_f32 v_mul_dx9_zero_f32", zeroWins(mul))
	t.vector("v_mad_legacy_f32", zeroWins(unfused).with(flushesF32))
	t.vector("v_fma_dx9_zero_f32", zeroWins((*laneState).fma))
	t.vector("v_fmac_dx9_zero_f32", zeroWins((*laneState).fma).with(accumulates))

	t.vector(eachFloat("v_rndne"), function(math.RoundToEven).fast(kernels{f32: lanes.RoundF32, f64: lanes.RoundF64}))
	t.vector(eachFloat("v_floor"), function(math.Floor).fast(kernels{f32: lanes.FloorF32, f64: lanes.FloorF64}))
	t.vector(eachFloat("v_ceil"), function(math.Ceil).fast(kernels{f32: lanes.CeilF32, f64: lanes.CeilF64}))
	t.vector(eachFloat("v_trunc"), function(math.Trunc).fast(kernels{f32: lanes.TruncF32, f64: lanes.TruncF64}))
	t.vector(eachFloat("v_fract"), arithmetic(fraction).fast(kernels{f32: lanes.FractF32}))

	ldexp := arithmetic(func(l *laneState, a, b, _ float64) float64 { return l.ldexp(a, int(b)) }).
		fast(kernels{f32: lanes.LdexpF32, f64: lanes.LdexpF64})
	t.vector("v_ldexp_f32 v_ldexp_f64", ldexp.typed(noNumber, noNumber, i32))
	t.vector("v_ldexp_f16", ldexp.typed(f16, f16, i16))
	t.vector(eachFloat("v_frexp_mant"), function(func(a float64) float64 { mantissa, _ := math.Frexp(a); return mantissa }).
		fast(kernels{f32: lanes.MantissaF32, f64: lanes.MantissaF64}))
	t.vector(eachFloat("v_frexp_exp_i16", "v_frexp_exp_i32"),
		function(func(a float64) float64 { _, exponent := math.Frexp(a); return float64(exponent) }).
			fast(kernels{f32: lanes.ExponentF32, f64: lanes.ExponentF64}))

	defineExtremes(t)
	defineShading(t)
}

// fraction stays below one, however the difference rounds.
func fraction(l *laneState, a, _, _ float64) float64 {
	belowOne := 1 - math.Ldexp(1, -l.dst.mantissaBits()-1)
	return min(l.add(a, -math.Floor(a)), belowOne)
}

// extreme is min or max: it prefers a number to a NaN, unless that signals in IEEE mode.
func (l *laneState) extreme(a, b, ofNumbers float64) float64 {
	switch ieee := l.mode&modeIEEE != 0 && l.traits&prefersNumbers == 0; {
	case l.traits&prefersNumbers != 0 && math.IsNaN(a) && math.IsNaN(b):
		return quieted(a)
	case ieee && isSignalling(a):
		return quieted(a)
	case ieee && isSignalling(b):
		return quieted(b)
	case math.IsNaN(b):
		return a
	case math.IsNaN(a):
		return b
	}
	return ofNumbers
}

func (l *laneState) min(a, b float64) float64 { return l.extreme(a, b, min(a, b)) }
func (l *laneState) max(a, b float64) float64 { return l.extreme(a, b, max(a, b)) }

func median(l *laneState, a, b, c float64) float64 {
	switch greatest := max(a, b, c); {
	case math.IsNaN(greatest):
		return l.min(l.min(a, b), c)
	case greatest == a:
		return max(b, c)
	case greatest == b:
		return max(a, c)
	}
	return max(a, b)
}

// defineExtremes adds each choice three times: as MODE has it, preferring numbers, and preferring NaNs.
func defineExtremes(t *table) {
	define := func(stem, strictStem string, k kernels, choose realFunc, strictly func(a, b, c float64) float64) {
		t.vector(eachFloat("v_"+stem, "v_pk_"+stem), selection(choose).fast(k))
		t.vector(eachFloat("v_"+stem+"_num", "v_pk_"+stem+"_num"), selection(choose).fast(k).with(prefersNumbers))
		if strictly != nil {
			t.vector(eachFloat("v_"+strictStem, "v_pk_"+strictStem), selection(func(_ *laneState, a, b, c float64) float64 {
				if math.IsNaN(a) || math.IsNaN(b) || math.IsNaN(c) {
					return firstNaN(a, b, c)
				}
				return strictly(a, b, c)
			}).fast(k))
		}
	}
	define("min", "minimum", kernels{f16: lanes.MinF16, f32: lanes.MinF32, f64: lanes.MinF64},
		func(l *laneState, a, b, _ float64) float64 { return l.min(a, b) }, func(a, b, _ float64) float64 { return min(a, b) })
	define("max", "maximum", kernels{f16: lanes.MaxF16, f32: lanes.MaxF32, f64: lanes.MaxF64},
		func(l *laneState, a, b, _ float64) float64 { return l.max(a, b) }, func(a, b, _ float64) float64 { return max(a, b) })
	define("min3", "minimum3", kernels{f32: lanes.Min3F32},
		func(l *laneState, a, b, c float64) float64 { return l.min(l.min(a, b), c) }, func(a, b, c float64) float64 { return min(a, b, c) })
	define("max3", "maximum3", kernels{f32: lanes.Max3F32},
		func(l *laneState, a, b, c float64) float64 { return l.max(l.max(a, b), c) }, func(a, b, c float64) float64 { return max(a, b, c) })
	define("minmax", "minimummaximum", kernels{f32: lanes.MinMaxF32},
		func(l *laneState, a, b, c float64) float64 { return l.max(l.min(a, b), c) }, func(a, b, c float64) float64 { return max(min(a, b), c) })
	define("maxmin", "maximumminimum", kernels{f32: lanes.MaxMinF32},
		func(l *laneState, a, b, c float64) float64 { return l.min(l.max(a, b), c) }, func(a, b, c float64) float64 { return min(max(a, b), c) })
	define("med3", "", kernels{f32: lanes.Med3F32}, median, nil)
}

// defineShading adds the arithmetic of cube maps and lighting.
func defineShading(t *table) {
	for i, name := range [...]string{"v_cubeid_f32", "v_cubesc_f32", "v_cubetc_f32", "v_cubema_f32"} {
		t.vector(name, arithmetic(func(_ *laneState, x, y, z float64) float64 { return cubeFace(x, y, z)[i] }))
	}
	t.vector("v_mullit_f32", arithmetic(func(l *laneState, a, b, c float64) float64 {
		switch {
		case !(b > -math.MaxFloat32 && c > 0):
			return -math.MaxFloat32
		case a == 0 || b == 0:
			return 0
		}
		return l.mul(a, b)
	}))
}

// cubeFace returns the face that a direction meets, the two coordinates on it, and twice the major axis.
func cubeFace(x, y, z float64) [4]float64 {
	switch alongX, alongY, alongZ := math.Abs(x), math.Abs(y), math.Abs(z); {
	case alongZ >= alongX && alongZ >= alongY && z < 0:
		return [...]float64{5, -x, -y, 2 * z}
	case alongZ >= alongX && alongZ >= alongY:
		return [...]float64{4, x, -y, 2 * z}
	case alongY >= alongX && y < 0:
		return [...]float64{3, x, -z, 2 * y}
	case alongY >= alongX:
		return [...]float64{2, x, z, 2 * y}
	case x < 0:
		return [...]float64{1, z, -y, 2 * x}
	}
	return [...]float64{0, -z, -y, 2 * x}
}
