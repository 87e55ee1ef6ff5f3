package minifloat

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The limits are those of IEEE 754, OCP's OFP8 and MX specifications, and the CDNA3 manual.
var limits = map[string]struct {
	format            *Format
	smallest, largest float64
	largestCode       uint32
	overflowCode      uint32
}{
	"f16":      {F16, 0x1p-24, 65504, 0x7bff, 0x7c00},
	"bf16":     {BF16, 0x1p-133, 0x1.fep127, 0x7f7f, 0x7f80},
	"fp8":      {FP8, 0x1p-9, 448, 0x7e, 0x7f},
	"bf8":      {BF8, 0x1p-16, 57344, 0x7b, 0x7c},
	"fp8 fnuz": {FP8FNUZ, 0x1p-10, 240, 0x7f, 0x80},
	"bf8 fnuz": {BF8FNUZ, 0x1p-17, 57344, 0x7f, 0x80},
	"fp6":      {FP6, 0.125, 7.5, 0x1f, 0x1f},
	"bf6":      {BF6, 0.0625, 28, 0x1f, 0x1f},
	"fp4":      {FP4, 0.5, 6, 7, 7},
}

func TestLimits(t *testing.T) {
	for name, l := range limits {
		f := l.format
		if f.Decode(1) != l.smallest || f.Decode(l.largestCode) != l.largest {
			t.Errorf("%s spans %g to %g", name, f.Decode(1), f.Decode(l.largestCode))
		}
		got := [...]uint32{
			f.Encode(2 * l.largest), f.Round(math.Inf(1), NearestEven, true),
			f.Round(2*l.largest, NearestEven, true), f.Round(1e300, Down, false),
		}
		if want := [...]uint32{l.overflowCode, l.overflowCode, l.largestCode, l.largestCode}; got != want {
			t.Errorf("%s overflows to %#x, want %#x", name, got, want)
		}
	}
}

func TestEveryCodeSurvivesARoundTrip(t *testing.T) {
	for name, l := range limits {
		for code := range uint32(1) << l.format.Bits() {
			if back := l.format.Encode(l.format.Decode(code)); back != code {
				t.Fatalf("%s %#x came back as %#x", name, code, back)
			}
		}
	}
}

func TestRoundingBetweenEveryPairOfNeighbours(t *testing.T) {
	for name, l := range limits {
		f := l.format
		for below := range l.largestCode {
			above := below + 1
			middle := (f.Decode(below) + f.Decode(above)) / 2
			got := [...]uint32{
				f.Encode(math.Nextafter(middle, 0)), f.Encode(middle), f.Encode(math.Nextafter(middle, 1e300)),
				f.Round(middle, Up, false), f.Round(middle, Down, false), f.Round(middle, TowardZero, false),
				f.Round(-middle, Down, false),
			}
			if want := [...]uint32{below, above &^ 1, above, above, below, below, f.sign() | above}; got != want {
				t.Fatalf("%s around %g: got %#x, want %#x", name, middle, got, want)
			}
		}
	}
}

func TestF32AgreesWithTheHost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100000 {
		x := math.Ldexp(random.Float64()-0.5, random.IntN(320)-170)
		code := math.Float32bits(float32(x))
		if F32.Encode(x) != code || F32.Decode(code) != float64(float32(x)) {
			t.Fatalf("%x encodes as %#x, want %#x", x, F32.Encode(x), code)
		}
	}
}
