package emu

import (
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// definePacked adds the instructions that are made of other instructions' operations.
func definePacked(t *table) {
	t.planned("v_pk_mov_b32", "", func(b *planner) {
		move := func(i int) func() {
			return func() { b.write(b.result(i), b.dwords(i, int(b.in.OpSel>>i&1), 1), u32) }
		}
		b.together(move(0), move(1))
	})
	t.planned("v_fma_mix_f32 v_fma_mixlo_f16 v_fma_mixhi_f16 v_fma_mix_f32_bf16 v_fma_mixlo_bf16 v_fma_mixhi_bf16", "", mixed(fusedMultiplyAdd))
	t.planned("v_mad_mix_f32 v_mad_mixlo_f16 v_mad_mixhi_f16", "", mixed(multiplyAdd))

	for _, op := range isa.Opcodes(t.target) {
		if op.Enc == isa.VOPD {
			t.planned(op.Name, t.entries[strings.Replace(op.Name, "_dual", "", 1)].Why, planDual)
		}
	}
}

func planDual(b *planner) {
	half := func(in *isa.Inst) func() {
		return func() {
			b.in = in
			if first := b.flag; first != nil && in.Src[2].Type == isa.Mask { // each half of VOPD3 has its own mask
				b.steps = append(b.steps, b.readFlag(scalarSourceOf(in.Src[2])))
				defer func() { b.flag = first }()
			}
			semanticsOf(b.program.Arch.Target, strings.Replace(in.Op.Name, "_dual", "", 1)).steps(b)
		}
	}
	b.together(half(b.in), half(b.in.Y))
}

// packed applies an operation to the low halves of its sources, and to the high ones.
func (b *planner) packed(o *operation) {
	types, k := o.resolve(b.in)
	compute := func(part int, picks, negations uint8) place {
		src := b.sources(o, types, func(i int, n number) place {
			var value place
			if pick := int(picks >> i & 1); n.bits() == 32 {
				if !b.in.Src[i].IsVector() && b.in.Arch.Target.Has(isa.RepeatedPackedScalars) {
					pick = 0
				}
				value = b.dwords(i, pick, 1)
			} else {
				value = b.from(b.dwords(i, 0, 1), 16*pick)
			}
			return b.signed(value, n, false, negations>>i&1 != 0)
		})
		if o.traits&accumulates != 0 {
			src = append(src, b.from(b.result(0), 16*part))
		}
		return b.apply(o, types, k, src...)
	}
	low := func() place { return compute(0, b.in.OpSel, b.in.NegLo) }
	high := func() place { return compute(1, highPicks(b.in), b.in.NegHi) }
	if types.dst.bits() == 32 {
		b.together(func() { b.write(b.result(0), low(), u32) }, func() { b.write(b.result(1), high(), u32) })
	} else {
		b.write(b.result(0), b.stage(lanes.ShlOr, high(), b.count(16), low()), u32)
	}
}

// highPicks is op_sel_hi, which the 32-bit encoding of v_pk_fmac_f16 implies.
func highPicks(in *isa.Inst) uint8 {
	switch {
	case in.Enc == isa.VOP3P:
		return in.OpSelHi
	case in.Src[0].Kind == isa.Inline && in.Arch.Target.Has(isa.PackedInlineConstants):
		return 0b110 // the constant serves both halves
	}
	return 0b111
}

// mixed plans an f32 operation whose sources and result may each have 16 bits.
func mixed(o operation) func(*planner) {
	return func(b *planner) {
		clamp := b.in.Clamp
		unclamped := *b.in
		unclamped.Clamp = false
		b.in = &unclamped

		result, half := numbersOf(b.in)
		if half == f32 {
			half = f16
		}
		var src [3]place
		for i := range src {
			switch {
			case b.in.OpSelHi>>i&1 == 0:
				src[i] = b.source(i, f32)
			case half == bf16:
				src[i] = b.stage(lanes.Shl, b.source(i, bf16), b.count(16))
			default:
				src[i] = b.convert(b.source(i, half), f32, half)
			}
		}
		b.in.Clamp = clamp
		value := b.apply(&o, signature{f32, [3]number{f32, f32, f32}}, o.kernels[f32], src[:]...)
		if result != f32 {
			b.in.Clamp = false
			value = b.insert(b.convert(value, half, f32), 16*bit[int](strings.Contains(b.in.Op.Name, "mixhi")), 16, b.result(0))
		}
		b.write(b.result(0), value, u32)
	}
}
