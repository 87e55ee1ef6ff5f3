package emu

import (
	"math"
	"math/big"
	"sync"

	"github.com/wavesim/wavesim/internal/emu/lanes"
)

func defineTranscendentals(t *table) {
	const why = "computed to about half an ulp, where the hardware's last bits may differ"
	define := func(mnemonics string, compute func(float64) float64, k kernels) {
		t.vectorWithin(mnemonics, why, function(compute).with(flushesF32|roundsNearest).fast(k))
	}
	define(eachFloat("v_rcp", "v_rcp_iflag"), func(a float64) float64 { return 1 / a },
		kernels{f32: lanes.RcpF32, f64: lanes.RcpF64})
	define(eachFloat("v_rsq"), func(a float64) float64 { return 1 / math.Sqrt(a) },
		kernels{f32: lanes.RsqF32, f64: lanes.RsqF64})
	define(eachFloat("v_sqrt"), math.Sqrt, kernels{f32: lanes.SqrtF32, f64: lanes.SqrtF64})
	define(eachFloat("v_exp", "v_exp_legacy"), math.Exp2, kernels{f32: lanes.Exp2F32})
	define(eachFloat("v_log", "v_log_legacy"), math.Log2, kernels{f32: lanes.Log2F32})
	t.vectorWithin(eachFloat("v_sin"), why, function(sinOfTurns).with(roundsNearest).fast(kernels{f32: lanes.SinF32}))
	t.vectorWithin(eachFloat("v_cos"), why, function(cosOfTurns).with(roundsNearest).fast(kernels{f32: lanes.CosF32}))
	t.vectorWithin(eachFloat("v_tanh"), why, function(math.Tanh).with(roundsNearest))
	t.vector("v_trig_preop_f64", operation{lane: trigPreop}.typed(f64, f64, u32))
}

// sinOfTurns folds its argument into a quarter turn, so that its zeros are exact.
func sinOfTurns(turns float64) float64 {
	if turns == 0 {
		return turns
	}
	x := turns - math.RoundToEven(turns)
	if math.Abs(x) > 0.25 {
		x = math.Copysign(0.5, x) - x
	}
	return math.Sin(2 * math.Pi * x)
}

func cosOfTurns(turns float64) float64 {
	return sinOfTurns(0.25 - math.Abs(turns-math.RoundToEven(turns)))
}

// trigPreop returns one of the 53-bit pieces of 2/π that reduce a large angle.
func trigPreop(l *laneState) uint64 {
	const piece, firstLarge, firstHuge = 53, 1077, 1968
	exponent := f64.exponent(l.raw[0])
	start := piece*int(l.raw[1]&31) + max(exponent-firstLarge, 0)
	scale := -piece - start
	if exponent >= firstHuge {
		scale += 128
	}
	fraction, bits := twoOverPi(), 0
	for i := start; i < start+piece; i++ {
		bits <<= 1
		if i < twoOverPiBits {
			bits |= int(fraction.Bit(twoOverPiBits - 1 - i))
		}
	}
	const leastExponent = -1074
	lost := max(leastExponent-scale, 0) // a denormal result is truncated
	return l.fromReal(math.Ldexp(float64(bits>>lost), scale+lost))
}

// twoOverPiBits is how much of 2/π the hardware holds.
const twoOverPiBits = 1201

// twoOverPi is 2/π times 2^twoOverPiBits, by Machin's formula.
var twoOverPi = sync.OnceValue(func() *big.Int {
	const precision = twoOverPiBits + 64
	arctanOfInverse := func(n, times int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Lsh(big.NewInt(times), precision)
		power.Quo(power, big.NewInt(n))
		for k := int64(1); power.Sign() != 0; k += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(k)))
			power.Quo(power, big.NewInt(-n*n))
		}
		return sum
	}
	pi := new(big.Int).Sub(arctanOfInverse(5, 16), arctanOfInverse(239, 4))
	return new(big.Int).Quo(new(big.Int).Lsh(big.NewInt(2), precision+twoOverPiBits), pi)
})
