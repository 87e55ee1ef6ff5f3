package emu

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/emu/lanes"
)

func defineBitwise(t *table) {
	t.planned("v_mov_b16 v_mov_b32 v_mov_b64 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", "", planMove)
	t.vector("v_cndmask_b16 v_cndmask_b32", kernel(lanes.Select))
	t.vector("v_not_b16 v_not_b32", kernel(lanes.Not))
	t.vector("v_and_b16 v_and_b32", kernel(lanes.And))
	t.vector("v_or_b16 v_or_b32", kernel(lanes.Or))
	t.vector("v_xor_b16 v_xor_b32", kernel(lanes.Xor))
	t.vector("v_xnor_b32", kernel(lanes.Xnor))
	t.vector("v_or3_b32", kernel(lanes.Or3))
	t.vector("v_xor3_b32", kernel(lanes.Xor3))
	t.vector("v_and_or_b32", kernel(lanes.AndOr))
	t.vector("v_lshl_or_b32", kernel(lanes.ShlOr))
	t.planned("v_bitop3_b16 v_bitop3_b32 v_bitop2_b32", "", planTruthTable)

	shift := func(k kernels) operation { return operation{kernels: k, traits: reversed} }
	t.vector("v_lshlrev_b16 v_pk_lshlrev_b16 v_lshlrev_b32", shift(kernels{u16: lanes.Shl16, u32: lanes.Shl}))
	t.vector("v_lshrrev_b16 v_pk_lshrrev_b16 v_lshrrev_b32", shift(kernels{u16: lanes.Shr16, u32: lanes.Shr}))
	t.vector("v_ashrrev_i16 v_pk_ashrrev_i16 v_ashrrev_i32", shift(kernels{i16: lanes.Sar16, i32: lanes.Sar}))
	t.vector("v_lshlrev_b64", shift(only(lanes.Shl64)).typed(u64, u64, u32))
	t.vector("v_lshrrev_b64", shift(only(lanes.Shr64)).typed(u64, u64, u32))
	t.vector("v_ashrrev_i64", shift(only(lanes.Sar64)).typed(u64, u64, u32))

	t.vector("v_bfe_u32", kernel(lanes.BfeU))
	t.vector("v_bfe_i32", kernel(lanes.BfeI))
	t.vector("v_bfi_b32", kernel(lanes.Bfi))
	t.vector("v_bfm_b32", integer(func(a, b, _ int64) int64 { return (1<<(a&31) - 1) << (b & 31) }))
	t.vector("v_alignbit_b32", kernel(lanes.AlignBit))
	t.vector("v_alignbyte_b32", integer(func(a, b, c int64) int64 { return (a<<32 | b) >> (c & 3 * 8) }))
	t.vector("v_perm_b32", integer(permuteBytes).fast(only(lanes.PermuteBytes)))
	t.planned("v_perm_pk16_b4_u4", "", lookUp(4))
	t.planned("v_perm_pk16_b6_u4", "", lookUp(6))
	t.planned("v_perm_pk16_b8_u4", "", lookUp(8))
	t.vector("v_bfrev_b32", kernel(lanes.ReverseBits))
	t.vector("v_bcnt_u32_b32", kernel(lanes.CountBits).withThird(u32.mask()))
	t.vector("v_ffbh_u32 v_clz_i32_u32", kernel(lanes.LeadingZeros))
	t.vector("v_ffbl_b32 v_ctz_i32_b32", kernel(lanes.TrailingZeros))
	t.vector("v_ffbh_i32 v_cls_i32", ofWord(leadingSigns[uint32]))
	t.vector("v_prng_b32", nextRandom)
}

var nextRandom = ofWord(func(a uint32) uint32 { return a<<1 ^ a>>31*197 })

func ofWord(compute func(uint32) uint32) operation {
	return operation{lane: func(l *laneState) uint64 { return uint64(compute(uint32(l.raw[0]))) }}
}

func planMove(b *planner) {
	n, _ := numbersOf(b.in)
	b.store(b.source(0, n), n)
}

// planTruthTable picks between the table's entries by each source in turn.
func planTruthTable(b *planner) {
	n, _ := numbersOf(b.in)
	src := [...]place{b.source(0, n), b.source(1, n), b.source(2, n)}
	var choose func(table uint8, depth int) place
	choose = func(table uint8, depth int) place {
		if depth == len(src) {
			return b.constant(uint64(-uint32(table & 1)))
		}
		half := 4 >> depth
		set, unset := table>>half&(1<<half-1), table&(1<<half-1)
		switch {
		case set == unset:
			return choose(set, depth+1)
		case unset == 0 && set == 1<<half-1:
			return src[depth]
		}
		return b.stage(lanes.Bfi, src[depth], choose(set, depth+1), choose(unset, depth+1))
	}
	b.store(choose(b.in.BitOp3, 0), n)
}

func permuteBytes(a, b, selectors int64) (result int64) {
	data := a<<32 | b
	for shift := 0; shift < 32; shift += 8 {
		switch selector := selectors >> shift & 0xff; {
		case selector < 8:
			result |= data >> (8 * selector) & 0xff << shift
		case selector < 12: // the sign of a 16-bit word
			result |= data >> (16*(selector-8) + 15) & 1 * 0xff << shift
		case selector > 12:
			result |= 0xff << shift
		}
	}
	return result
}

// lookUp replaces sixteen 4-bit indexes by entries of a table, which the second source starts and the first ends.
func lookUp(width int) func(*planner) {
	return func(b *planner) {
		sized := func(i int) number { return [...]number{1: u32, 2: u64}[b.in.Src[i].Width] }
		types, split := signature{u32, [3]number{sized(0), sized(1), u64}}, uint64(sized(1).bits())
		high, low, indexes := b.source(0, types.src[0]), b.source(1, types.src[1]), b.source(2, u64)
		entries := make([]place, 16)
		for i := range entries {
			entries[i] = b.apply(&operation{lane: func(l *laneState) uint64 {
				at := l.raw[2] >> (4 * i) & 15 * uint64(width)
				return (l.raw[1]>>at | l.raw[0]<<(split-at) | l.raw[0]>>(at-split)) & (1<<width - 1)
			}}, types, lanes.None, high, low, indexes)
		}
		b.storeElements(entries, map[int]number{4: fp4, 6: fp6, 8: u8}[width])
	}
}

func defineIntegers(t *table) {
	add := integer(func(a, b, _ int64) int64 { return a + b }).
		fast(kernels{u16: lanes.Add16, i16: lanes.Add16, u32: lanes.Add, i32: lanes.Add})
	sub := integer(func(a, b, _ int64) int64 { return a - b }).
		fast(kernels{u16: lanes.Sub16, i16: lanes.Sub16, u32: lanes.Sub, i32: lanes.Sub})
	t.vector(eachInteger("v_add", "v_add_nc", "v_pk_add"), add)
	t.vector(eachInteger("v_sub", "v_sub_nc", "v_pk_sub"), sub)
	t.vector("v_subrev_u16 v_subrev_u32 v_subrev_nc_u32", sub.with(reversed))

	addCarry, subBorrow := carrying(1).fast(only(lanes.AddCarry)), carrying(-1).fast(only(lanes.SubBorrow))
	t.planned("v_add_co_u32 v_addc_co_u32 v_add_co_ci_u32", "", withFlag(zeroSGPR, addCarry))
	t.planned("v_sub_co_u32 v_subb_co_u32 v_sub_co_ci_u32", "", withFlag(zeroSGPR, subBorrow))
	t.planned("v_subrev_co_u32 v_subbrev_co_u32 v_subrev_co_ci_u32", "", withFlag(zeroSGPR, subBorrow.with(reversed)))

	t.vector("v_add3_u32", kernel(lanes.Add3))
	t.vector("v_xad_u32", kernel(lanes.XorAdd))
	t.vector("v_lshl_add_u32", kernel(lanes.ShlAdd))
	t.vector("v_add_lshl_u32", kernel(lanes.AddShl))
	t.planned("v_lshl_add_u64", "", planShiftAdd64)

	mad := integer(func(a, b, c int64) int64 { return a*b + c })
	mad24 := mad.fast(kernels{u24: lanes.MadU24, i24: lanes.MadI24})
	t.vector("v_mul_lo_u32", kernel(lanes.Mul))
	t.vector("v_mul_hi_u32", kernel(lanes.MulHighU))
	t.vector("v_mul_hi_i32", kernel(lanes.MulHighI))
	t.vector("v_mul_lo_u16 v_pk_mul_lo_u16", kernel(lanes.Mad16))
	t.vector("v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16 v_pk_mad_u16 v_pk_mad_i16", mad.fast(only(lanes.Mad16)))
	t.vector("v_mul_u32_u24 v_mad_u32_u24 v_mad_u32_u16", mad24.typed(u32, noNumber, noNumber, u32))
	t.vector("v_mul_i32_i24 v_mad_i32_i24 v_mad_i32_i16", mad24.typed(i32, noNumber, noNumber, i32))
	t.vector("v_mul_hi_u32_u24 v_mul_hi_i32_i24", byType(kernels{u24: lanes.MulHighU24, i24: lanes.MulHighI24}))
	t.planned("v_mad_u32", "", func(b *planner) {
		b.store(b.stage(lanes.Add, b.stage(lanes.Mul, b.source(0, u32), b.source(1, u32)), b.source(2, u32)), u32)
	})

	t.vector(eachInteger("v_min", "v_pk_min"),
		byType(kernels{u16: lanes.MinU16, i16: lanes.MinI16, u32: lanes.MinU, i32: lanes.MinI}))
	t.vector(eachInteger("v_max", "v_pk_max"),
		byType(kernels{u16: lanes.MaxU16, i16: lanes.MaxI16, u32: lanes.MaxU, i32: lanes.MaxI}))
	t.vector(eachInteger("v_add_min", "v_pk_add_min"), rectified(func(n number, a, b, c int64) int64 { return min(n.saturate(a+b), c) }))
	t.vector(eachInteger("v_add_max", "v_pk_add_max"), rectified(func(n number, a, b, c int64) int64 { return max(n.saturate(a+b), c) }))
	t.vector(eachInteger("v_pk_min3"), rectified(func(_ number, a, b, c int64) int64 { return min(a, b, c) }))
	t.vector(eachInteger("v_pk_max3"), rectified(func(_ number, a, b, c int64) int64 { return max(a, b, c) }))
	t.vector(eachInteger("v_min3"),
		integer(func(a, b, c int64) int64 { return min(a, b, c) }).fast(kernels{u32: lanes.Min3U, i32: lanes.Min3I}))
	t.vector(eachInteger("v_max3"),
		integer(func(a, b, c int64) int64 { return max(a, b, c) }).fast(kernels{u32: lanes.Max3U, i32: lanes.Max3I}))
	t.vector(eachInteger("v_med3"), integer(func(a, b, c int64) int64 { return max(min(a, b), min(max(a, b), c)) }).
		fast(kernels{u32: lanes.Med3U, i32: lanes.Med3I}))
	t.vector("v_minmax_u32 v_minmax_i32", byType(kernels{u32: lanes.MinMaxU, i32: lanes.MinMaxI}))
	t.vector("v_maxmin_u32 v_maxmin_i32", byType(kernels{u32: lanes.MaxMinU, i32: lanes.MaxMinI}))
}

// rectified is an operation whose clamp makes a negative result zero.
func rectified(compute func(n number, a, b, c int64) int64) operation {
	return operation{lane: func(l *laneState) uint64 {
		result := compute(l.dst, l.int(0), l.int(1), l.int(2))
		if l.clamp {
			result = max(result, 0)
		}
		return l.fromInt(result)
	}}
}

// defineWideIntegers adds the arithmetic whose results have 64 bits.
func defineWideIntegers(t *table) {
	t.vector("v_mad_u64_u32 v_mad_nc_u64_u32", operation{lane: madU64}.typed(u64, u32, u32, u64).fast(only(lanes.MadU64)))
	t.vector("v_mad_i64_i32 v_mad_nc_i64_i32", operation{lane: madI64}.typed(i64, i32, i32, i64).fast(only(lanes.MadI64)))
	t.vector("v_add_nc_u64", operation{lane: func(l *laneState) uint64 {
		sum, carry := bits.Add64(l.raw[0], l.raw[1], 0)
		return sum | -(carry & bit[uint64](l.clamp))
	}}.fast(only(lanes.Add64)))
	t.vector("v_sub_nc_u64", operation{lane: func(l *laneState) uint64 {
		difference, borrow := bits.Sub64(l.raw[0], l.raw[1], 0)
		return difference &^ -(borrow & bit[uint64](l.clamp))
	}})
	t.vector("v_mul_u64", integer(func(a, b, _ int64) int64 { return a * b }))
	t.vector("v_min_i64", integer(func(a, b, _ int64) int64 { return min(a, b) }))
	t.vector("v_max_i64", integer(func(a, b, _ int64) int64 { return max(a, b) }))
	t.vector("v_min_u64", operation{lane: func(l *laneState) uint64 { return min(l.raw[0], l.raw[1]) }})
	t.vector("v_max_u64", operation{lane: func(l *laneState) uint64 { return max(l.raw[0], l.raw[1]) }})
}

// planShiftAdd64 leaves out a shift by 0, with which compilers ask for a 64-bit sum.
func planShiftAdd64(b *planner) {
	if shift := b.in.Src[1]; shift.IsConstant() && shift.Bits == 0 {
		b.store(b.apply(new(operation), signature{u64, [3]number{u64, u64}}, lanes.Add64, b.source(0, u64), b.source(2, u64)), u64)
	} else {
		kernel(lanes.ShlAdd64).typed(u64, u64, u32, u64).plan(b)
	}
}

// eachOf lists every stem with every type.
func eachOf(types []string, stems []string) (mnemonics string) {
	for _, stem := range stems {
		for _, suffix := range types {
			mnemonics += stem + "_" + suffix + " "
		}
	}
	return mnemonics
}

func eachInteger(stems ...string) string { return eachOf([]string{"u16", "i16", "u32", "i32"}, stems) }

// carrying adds or subtracts the second source and the carry.
func carrying(sign int64) operation {
	return operation{lane: func(l *laneState) uint64 {
		sum := l.int(0) + sign*(l.int(1)+int64(bit[int](l.flag)))
		l.flag = sum>>32 != 0
		return l.fromInt(sum)
	}}
}

func madU64(l *laneState) uint64 {
	sum, carry := bits.Add64(l.raw[0]*l.raw[1], l.raw[2], 0)
	if l.flag = carry != 0; l.flag && l.clamp {
		return u64.mask()
	}
	return sum
}

func madI64(l *laneState) uint64 {
	product, addend := l.int(0)*l.int(1), l.int(2)
	sum := product + addend
	overflow := (sum^product)&(sum^addend) < 0
	if l.flag = sum < 0 != overflow; overflow && l.clamp {
		return u64.mask()>>1 + bit[uint64](l.flag)
	}
	return uint64(sum)
}

// defineDifferences adds the video instructions, which work on the bytes or words of a register.
func defineDifferences(t *table) {
	words := func(o operation) operation { return o.typed(u32, u32, u32, u32) }
	sad := func(width int, masked bool, shift int) operation {
		return words(integer(func(a, b, sum int64) int64 {
			for at := 0; at < 32; at += width {
				if x, y := a>>at&(1<<width-1), b>>at&(1<<width-1); y != 0 || !masked {
					sum += max(x-y, y-x) << shift
				}
			}
			return sum
		}))
	}
	t.vector("v_sad_u8", sad(8, false, 0))
	t.vector("v_sad_hi_u8", sad(8, false, 16))
	t.vector("v_sad_u16", sad(16, false, 0))
	t.vector("v_sad_u32", sad(32, false, 0))
	t.vector("v_msad_u8", sad(8, true, 0))
	t.planned("v_qsad_pk_u16_u8", "", sliding(sad(8, false, 0)))
	t.planned("v_mqsad_pk_u16_u8 v_mqsad_u32_u8", "", sliding(sad(8, true, 0)))
	t.vector("v_lerp_u8", words(integer(func(a, b, c int64) (result int64) {
		for at := 0; at < 32; at += 8 {
			result |= (a>>at&0xff + b>>at&0xff + c>>at&1) >> 1 << at
		}
		return result
	})))
}

// sliding applies an operation to four windows of the first source, a byte apart.
func sliding(o operation) func(*planner) {
	return func(b *planner) {
		n, _ := numbersOf(b.in)
		results := make([]place, 4)
		for i := range results {
			window := b.stage(lanes.AlignBit, b.dwords(0, 1, 1), b.dwords(0, 0, 1), b.count(8*i))
			results[i] = b.apply(&o, signature{n, [3]number{u32, u32, n}}, lanes.None,
				window, b.dwords(1, 0, 1), b.field(2, i*n.bits(), n))
		}
		b.storeElements(results, n)
	}
}
