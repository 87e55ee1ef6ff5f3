package emu

import (
	"math"
	"math/big"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
)

func normalized(kind string, value float64) float64 {
	return math.RoundToEven(max(-1, min(value, 1)) * map[string]float64{"i16": 32767, "u16": 65535}[kind])
}

// narrowElement finds element i of a narrow conversion's source.
func (x *example) narrowElement(i int, from string, twoSources bool) float64 {
	if twoSources {
		return x.floatAt(i%2, i/2*sizeOf(from), from)
	}
	return x.floatAt(0, i*sizeOf(from), from)
}

var conversionDefinitions = []definition{
	defined(`v_cvt_(b?[fiu]\d+)_([a-z]+(?:8|16|32|64))`, func(x *example) { x.putFloat(x.match[1], x.float(0, x.match[2])) }),
	defined(`v_cvt_f32_ubyte(\d)`, func(x *example) { x.putFloat("f32", x.floatAt(0, 8*int(x.match[1][0]-'0'), "u8")) }),
	defined(`v_cvt_(flr|floor)_i32_f32`, func(x *example) { x.putFloat("i32", math.Floor(x.float(0, "f32"))) }),
	defined(`v_cvt_(rpi|nearest)_i32_f32`, func(x *example) { x.putFloat("i32", math.Floor(x.float(0, "f32")+0.5)) }),
	defined(`v_cvt_off_f32_i4`, func(x *example) { x.putFloat("f32", x.float(0, "i4")/16) }),
	defined(`v_cvt_(pk_?)?norm_(.16)_(f\d+)`, func(x *example) {
		for i := range 1 + min(len(x.match[1]), 1) {
			x.putFloat(x.match[2], normalized(x.match[2], x.float(i, x.match[3])))
		}
	}),
	defined(`v_cvt_pk(_?rtz)?_(b?[fiu]16|fp8|bf8)_(.32)`, func(x *example) {
		if x.mode &^= 0xf; x.match[1] != "" {
			x.mode |= 0xf
		}
		x.putFloat(x.match[2], x.float(0, x.match[3]))
		x.putFloat(x.match[2], x.float(1, x.match[3]))
	}),
	defined(`v_cvt_hi_f32_f16`, func(x *example) { x.putFloat("f32", x.floatAt(0, 16, "f16")) }),
	defined(`v_cvt_pk_(fp8|bf8)_f16`, func(x *example) {
		x.putFloat(x.match[1], x.floatAt(0, 0, "f16"))
		x.putFloat(x.match[1], x.floatAt(0, 16, "f16"))
	}),
	defined(`v_cvt_pk_f16_(fp8|bf8)`, func(x *example) {
		x.putFloat("f16", x.floatAt(0, 0, x.match[1]))
		x.putFloat("f16", x.floatAt(0, 8, x.match[1]))
	}),
	defined(`v_sat_pk4_(.)4_.8`, func(x *example) {
		for at := 0; at < 32; at += 8 {
			x.putFloat(x.match[1]+"4", x.floatAt(0, at, x.match[1]+"8"))
		}
	}),
	defined(`v_cvt_sr_pk_(b?f16)_f32`, func(x *example) {
		x.mode &^= 0xf
		for i := range 2 {
			value := x.float(i, "f32")
			if isFinite(value) {
				value = roundByChance(x.formatOf(x.match[1]), value, bitsAt(x.src[2], 16*i, 16).Int64()<<16)
			}
			x.putFloat(x.match[1], value)
		}
	}),
	defined(`v_pack_b32_f16`, func(x *example) {
		x.putFloat("f16", x.float(0, "f16"))
		x.putFloat("f16", x.float(1, "f16"))
	}),
	defined(`v_sat_pk_u8_i16`, func(x *example) {
		x.putFloat("u8", x.floatAt(0, 0, "i16"))
		x.putFloat("u8", x.floatAt(0, 16, "i16"))
	}),
	defined(`v_ashr_pk_(.8)_i32`, func(x *example) {
		x.putFloat(x.match[1], float64(x.int(0, "i32")>>x.int(2, "u5")))
		x.putFloat(x.match[1], float64(x.int(1, "i32")>>x.int(2, "u5")))
	}),
	defined(`v_cvt_pk(accum)?_u8_f32`, func(x *example) {
		for i := range int64(4) {
			if i == x.int(1, "u2") {
				x.putFloat("u8", math.RoundToEven(x.float(0, "f32")))
			} else {
				x.put("u8", bitsAt(x.src[2], x.bits, 8))
			}
		}
	}),
	defined(`v_(?:fma|mad)_mix(lo|hi)?_(b?f\d+)(?:_bf16)?`, func(x *example) {
		half := "f16"
		if x.lastType() == "bf16" { // which is the top of an f32, and is flushed like one
			for i := range 3 {
				x.src[i] = bitsAt(x.src[i], 0, 16)
				x.src[i].Lsh(x.src[i], 16)
			}
			half = "f32"
		}
		a, b, c := x.float(0, half), x.float(1, half), x.float(2, half) // op_sel_hi is all ones
		sum := x.rounded("f32", func(y *example) { y.putFMA("f32", a, b, c, 0) })
		if x.match[1] == "hi" {
			x.put("b16", x.src[3])
		}
		x.putFloat(x.match[2], sum)
	}),
	defined(`v_cvt(_scalef32)?(_sr)?(_pk|_pk8|_pk16|_pk32|_2xpk16)?_([a-z]+\d+)_([a-z]+\d+)`, func(x *example) {
		to, from, stochastic := x.match[4], x.match[5], x.match[2] != ""
		count := map[string]int{"": 1, "_pk": 2, "_pk8": 8, "_pk16": 16, "_pk32": 32, "_2xpk16": 32}[x.match[3]]
		scale, random := 1.0, x.int(1, "u32")
		if x.match[1] != "" {
			scale = math.Ldexp(1, int(bitsAt(x.src[x.old()-1], 23, 8).Int64())-127)
		}
		if scale == 0x1p128 {
			scale = math.NaN()
		} else if sizeOf(to) < sizeOf(from) {
			scale = 1 / scale
		}
		x.mode &^= 0xf
		for i := range count {
			value := scale * x.narrowElement(i, from, strings.HasSuffix(x.match[0], "f32") && (count == 2 || count == 32) && !stochastic)
			own := random
			if x.target == isa.GFX1250 && count > 1 && i%2 == 0 { // which takes the low half, and leaves the high one to the next
				own = random % (1 << 16) << 16
			} else {
				random = (random<<1 ^ random>>31*197) % (1 << 32)
			}
			if stochastic && isFinite(value) {
				value = roundByChance(x.formatOf(to), value, own)
			}
			x.putFloat(to, value)
		}
	}),
}

// roundByChance rounds away from zero if the random bits, as a fraction of an ulp, reach the next value.
func roundByChance(f floatFormat, value float64, random int64) float64 {
	exponent := max(big.NewFloat(value).MantExp(nil)-1, 1-f.bias)
	dropped := 23 - f.mantissa
	ulps := math.Floor(math.Ldexp(math.Abs(value), f.mantissa-exponent) + math.Ldexp(float64(random>>(32-dropped)), -dropped))
	return math.Copysign(math.Ldexp(ulps, exponent-f.mantissa), value)
}
