package matrix

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The layouts are tested through the instructions, in package emu.
func TestVectorKernelsAgreeWithThePortableOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func(count int, exponents uint32) []Vec {
		regs := make([]Vec, count)
		for i := range regs {
			for lane := range regs[i] {
				regs[i][lane] = r.Uint32() &^ exponents
			}
		}
		return regs
	}
	sameNumber := func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) || x != x && y != y }
	for trial := range 200 {
		halves, got, want := random(2, 0), make([]Vec, 4), make([]Vec, 4)
		brain, least := trial%2 == 0, []float32{0, 0x1p-14, 0x1p-126}[trial%3]
		unpackHalves(got, halves, brain, least)
		unpackHalvesPortable(want, halves, brain, least)
		if !slices.EqualFunc(floats(got), floats(want), sameNumber) {
			t.Fatalf("trial %d: the halves differ", trial)
		}

		p := New([]Spec{{Size: 32, K: 8, Blocks: 1}, {Size: 16, K: 4, Blocks: 4}, {Size: 16, K: 16, WMMALanes: 32}}[trial%3])
		exponents := []uint32{0, 0x3e000000, 0x40000000}[trial/3%3] // from any size to denormal
		a, b, d := floats(random(16, exponents)), floats(random(16, exponents)), floats(random(16, exponents))
		wanted := slices.Clone(d)
		if p.multiplyDense(d, a, b, p.steps) != p.multiplyPortable(wanted, a, b, p.steps) || !slices.EqualFunc(d, wanted, sameNumber) {
			t.Fatalf("trial %d: the products differ", trial)
		}
	}
}
