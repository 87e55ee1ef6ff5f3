package emu

import (
	"math"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// conversion keeps a value and changes its type.
var conversion = function(func(a float64) float64 { return a })

// conversionKernels are indexed by the type converted to.
var conversionKernels = [numberCount]kernels{
	f16:  {f32: lanes.F16FromF32},
	bf16: {f32: lanes.BF16FromF32},
	f32: {
		i32: lanes.F32FromI32, u32: lanes.F32FromU32, u8: lanes.F32FromU8, f16: lanes.F32FromF16, f64: lanes.F32FromF64,
		fp8: lanes.F32FromFP8, bf8: lanes.F32FromBF8, fp8FNUZ: lanes.F32FromFP8FNUZ, bf8FNUZ: lanes.F32FromBF8FNUZ,
	},
	fp8: {f32: lanes.FP8FromF32}, bf8: {f32: lanes.BF8FromF32},
	fp8FNUZ: {f32: lanes.FP8FNUZFromF32}, bf8FNUZ: {f32: lanes.BF8FNUZFromF32},
	f64: {i32: lanes.F64FromI32, u32: lanes.F64FromU32, f32: lanes.F64FromF32},
	i32: {f32: lanes.I32FromF32, f64: lanes.I32FromF64},
	u32: {f32: lanes.U32FromF32, f64: lanes.U32FromF64},
}

func (b *planner) convert(value place, to, from number) place {
	return b.apply(&conversion, signature{to, [3]number{from}}, conversionKernels[to][from], value)
}

// convertedTypes is numbersOf for a conversion, in which clamp can turn fp8 into another format.
func (b *planner) convertedTypes() (to, from number) {
	if to, from = numbersOf(b.in); b.in.Clamp && b.in.Arch.Target.Has(isa.E5M3ForClamp) && (to == fp8 || from == fp8) {
		b.err = unsupported(b.in, "with clamp it converts the scale format E5M3")
	}
	return to, from
}

func defineConversions(t *table) {
	t.planned(`v_cvt_f32_i32 v_cvt_f32_u32 v_cvt_i32_f32 v_cvt_u32_f32 v_cvt_f64_i32 v_cvt_f64_u32 v_cvt_i32_f64
		v_cvt_u32_f64 v_cvt_f32_f64 v_cvt_f64_f32 v_cvt_f16_f32 v_cvt_f32_f16 v_cvt_f16_i16 v_cvt_f16_u16
		v_cvt_i16_f16 v_cvt_u16_f16 v_cvt_i32_i16 v_cvt_u32_u16 v_cvt_f32_fp8 v_cvt_f32_bf8
		v_cvt_f16_fp8 v_cvt_f16_bf8`, "", func(b *planner) {
		to, from := b.convertedTypes()
		b.store(b.convert(b.from(b.source(0, from), 8*int(b.in.ByteSel)), to, from), to)
	})
	t.vector("v_cvt_f32_bf16", unchanged)
	for i := range 4 {
		t.planned("v_cvt_f32_ubyte"+"0123"[i:i+1], "", func(b *planner) {
			b.store(b.convert(b.from(b.source(0, u32), 8*i), f32, u8), f32)
		})
	}
	t.vector("v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", function(math.Floor))
	t.vector("v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32", function(func(a float64) float64 { return math.Floor(a + 0.5) }))
	t.vector("v_cvt_off_f32_i4", function(func(a float64) float64 { return float64(int8(a)<<4) / 256 }).typed(f32, i8))

	normalized := arithmetic(func(l *laneState, a, _, _ float64) float64 {
		_, greatest := l.dst.limits()
		return math.RoundToEven(max(-1, min(a, 1)) * float64(greatest))
	})
	t.vector("v_cvt_norm_i16_f16 v_cvt_norm_u16_f16", normalized)
	for _, stem := range []string{"v_cvt_pknorm", "v_cvt_pk_norm"} {
		t.planned(eachFloat(stem+"_i16", stem+"_u16"), "", pairOf(normalized))
	}
	t.planned("v_cvt_pk_u16_u32 v_cvt_pk_i16_i32 v_cvt_pk_u16_f32 v_cvt_pk_i16_f32", "", pairOf(conversion))
	t.planned("v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32", "", pairOf(conversion.with(roundsToZero).fast(only(lanes.F16TowardZero))))
	t.planned("v_cvt_pk_f16_f32", "", pairOf(conversion.with(roundsNearest).fast(conversionKernels[f16])))
	t.planned("v_cvt_pk_bf16_f32 v_cvt_pk_fp8_f32 v_cvt_pk_bf8_f32", "", func(b *planner) {
		to, _ := b.convertedTypes()
		pairOf(conversion.fast(conversionKernels[to]))(b)
	})
	t.planned("v_pack_b32_f16", "", pairOf(unchanged.typed(f16).fast(only(lanes.Add16))))

	t.vector("v_sat_pk4_i4_i8", toNibbles(i8, -8, 7))
	t.vector("v_sat_pk4_u4_u8", toNibbles(u8, 0, 15))
	t.planned(`v_sat_pk_u8_i16 v_cvt_pk_f32_fp8 v_cvt_pk_f32_bf8 v_cvt_pk_f16_fp8 v_cvt_pk_f16_bf8
		v_cvt_pk_fp8_f16 v_cvt_pk_bf8_f16`, "", func(b *planner) {
		to, from := numbersOf(b.in)
		both := b.source(0, map[int]number{8: u16, 16: u32}[from.bits()])
		b.storeElements([]place{b.convert(both, to, from), b.convert(b.from(both, from.bits()), to, from)}, to)
	})
	t.planned("v_ashr_pk_i8_i32 v_ashr_pk_u8_i32", "", func(b *planner) {
		to, _ := numbersOf(b.in)
		shifted := func(i int) place { return b.convert(b.stage(lanes.Sar, b.source(i, i32), b.source(2, u32)), to, i32) }
		b.storeElements([]place{shifted(0), shifted(1)}, to)
	})
	intoByte := operation{lane: func(l *laneState) uint64 {
		at := l.raw[1] & 3 * 8
		return l.raw[2]&^(0xff<<at) | uint64(u8.saturate(int64(l.fromReal(math.RoundToEven(l.real(0))))))<<at
	}}.typed(u32, f32, u32, u32)
	t.vector("v_cvt_pk_u8_f32", intoByte)
	t.vector("v_cvt_pkaccum_u8_f32", intoByte.with(accumulates))
}

// toNibbles saturates four bytes.
func toNibbles(n number, least, greatest int64) operation {
	return ofWord(func(bytes uint32) (nibbles uint32) {
		for i := range 4 {
			nibbles |= uint32(max(least, min(n.extend(uint64(bytes>>(8*i))), greatest))) & 15 << (4 * i)
		}
		return nibbles
	}).typed(u16, u32)
}

// pairOf converts the first two sources, and packs the results side by side.
func pairOf(o operation) func(*planner) {
	return func(b *planner) {
		types, k := o.resolve(b.in)
		element := func(i int) place { return b.apply(&o, types, k, b.source(i, types.src[0])) }
		b.storeElements([]place{element(0), element(1)}, types.dst)
	}
}

// field is the n that starts at a bit offset in source i.
func (b *planner) field(i, offset int, n number) place {
	dword, at := offset/32, offset%32
	value := b.dwords(i, dword, 1)
	if at+n.bits() > 32 {
		return b.stage(lanes.AlignBit, b.dwords(i, dword+1, 1), value, b.count(at))
	}
	return b.signed(b.from(value, at), n, b.in.Src[i].Abs, b.in.Src[i].Neg)
}

// storeElements packs values, whose bits above n are clear, into the destination.
func (b *planner) storeElements(values []place, n number) {
	var dwords []place
	for i, value := range values {
		at := i * n.bits() % 32
		if at == 0 {
			dwords = append(dwords, value)
			continue
		}
		last := &dwords[len(dwords)-1]
		if *last = b.stage(lanes.ShlOr, value, b.count(at), *last); at+n.bits() > 32 {
			dwords = append(dwords, b.from(value, 32-at))
		}
	}
	switch len(values) * n.bits() {
	case 8:
		b.store(b.insert(dwords[0], 8*int(b.in.OpSel>>2&3|b.in.ByteSel), 8, b.result(0)), u32)
	case 16:
		b.store(dwords[0], u16)
	case 32:
		b.store(dwords[0], u32)
	default:
		for i, value := range dwords {
			b.write(b.result(i), value, u32)
		}
	}
}
