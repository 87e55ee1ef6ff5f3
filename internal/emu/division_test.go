package emu

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// These are LLVM's expansions of fdiv, from v0 (or v[0:1]) and v2 into v4.
const (
	divideF32 = `v_div_scale_f32 v6, s[0:1], v2, v2, v0; v_rcp_f32 v7, v6; v_div_scale_f32 v8, vcc, v0, v2, v0;
		v_fma_f32 v9, -v6, v7, 1.0; v_fmac_f32 v7, v9, v7; v_mul_f32 v9, v8, v7; v_fma_f32 v10, -v6, v9, v8;
		v_fmac_f32 v9, v10, v7; v_fma_f32 v6, -v6, v9, v8; v_div_fmas_f32 v6, v6, v7, v9; v_div_fixup_f32 v4, v6, v2, v0`
	divideF64 = `v_div_scale_f64 v[6:7], s[0:1], v[2:3], v[2:3], v[0:1]; v_rcp_f64 v[8:9], v[6:7];
		v_div_scale_f64 v[10:11], vcc, v[0:1], v[2:3], v[0:1]; v_fma_f64 v[12:13], -v[6:7], v[8:9], 1.0;
		v_fmac_f64 v[8:9], v[8:9], v[12:13]; v_fma_f64 v[12:13], -v[6:7], v[8:9], 1.0; v_fmac_f64 v[8:9], v[8:9], v[12:13];
		v_mul_f64 v[12:13], v[10:11], v[8:9]; v_fma_f64 v[6:7], -v[6:7], v[12:13], v[10:11];
		v_div_fmas_f64 v[6:7], v[6:7], v[8:9], v[12:13]; v_div_fixup_f64 v[4:5], v[6:7], v[2:3], v[0:1]`
)

func TestDivisionIsCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for _, c := range []struct {
		code   string
		value  func(low, high uint32) float64
		divide func(a, b float64) float64
	}{
		{
			divideF32, func(low, _ uint32) float64 { return float64(math.Float32frombits(low)) },
			func(a, b float64) float64 { return float64(float32(a) / float32(b)) },
		},
		{
			divideF64, func(low, high uint32) float64 { return math.Float64frombits(uint64(high)<<32 | uint64(low)) },
			func(a, b float64) float64 { return a / b },
		},
	} {
		w := waveRunning(t, rigCDNA3, c.code)
		for range 1000 * *effort {
			for i := range 4 * lanes.Count {
				w.VGPR[i/lanes.Count][i%lanes.Count] = [...]uint32{random.Uint32(), interestingWord(random)}[random.IntN(2)]
			}
			runToEnd(w)
			for lane := range lanes.Count {
				value := func(reg int) float64 { return c.value(w.VGPR[reg][lane], w.VGPR[reg+1][lane]) }
				got, want := value(4), c.divide(value(0), value(2))
				if math.Float64bits(got) != math.Float64bits(want) && (!math.IsNaN(got) || !math.IsNaN(want)) {
					t.Fatalf("%x / %x = %x, want %x", value(0), value(2), got, want)
				}
			}
		}
	}
}

// The digits are those that Payne-Hanek tables, such as fdlibm's, start with.
func TestTwoOverPi(t *testing.T) {
	const want = "a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a424dd2e0"
	if got := new(big.Int).Rsh(twoOverPi(), twoOverPiBits-4*uint(len(want))).Text(16); got != want {
		t.Errorf("got %s", got)
	}
}
