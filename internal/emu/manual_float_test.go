package emu

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// A floatFormat is a float type as its specification tabulates it.
type floatFormat struct {
	exponent, mantissa, bias int
	largest                  float64
	// beyond is the code of what overflows: infinity, NaN or the largest value.
	beyond int64
}

func (f floatFormat) size() int  { return 1 + f.exponent + f.mantissa }
func (f floatFormat) fnuz() bool { return f.beyond == 0x80 }

func (x *example) formatOf(kind string) floatFormat {
	if x.target == isa.GFX942 && sizeOf(kind) == 8 {
		kind += "fnuz"
	}
	return floatFormats[kind]
}

var floatFormats = map[string]floatFormat{
	"f16": {5, 10, 15, 65504, 0x7c00}, "bf16": {8, 7, 127, 0x1.fep127, 0x7f80},
	"f32": {8, 23, 127, math.MaxFloat32, 0x7f800000}, "f64": {11, 52, 1023, math.MaxFloat64, 0x7ff << 52},
	"fp8": {4, 3, 7, 448, 0x7f}, "bf8": {5, 2, 15, 57344, 0x7c},
	"fp8fnuz": {4, 3, 8, 240, 0x80}, "bf8fnuz": {5, 2, 16, 57344, 0x80},
	"fp6": {2, 3, 1, 7.5, 0x1f}, "bf6": {3, 2, 3, 28, 0x1f}, "fp4": {2, 1, 1, 6, 7},
}

func (f floatFormat) value(code *big.Int) float64 {
	exponent, mantissa := int(bitsAt(code, f.mantissa, f.exponent).Int64()), bitsAt(code, 0, f.mantissa).Int64()
	sign := 1 - 2*float64(code.Bit(f.size()-1))
	value := math.Ldexp(float64(mantissa+int64(min(exponent, 1))<<f.mantissa), max(exponent, 1)-f.bias-f.mantissa)
	switch {
	case value > f.largest && mantissa == 0:
		return math.Inf(int(sign))
	case value > f.largest || f.fnuz() && value == 0 && sign < 0:
		return math.NaN()
	}
	return sign * value
}

// modeFields returns a type's rounding direction and denormal bits.
func (x *example) modeFields(kind string) (big.RoundingMode, Mode) {
	directions := [...]big.RoundingMode{big.ToNearestEven, big.ToPositiveInf, big.ToNegativeInf, big.ToZero}
	switch kind {
	case "f32":
		return directions[x.mode&3], x.mode >> 4 & 3
	case "f16", "f64":
		return directions[x.mode>>2&3], x.mode >> 6 & 3
	}
	return big.ToNearestEven, 3
}

func (x *example) floatAt(i, offset int, kind string) float64 {
	if kind[0] == 'i' || kind[0] == 'u' {
		return float64(asInteger(x.src[i], offset, kind).Int64())
	}
	f := x.formatOf(kind)
	value := f.value(bitsAt(x.src[i], offset, f.size()))
	if _, denormals := x.modeFields(kind); denormals&1 == 0 && math.Abs(value) < math.Ldexp(1, 1-f.bias) {
		return math.Copysign(0, value)
	}
	return value
}

func (x *example) float(i int, kind string) float64 { return x.floatAt(i, 0, kind) }

func exactly(value float64) *big.Float { return new(big.Float).SetPrec(4400).SetFloat64(value) }

// code rounds a number by adding a power of two that pushes out the unwanted bits.
func (x *example) code(kind string, value *big.Float) *big.Int {
	f := x.formatOf(kind)
	direction, denormals := x.modeFields(kind)
	code := num(f.beyond)
	if !value.IsInf() {
		exponent := max(value.MantExp(nil)-1, 1-f.bias)
		if value.Sign() == 0 {
			exponent = 1 - f.bias
		}
		guard := new(big.Float).SetMantExp(big.NewFloat(1-2*float64(bit[int](value.Signbit()))), exponent+2)
		rounded := new(big.Float).SetPrec(uint(f.mantissa+3)).SetMode(direction).Add(value, guard)
		rounded.Abs(rounded.Sub(rounded, guard))
		code, _ = new(big.Float).SetMantExp(rounded, f.mantissa-exponent).Int(nil)
		code.Add(code, new(big.Int).Lsh(num(int64(exponent+f.bias-1)), uint(f.mantissa)))

		away := map[bool]big.RoundingMode{false: big.ToPositiveInf, true: big.ToNegativeInf}[value.Signbit()]
		saturates := x.mode&modeFP16Overflow != 0 && f.size() <= 16 || direction != away && direction != big.ToNearestEven
		switch overflows := rounded.Cmp(big.NewFloat(f.largest)) > 0; {
		case overflows && saturates && f.size() > 6:
			code = num(f.beyond - 1)
		case overflows:
			code = num(f.beyond)
		case denormals&2 == 0 && code.BitLen() <= f.mantissa:
			code = num(0)
		}
	}
	if value.Signbit() && (code.Sign() != 0 || !f.fnuz()) {
		code.SetBit(code, f.size()-1, 1)
	}
	return code
}

func (x *example) putFloat(kind string, value float64) {
	switch x.format = x.formatOf(kind); {
	case kind[0] == 'i' || kind[0] == 'u':
		top := math.Ldexp(1, sizeOf(kind)-bit[int](kind[0] == 'i'))
		if math.IsNaN(value) {
			value = 0
		}
		x.putInt(kind, int64(max(-top*float64(bit[int](kind[0] == 'i')), min(value, top-1))))
	case math.IsNaN(value):
		x.anyNaN, x.skip = true, x.skip || x.format.size() <= 6 // which have no NaN
		x.putInt(kind, map[bool]int64{true: 0x80, false: -1}[x.format.fnuz()])
	default:
		x.put(kind, x.code(kind, big.NewFloat(value)))
	}
}

// putFMA is (a*b + c) * 2^scale with one rounding.
func (x *example) putFMA(kind string, a, b, c float64, scale int) {
	if !isFinite(a) || !isFinite(b) || !isFinite(c) {
		x.putFloat(kind, math.FMA(a, b, c))
		return
	}
	sum := exactly(a)
	negative := sum.Mul(sum, exactly(b)).Signbit()
	if direction, _ := x.modeFields(kind); sum.Add(sum, exactly(c)).Sign() == 0 && negative != math.Signbit(c) {
		sum = exactly(math.Copysign(0, -float64(bit[int](direction == big.ToNegativeInf))+0.5))
	}
	x.put(kind, x.code(kind, sum.SetMantExp(sum, max(-4000, min(scale, 4000)))))
}

func (x *example) putProduct(kind string, a, b float64) {
	x.putFMA(kind, a, b, math.Copysign(0, a)*math.Copysign(1, b), 0)
}

// rounded is the value of what put would append.
func (x *example) rounded(kind string, put func(y *example)) float64 {
	y := example{target: x.target, mode: x.mode, result: num(0)}
	put(&y)
	return x.formatOf(kind).value(y.result)
}

// A nanable is a float that remembers whether it signals.
type nanable struct {
	value   float64
	signals bool
}

func (x *example) nanable(i int, kind string) nanable {
	value := x.float(i, kind)
	return nanable{value, math.IsNaN(value) && x.src[i].Bit(x.formatOf(kind).mantissa-1) == 0}
}

func (x *example) extreme(name string, a, b nanable) nanable {
	switch {
	case x.mode&modeIEEE != 0 && (a.signals || b.signals):
		return nanable{value: math.NaN()}
	case math.IsNaN(a.value):
		return b
	case math.IsNaN(b.value):
		return a
	case name == "min":
		return nanable{value: math.Min(a.value, b.value)}
	}
	return nanable{value: math.Max(a.value, b.value)}
}

func (x *example) lastType() string { return x.match[0][strings.LastIndexByte(x.match[0], '_')+1:] }

// floats gives a definition the type that ends the mnemonic, and its sources.
func floats(compute func(x *example, kind string, a, b, c float64)) func(*example) {
	return func(x *example) {
		kind := x.lastType()
		compute(x, kind, x.float(0, kind), x.float(1, kind), x.float(min(2, x.old()), kind))
	}
}

var hostFunctions = map[string]func(float64) float64{
	"rndne": math.RoundToEven, "floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc,
	"frexp_mant": func(a float64) float64 { m, _ := math.Frexp(a); return m },
	"rcp":        func(a float64) float64 { return 1 / a }, "rsq": func(a float64) float64 { return 1 / math.Sqrt(a) },
	"sqrt": math.Sqrt, "exp": func(a float64) float64 { return math.Pow(2, a) },
	"tanh": func(a float64) float64 { return 1 / (1 + 2/math.Expm1(2*a)) },
	"log":  func(a float64) float64 { return math.Log(a) / math.Ln2 },
	"sin":  func(a float64) float64 { return math.Sin(2 * math.Pi * math.Mod(a, 1)) },
	"cos":  func(a float64) float64 { return math.Cos(2 * math.Pi * math.Mod(a, 1)) },
}

var floatDefinitions = []definition{
	defined(`v_add_b?f\d+`, floats(func(x *example, kind string, a, b, _ float64) { x.putFMA(kind, a, 1, b, 0) })),
	defined(`v_sub_f\d+`, floats(func(x *example, kind string, a, b, _ float64) { x.putFMA(kind, b, -1, a, 0) })),
	defined(`v_subrev_f\d+`, floats(func(x *example, kind string, a, b, _ float64) { x.putFMA(kind, a, -1, b, 0) })),
	defined(`v_(mul|fma|fmac|fmaak|fmamk|mad|mac|madak|madmk)(_legacy|_dx9_zero)?_b?f\d+`, func(x *example) {
		fused := x.match[1][0] == 'f' || x.match[1] == "mul"
		if !fused {
			x.mode &^= 0xf0
		}
		floats(func(x *example, kind string, a, b, c float64) {
			if x.match[2] != "" && kind == "f32" && (a == 0 || b == 0) {
				a, b = 0, 0
			}
			switch {
			case x.match[1] == "mul":
				x.putProduct(kind, a, b)
			case fused:
				x.putFMA(kind, a, b, c, 0)
			default:
				x.putFMA(kind, x.rounded(kind, func(y *example) { y.putProduct(kind, a, b) }), 1, c, 0)
			}
		})(x)
	}),
	defined(`v_(rndne|floor|ceil|trunc|frexp_mant)_f\d+`, floats(func(x *example, kind string, a, _, _ float64) {
		x.putFloat(kind, hostFunctions[x.match[1]](a))
	})),
	defined(`v_frexp_exp_(i\d+)_f\d+`, floats(func(x *example, _ string, a, _, _ float64) {
		_, exponent := math.Frexp(a)
		x.putInt(x.match[1], int64(exponent))
	})),
	defined(`v_fract_f\d+`, floats(func(x *example, kind string, a, _, _ float64) {
		fraction := x.rounded(kind, func(y *example) { y.putFMA(kind, a, 1, -math.Floor(a), 0) })
		x.putFloat(kind, math.Min(fraction, 1-math.Ldexp(1, -1-x.formatOf(kind).mantissa)))
	})),
	defined(`v_ldexp_f\d+`, floats(func(x *example, kind string, a, _, _ float64) {
		x.putFMA(kind, a, 1, math.Copysign(0, a), int(x.int(1, map[bool]string{true: "i16", false: "i32"}[kind == "f16"])))
	})),
	defined(`v_(rcp|rsq|sqrt|exp|log|sin|cos|tanh)(?:_iflag|_legacy)?_(b?f\d+)`, func(x *example) {
		periodic := x.match[1] == "sin" || x.match[1] == "cos"
		if x.mode &^= 0xf; !periodic && x.match[1] != "tanh" {
			x.mode &^= 0x30
		}
		a := x.float(0, x.match[2])
		want := hostFunctions[x.match[1]](a)
		x.putFloat(x.match[2], want)
		x.ulps, x.skip = 1, periodic && math.Mod(a, 0.25) == 0 && math.Abs(want) < 0.5 // the host's π is inexact
	}),

	defined(`v_(min|max)(3|min|max)?_(b?f\d+)`, func(x *example) {
		kind := x.match[3]
		result := x.extreme(x.match[1], x.nanable(0, kind), x.nanable(1, kind))
		if x.match[2] != "" {
			result = x.extreme(strings.Replace(x.match[2], "3", x.match[1], 1), result, x.nanable(2, kind))
		}
		x.putFloat(kind, result.value)
	}),
	defined(`v_med3_f\d+`, floats(func(x *example, kind string, a, b, c float64) {
		sorted := []float64{a, b, c}
		if slices.Sort(sorted); math.IsNaN(sorted[0]) {
			sorted[1] = x.extreme("min", x.extreme("min", x.nanable(0, kind), x.nanable(1, kind)), x.nanable(2, kind)).value
		} else {
			x.skip = sorted[1] == 0 && (sorted[0] == 0 || sorted[2] == 0) // either zero will do
		}
		x.putFloat(kind, sorted[1])
	})),
	defined(`v_minimum3_f\d+`, floats(func(x *example, kind string, a, b, c float64) { x.putFloat(kind, min(a, b, c)) })),
	defined(`v_maximum3_f\d+`, floats(func(x *example, kind string, a, b, c float64) { x.putFloat(kind, max(a, b, c)) })),
	defined(`v_minimum_f\d+`, floats(func(x *example, kind string, a, b, _ float64) { x.putFloat(kind, min(a, b)) })),
	defined(`v_maximum_f\d+`, floats(func(x *example, kind string, a, b, _ float64) { x.putFloat(kind, max(a, b)) })),
	defined(`v_minimummaximum_f\d+`, floats(func(x *example, kind string, a, b, c float64) { x.putFloat(kind, max(min(a, b), c)) })),
	defined(`v_maximumminimum_f\d+`, floats(func(x *example, kind string, a, b, c float64) { x.putFloat(kind, min(max(a, b), c)) })),
	defined(`v_dot4_f32_(fp8|bf8)_(fp8|bf8)`, func(x *example) {
		x.mode &^= 0xf
		sum := x.float(2, "f32")
		for at := 0; at < 32; at += 8 {
			sum += x.floatAt(0, at, x.match[1]) * x.floatAt(1, at, x.match[2])
		}
		x.putFloat("f32", sum)
	}),
	defined(`v_cmpx?_class_(f\d+)`, func(x *example) {
		x.mode = DefaultMode
		a, tiny := x.nanable(0, x.match[1]), math.Ldexp(1, 1-x.formatOf(x.match[1]).bias)
		v := a.value
		x.flag = x.src[1].Bit(slices.Index([]bool{
			a.signals, math.IsNaN(v), math.IsInf(v, -1), v <= -tiny, v < 0, math.Signbit(v), v == 0, v < tiny, isFinite(v), true,
		}, true)) == 1
	}),
	defined(`v_cmpx?_(n?)(\w+)_f\d+`, floats(func(x *example, _ string, a, b, _ float64) {
		if x.flag = x.match[2] == "u" || x.match[2][0] == 't'; !math.IsNaN(a) && !math.IsNaN(b) {
			x.flag = holds(x.match[2], big.NewFloat(a).Cmp(big.NewFloat(b)))
		}
		x.flag = x.flag != (x.match[1] == "n")
	})),

	defined(`v_div_fmas_(f\d+)`, func(x *example) {
		x.mode |= 0x50
		floats(func(x *example, kind string, a, b, c float64) {
			scale := map[string]int{"f32": 64, "f64": 128}[kind] * int(x.carry())
			x.putFMA(kind, a, b, c, scale*map[bool]int{true: 1, false: -1}[math.Abs(c) >= 2])
		})(x)
	}),
	defined(`v_div_fixup(?:_legacy)?_f16`, floats(func(x *example, kind string, quotient, below, above float64) {
		if below == 0 || above == 0 || !isFinite(below) || !isFinite(above) {
			quotient = above / below
		}
		x.putFloat(kind, math.Copysign(quotient, above/below))
	})),
	defined(`v_dot2(?:c|acc)?_(b?f\d+)_(b?f16)`, func(x *example) {
		x.mode &^= 0xf
		sum, f := x.float(2, x.match[1]), x.formatOf(x.match[2])
		for _, at := range []int{0, 16} {
			a, b := f.value(bitsAt(x.src[0], at, 16)), f.value(bitsAt(x.src[1], at, 16))
			for _, factor := range []*float64{&a, &b} {
				if x.target == isa.GFX90A && math.Abs(*factor) < 0x1p-14 {
					*factor = math.Copysign(0, *factor)
				}
			}
			sum += a * b
		}
		x.putFloat(x.match[1], sum)
	}),
}
