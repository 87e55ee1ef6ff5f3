package emu

import (
	"math"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

func defineDotProducts(t *table) {
	const why = "summed in f64 and rounded once; the hardware's inner rounding is not documented"
	t.planned(`v_dot2_f32_f16 v_dot2c_f32_f16 v_dot2acc_f32_f16 v_dot2_f32_bf16 v_dot2c_f32_bf16 v_dot2acc_f32_bf16
		v_dot2_f16_f16 v_dot2_bf16_bf16`, why, planFloatDot)
	t.planned(spelled("v_dot4_f32_fp8 v_dot4_f32_bf8", "_fp8", "_bf8"), why, planFloatDot)
	t.planned("v_dot2_i32_i16 v_dot2c_i32_i16 v_dot2_u32_u16", "", integerDot(16))
	t.planned("v_dot4_i32_i8 v_dot4c_i32_i8 v_dot4_u32_u8 v_dot4_i32_iu8", "", integerDot(8))
	t.planned("v_dot8_i32_i4 v_dot8c_i32_i4 v_dot8_u32_u4 v_dot8_i32_iu4", "", integerDot(4))
}

// addend is a dot product's third source, or its destination if it has none.
func (b *planner) addend(n number) place {
	switch {
	case b.in.Src[2].Kind == isa.None:
		return b.accumulator(n)
	case n.isFloat() && b.in.Enc == isa.VOP3P:
		// neg_hi takes the magnitude, in the products of 8-bit floats.
		return b.signed(b.source(2, n), n, b.in.NegHi&0b100 != 0 && strings.HasPrefix(b.in.Op.Name, "v_dot4"), b.in.NegLo&0b100 != 0)
	}
	return b.source(2, n)
}

// pairs is source i as two halves, picked and negated as a packed instruction's are.
func (b *planner) pairs(i int) place {
	value := b.source(i, halves)
	if b.in.Enc != isa.VOP3P {
		if o := b.in.Src[i]; o.Kind == isa.Inline && b.in.Arch.Target.Has(isa.PackedInlineConstants) { // the constant serves both halves
			return b.signed(b.constant(o.Bits&0xffff*0x10001), halves, o.Abs, o.Neg)
		}
		return value
	}
	if low, high := uint64(b.in.OpSel>>i&1), uint64(b.in.OpSelHi>>i&1); low != 0 || high != 1 {
		value = b.stage(lanes.PermuteBytes, value, value, b.constant(0x01000100+low*0x0202+high*0x02020000))
	}
	if flips := uint64(b.in.NegLo>>i&1)<<15 | uint64(b.in.NegHi>>i&1)<<31; flips != 0 {
		value = b.stage(lanes.Xor, value, b.constant(flips))
	}
	return value
}

func planFloatDot(b *planner) {
	sum, element := numbersOf(b.in)
	first := element
	if element.bits() == 8 { // the two sources may differ
		first = numbersByName[strings.Split(b.in.Op.Name, "_")[3]]
	}
	o := operation{traits: roundsNearest, lane: func(l *laneState) uint64 {
		result := l.real(2)
		for at := 0; at < 32; at += element.bits() {
			result = math.FMA(first.decode(l.raw[0]>>at), element.decode(l.raw[1]>>at), result)
		}
		if math.IsNaN(result) {
			result = firstNaN()
		}
		return l.fromReal(result)
	}}
	k := lanes.None
	if sum == f32 {
		k = kernels{f16: lanes.Dot2F16, bf16: lanes.Dot2BF16}[element]
	}
	x, y := b.dwords(0, 0, 1), b.dwords(1, 0, 1)
	if element.bits() == 16 {
		x, y = b.pairs(0), b.pairs(1)
	}
	if b.in.Arch.Target.Has(isa.FlushedHalfProducts) {
		x, y = b.stage(lanes.FlushHalves, x), b.stage(lanes.FlushHalves, y)
	}
	b.store(b.apply(&o, signature{sum, [3]number{halves, halves, sum}}, k, x, y, b.addend(sum)), sum)
}

func integerDot(width int) func(*planner) {
	return func(b *planner) {
		sum, _ := numbersOf(b.in)
		signed := uint8(0b11 * bit[int](sum.isSigned()))
		if strings.Contains(b.in.Op.Name, "_iu") {
			signed = b.in.NegLo & 0b11
		}
		element := func(word int64, at int, signed uint8) int64 {
			value := word >> at & (1<<width - 1)
			return value - value>>(width-1)*int64(signed&1)<<width
		}
		o := integer(func(x, y, total int64) int64 {
			for at := 0; at < 32; at += width {
				total += element(x, at, signed) * element(y, at, signed>>1)
			}
			return total
		})
		x, y, k := b.dwords(0, 0, 1), b.dwords(1, 0, 1), lanes.None
		switch width {
		case 16:
			x, y = b.pairs(0), b.pairs(1)
		case 8:
			k = [4]lanes.Kernel{0b00: lanes.Dot4U8, 0b11: lanes.Dot4I8}[signed]
		}
		b.store(b.apply(&o, signature{sum, [3]number{u32, u32, sum}}, k, x, y, b.addend(sum)), sum)
	}
}
