//go:build reference

package sim_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/sim"
)

// A mathFunction is an OpenCL built-in, with the limit that OpenCL's specification sets on it.
type mathFunction struct {
	call string
	ulps float64
	// host is accurate enough to judge f32, and settles the special cases of f64.
	host func(x, y float64) float64
	// precise, if set, judges f64.
	precise func(x, y *big.Float) *big.Float
}

func ofX(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

var mathFunctions = []mathFunction{
	{"sin(x)", 4, ofX(math.Sin), func(x, _ *big.Float) *big.Float { return bigSin(x) }},
	{"cos(x)", 4, ofX(math.Cos), func(x, _ *big.Float) *big.Float { return bigSin(long().Add(x, long().SetMantExp(bigPi, -1))) }},
	{"exp(x)", 3, ofX(math.Exp), func(x, _ *big.Float) *big.Float { return bigExp(x) }},
	{"log(x)", 3, ofX(math.Log), func(x, _ *big.Float) *big.Float { return bigLog(x) }},
	{"pow(x, y)", 16, math.Pow, bigPow},
	{"erf(x)", 16, ofX(math.Erf), func(x, _ *big.Float) *big.Float { return bigErf(x) }},
	{"sqrt(x)", 3, ofX(math.Sqrt), func(x, _ *big.Float) *big.Float { return fine().Sqrt(x) }},
	{"x / y", 2.5, func(x, y float64) float64 { return x / y }, func(x, y *big.Float) *big.Float { return fine().Quo(x, y) }},
	{"tan(x)", 5, ofX(math.Tan), nil}, {"asin(x)", 4, ofX(math.Asin), nil}, {"atan2(x, y)", 6, math.Atan2, nil},
	{"tanh(x)", 5, ofX(math.Tanh), nil}, {"sinh(x)", 4, ofX(math.Sinh), nil}, {"asinh(x)", 4, ofX(math.Asinh), nil},
	{"exp2(x)", 3, ofX(math.Exp2), nil}, {"expm1(x)", 3, ofX(math.Expm1), nil}, {"log1p(x)", 2, ofX(math.Log1p), nil},
	{"cbrt(x)", 2, ofX(math.Cbrt), nil}, {"hypot(x, y)", 4, math.Hypot, nil}, {"erfc(x)", 16, ofX(math.Erfc), nil},
	{"rsqrt(x)", 2, func(x, _ float64) float64 { return 1 / math.Sqrt(x) }, nil},
	{"fmod(x, y)", 0, math.Mod, nil}, {"remainder(x, y)", 0, math.Remainder, nil}, {"round(x)", 0, ofX(math.Round), nil},
}

func TestDeviceMathStaysWithinOpenCLsLimits(t *testing.T) {
	if os.Getenv("WAVESIM_DEVICE_LIBS") == "" {
		t.Fatal("WAVESIM_DEVICE_LIBS is not set")
	}
	var source strings.Builder
	for i, f := range mathFunctions {
		for _, kind := range []string{"float", "double"}[:1+map[bool]int{true: 1}[f.precise != nil]] {
			fmt.Fprintf(&source, "kernel void %[1]s%[2]d_(global %[1]s *v) {\n"+
				"size_t i = 2 * get_global_id(0); %[1]s x = v[i], y = v[i + 1]; v[i] = %[3]s;\n}\n", kind, i, f.call)
		}
	}
	path := filepath.Join(t.TempDir(), "math.cl")
	if err := os.WriteFile(path, []byte(source.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	var devices []loaded
	for _, chip := range []string{"mi210", "mi300x", "mi355x", "rx7900xtx", "rx9070xt"} {
		device := must(sim.NewDevice(chip))
		devices = append(devices, loaded{chip, device, must(device.Load(t.Context(), path))})
	}
	for i, f := range mathFunctions {
		checkMath[float32](t, devices, fmt.Sprint("float", i, "_"), f, 16384, 24, 127)
		if f.precise != nil {
			checkMath[float64](t, devices, fmt.Sprint("double", i, "_"), f, 1024, 53, 1023)
		}
	}
}

type loaded struct {
	chip   string
	device *sim.Device
	module *sim.Module
}

func checkMath[T float32 | float64](t *testing.T, devices []loaded, kernel string, f mathFunction, count, digits, bias int) {
	inputs := mathInputs[T](count, digits, bias)
	exact := make([]*big.Float, count) // nil for NaN
	for i := range exact {
		x, y := float64(inputs[2*i]), float64(inputs[2*i+1])
		switch host := f.host(x, y); {
		case math.IsNaN(host):
		case digits == 24 || host == 0 || math.IsInf(host, 0) && !(x > 709 && x < 710) || x == 0 || math.IsInf(x, 0) ||
			math.IsNaN(x+y) && strings.Contains(f.call, "y") || math.IsInf(y, 0) && strings.Contains(f.call, "y"):
			exact[i] = big.NewFloat(host)
		case math.IsNaN(y):
			exact[i] = f.precise(big.NewFloat(x), nil)
		default:
			exact[i] = f.precise(big.NewFloat(x), big.NewFloat(y))
		}
	}
	var summary string
	for _, d := range devices {
		values := must(sim.Alloc[T](d.device, len(inputs)))
		copy(values.Data, inputs)
		must(d.module.Launch(t.Context(), sim.Launch{
			Kernel: kernel, Grid: sim.Dim{count / 64}, Block: sim.Dim{64}, Args: []sim.Arg{values}, Functional: true,
		}))
		worst, at := 0.0, 0
		for i, want := range exact {
			if off := ulpsOff(float64(values.Data[2*i]), want, digits, bias); off > worst {
				worst, at = off, i
			}
		}
		if worst > f.ulps {
			t.Errorf("%s: %s is %x for x=%x y=%x: %.2f ulp from %.17g", d.chip, f.call, values.Data[2*at],
				inputs[2*at], inputs[2*at+1], worst, exact[at])
		}
		summary += fmt.Sprintf(" %s %.2f", d.chip, worst)
	}
	t.Logf("%T %s, limit %g ulp:%s", T(0), f.call, f.ulps, summary)
}

// mathInputs returns pairs: the special values, then small ones and ones of any size.
func mathInputs[T float32 | float64](count, digits, bias int) (inputs []T) {
	specials := []float64{0, 1, -1, 2, 0.5, math.Inf(1), math.Inf(-1), math.NaN(), math.Ldexp(1, 2-bias-digits), math.Ldexp(1.5, bias)}
	for _, x := range specials {
		for _, y := range specials {
			inputs = append(inputs, T(x), T(y))
		}
	}
	random := rand.New(rand.NewPCG(4, 4))
	for len(inputs) < 2*count {
		exponent := random.IntN(14) - 6
		if random.IntN(4) == 0 {
			exponent = random.IntN(2*bias+digits) - bias - digits
		}
		inputs = append(inputs, T(math.Ldexp(3*random.Float64()-1, exponent)))
	}
	return inputs
}

func ulpsOff(got float64, want *big.Float, digits, bias int) float64 {
	if want == nil || math.IsNaN(got) {
		return map[bool]float64{false: math.Inf(1)}[want == nil && math.IsNaN(got)]
	}
	// Infinity stands for the power of two past the largest number.
	top := fine().SetMantExp(big.NewFloat(1), bias+1)
	limited := func(x *big.Float) *big.Float {
		if fine().Abs(x).Cmp(top) > 0 {
			return fine().Mul(top, big.NewFloat(float64(x.Sign())))
		}
		return x
	}
	exponent := 2 - bias
	if want = limited(want); want.Sign() != 0 {
		exponent = max(want.MantExp(nil), exponent)
	}
	difference := fine().Sub(limited(big.NewFloat(got)), want)
	ulps, _ := difference.SetMantExp(difference, digits-exponent).Float64()
	return math.Abs(ulps)
}

func fine() *big.Float { return new(big.Float).SetPrec(200) }

// long has the digits to reduce the largest f64 by π.
func long() *big.Float { return new(big.Float).SetPrec(1300) }

// bigPi comes from the Gauss-Legendre iteration.
var bigPi = func() *big.Float {
	a, b, t := long().SetInt64(1), long().Sqrt(big.NewFloat(0.5)), long().SetFloat64(0.25)
	for i := range 11 {
		mean := long().Add(a, b)
		mean.SetMantExp(mean, -1)
		step := long().Sub(a, mean)
		t.Sub(t, step.SetMantExp(step.Mul(step, step), i))
		a, b = mean, long().Sqrt(long().Mul(a, b))
	}
	return long().Quo(a.Mul(a, a), t)
}()

// series sums terms from first, each the one before times factor over divisor(n).
func series(first, factor *big.Float, terms int, divisor func(n float64) float64) *big.Float {
	sum, term := fine(), fine().Set(first)
	for n := 1; n <= terms; n++ {
		sum.Add(sum, term)
		term.Quo(term.Mul(term, factor), big.NewFloat(divisor(float64(n))))
	}
	return sum
}

func bigSin(x *big.Float) *big.Float {
	turn := long().SetMantExp(bigPi, 1)
	turns, _ := long().Quo(x, turn).Int(nil)
	rest := long().Sub(x, turn.Mul(turn, long().SetInt(turns)))
	return series(rest, fine().Mul(rest, rest), 60, func(n float64) float64 { return -2 * n * (2*n + 1) })
}

func bigExp(x *big.Float) *big.Float {
	const halvings = 16
	result := series(big.NewFloat(1), fine().SetMantExp(x, -halvings), 24, func(n float64) float64 { return n })
	for range halvings {
		result.Mul(result, result)
	}
	return result
}

// bigLog refines the host's logarithm by Newton's method.
func bigLog(x *big.Float) *big.Float {
	mantissa := new(big.Float)
	exponent := x.MantExp(mantissa)
	m, _ := mantissa.Float64()
	guess := fine().SetFloat64((math.Log2(m) + float64(exponent)) * math.Ln2)
	for range 3 {
		correction := fine().Quo(x, bigExp(guess))
		guess.Add(guess, correction.Sub(correction, big.NewFloat(1)))
	}
	return guess
}

func bigPow(x, y *big.Float) *big.Float {
	result := bigExp(fine().Mul(y, bigLog(fine().Abs(x))))
	if whole, _ := y.Int(nil); x.Sign() < 0 && whole.Bit(0) == 1 {
		result.Neg(result)
	}
	return result
}

func bigErf(x *big.Float) *big.Float {
	square := fine().Mul(x, x)
	if square.Cmp(big.NewFloat(49)) > 0 {
		return big.NewFloat(float64(x.Sign()))
	}
	sum := series(x, square, 220, func(n float64) float64 { return n + 0.5 })
	sum.Quo(sum, bigExp(square)).Quo(sum, fine().Sqrt(bigPi))
	return sum.SetMantExp(sum, 1)
}
