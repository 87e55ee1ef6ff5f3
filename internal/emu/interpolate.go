package emu

import (
	"math"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

func defineInterpolation(t *table) {
	if !t.target.Has(isa.InterpolationInVALU) {
		t.refuse("v_interp_p1ll_f16 v_interp_p1lv_f16 v_interp_p2_f16 v_interp_p2_legacy_f16 v_screen_partition_4se_b32",
			graphicsOnly)
		return
	}
	t.planned(eachOf([]string{"f32", "f16_f32", "rtz_f16_f32"}, []string{"v_interp_p10", "v_interp_p2"}), "", planInterpolation)
}

// planInterpolation is an FMA whose parameters are spread over each quad of lanes.
func planInterpolation(b *planner) {
	b.flag = &scalarSource{constant: math.MaxUint64} // every lane has a source
	fromQuad := func(i, member int, n number) place {
		pattern := new(lanePattern)
		pattern.set(func(lane int) int { return lane&^3 + member })
		value := b.stage(lanes.PermuteRow, b.dwords(i, 0, 1), b.vector(pattern.from))
		return b.signed(b.half(value, n == f16 && b.in.OpSel>>i&1 != 0), n, false, b.in.Src[i].Neg)
	}
	o := fusedMultiplyAdd
	if strings.Contains(b.in.Op.Name, "_rtz_") {
		o = o.with(roundsToZero)
	}
	n, _ := numbersOf(b.in)
	if strings.Contains(b.in.Op.Name, "_p10_") {
		b.store(b.apply(&o, signature{f32, [3]number{n, f32, n}}, lanes.None,
			fromQuad(0, 1, n), b.source(1, f32), fromQuad(2, 0, n)), f32)
	} else {
		b.store(b.apply(&o, signature{n, [3]number{n, f32, f32}}, lanes.None,
			fromQuad(0, 2, n), b.source(1, f32), b.source(2, f32)), n)
	}
}
