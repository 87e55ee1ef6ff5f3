package emu

import (
	"math"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/emu/minifloat"
)

// An update computes an atomic's new value. The operands of a 32-bit one are
// zero-extended, and the high half of its result is dropped.
type update = func(old, operand, second uint64) uint64

// A namedAtomic is an atomic with the endings of its mnemonics.
type namedAtomic struct {
	names []string
	op    *memory.AtomicOp
}

func atomicOf(names string, size int, apply update) namedAtomic {
	return namedAtomic{strings.Fields(names), &memory.AtomicOp{Size: size, Apply: apply, Adds: strings.HasPrefix(names, "add_u")}}
}

// commonAtomics are those that both LDS and memory have. DS and gfx11 spell
// them by type, and gfx9's other families in the second way.
var commonAtomics = []namedAtomic{
	atomicOf("add_u32 add", 4, atomicAdd), atomicOf("add_u64 add_x2", 8, atomicAdd),
	atomicOf("sub_u32 sub", 4, atomicSub), atomicOf("sub_u64 sub_x2", 8, atomicSub),
	atomicOf("inc_u32 inc", 4, atomicInc), atomicOf("inc_u64 inc_x2", 8, atomicInc),
	atomicOf("dec_u32 dec", 4, atomicDec), atomicOf("dec_u64 dec_x2", 8, atomicDec),
	atomicOf("and_b32 and", 4, atomicAnd), atomicOf("and_b64 and_x2", 8, atomicAnd),
	atomicOf("or_b32 or", 4, atomicOr), atomicOf("or_b64 or_x2", 8, atomicOr),
	atomicOf("xor_b32 xor", 4, atomicXor), atomicOf("xor_b64 xor_x2", 8, atomicXor),
	atomicOf("min_i32 smin", 4, atomicMin[int32]), atomicOf("min_i64 smin_x2", 8, atomicMin[int64]),
	atomicOf("max_i32 smax", 4, atomicMax[int32]), atomicOf("max_i64 smax_x2", 8, atomicMax[int64]),
	atomicOf("min_u32 umin", 4, atomicMin[uint64]), atomicOf("min_u64 umin_x2", 8, atomicMin[uint64]),
	atomicOf("max_u32 umax", 4, atomicMax[uint64]), atomicOf("max_u64 umax_x2", 8, atomicMax[uint64]),
	atomicOf("min_f32 min_num_f32", 4, atomicPick(wordF32, math.Min)), atomicOf("min_f64 min_num_f64", 8, atomicPick(math.Float64frombits, math.Min)),
	atomicOf("max_f32 max_num_f32", 4, atomicPick(wordF32, math.Max)), atomicOf("max_f64 max_num_f64", 8, atomicPick(math.Float64frombits, math.Max)),
	atomicOf("sub_clamp_u32 csub_u32", 4, func(old, operand, _ uint64) uint64 { return old - min(old, operand) }),
	atomicOf("cond_sub_u32", 4, func(old, operand, _ uint64) uint64 { return atomicWrap(old, operand, 0) }),
	atomicOf("add_f64", 8, atomicAddF64),
	atomicOf("pk_add_f16", 4, atomicAddHalves(minifloat.F16)), atomicOf("pk_add_bf16", 4, atomicAddHalves(minifloat.BF16)),
}

// memoryAtomics are the atomics of the scalar, flat and buffer families.
func memoryAtomics(target isa.Target) []namedAtomic {
	return append([]namedAtomic{
		atomicOf("swap_b32 swap", 4, atomicSwap), atomicOf("swap_b64 swap_x2", 8, atomicSwap),
		atomicOf("cmpswap_b32 cmpswap", 4, atomicCompareSwap), atomicOf("cmpswap_b64 cmpswap_x2", 8, atomicCompareSwap),
		atomicOf("cmpswap_f32", 4, atomicCompareSwapFloat(wordF32)),
		atomicOf("add_f32", 4, atomicAddF32(target.Has(isa.FlushedAtomicF32))),
	}, commonAtomics...)
}

// ldsAtomics are the atomics of the DS family, but for add_f32, which follows MODE.
var ldsAtomics = append([]namedAtomic{
	atomicOf("wrxchg_b32 storexchg_b32", 4, atomicSwap), atomicOf("wrxchg_b64 storexchg_b64", 8, atomicSwap),
	atomicOf("cmpstore_b32", 4, atomicCompareSwap), atomicOf("cmpstore_b64", 8, atomicCompareSwap),
	atomicOf("cmpstore_f32", 4, atomicCompareSwapFloat(wordF32)),
	atomicOf("cmpstore_f64", 8, atomicCompareSwapFloat(math.Float64frombits)),
	atomicOf("cmpst_b32", 4, operandsSwapped(atomicCompareSwap)), atomicOf("cmpst_b64", 8, operandsSwapped(atomicCompareSwap)),
	atomicOf("cmpst_f32", 4, operandsSwapped(atomicCompareSwapFloat(wordF32))),
	atomicOf("cmpst_f64", 8, operandsSwapped(atomicCompareSwapFloat(math.Float64frombits))),
	atomicOf("rsub_u32", 4, atomicReverseSub), atomicOf("rsub_u64", 8, atomicReverseSub),
	atomicOf("mskor_b32", 4, atomicMaskedOr), atomicOf("mskor_b64", 8, atomicMaskedOr),
	atomicOf("wrap_b32", 4, atomicWrap),
	atomicOf("condxchg32_b64", 8, atomicConditionalExchange),
}, commonAtomics...)

func atomicSwap(_, operand, _ uint64) uint64         { return operand }
func atomicAdd(old, operand, _ uint64) uint64        { return old + operand }
func atomicSub(old, operand, _ uint64) uint64        { return old - operand }
func atomicReverseSub(old, operand, _ uint64) uint64 { return operand - old }
func atomicAnd(old, operand, _ uint64) uint64        { return old & operand }
func atomicOr(old, operand, _ uint64) uint64         { return old | operand }
func atomicXor(old, operand, _ uint64) uint64        { return old ^ operand }
func atomicMaskedOr(old, mask, set uint64) uint64    { return old&^mask | set }

func atomicMin[T int32 | int64 | uint64](old, operand, _ uint64) uint64 {
	return uint64(min(T(old), T(operand)))
}

func atomicMax[T int32 | int64 | uint64](old, operand, _ uint64) uint64 {
	return uint64(max(T(old), T(operand)))
}

func atomicInc(old, limit, _ uint64) uint64 {
	if old >= limit {
		return 0
	}
	return old + 1
}

func atomicDec(old, limit, _ uint64) uint64 {
	if old == 0 || old > limit {
		return limit
	}
	return old - 1
}

func atomicWrap(old, subtrahend, addend uint64) uint64 {
	if old >= subtrahend {
		return old - subtrahend
	}
	return old + addend
}

// atomicConditionalExchange writes each dword of operand whose top bit is set, without that bit.
func atomicConditionalExchange(old, operand, _ uint64) uint64 {
	const topBits = 1<<63 | 1<<31
	written := operand & topBits >> 31 * math.MaxUint32
	return old&^written | operand&written&^topBits
}

func atomicCompareSwap(old, value, expected uint64) uint64 {
	if old == expected {
		return value
	}
	return old
}

func operandsSwapped(apply update) update {
	return func(old, operand, second uint64) uint64 { return apply(old, second, operand) }
}

func wordF32(word uint64) float64 { return float64(math.Float32frombits(uint32(word))) }

func atomicCompareSwapFloat(float func(uint64) float64) update {
	return func(old, value, expected uint64) uint64 {
		if float(old) == float(expected) {
			return value
		}
		return old
	}
}

// atomicPick is a float minimum or maximum, in which a number beats a NaN and -0 is below +0.
func atomicPick(float func(uint64) float64, pick func(x, y float64) float64) update {
	return func(old, operand, _ uint64) uint64 {
		x, y := float(old), float(operand)
		if !math.IsNaN(y) && (math.IsNaN(x) || math.Float64bits(pick(x, y)) != math.Float64bits(x)) {
			return operand
		}
		return old
	}
}

func atomicAddF32(flushes bool) update {
	flush := func(word uint32) uint32 {
		if flushes && word&0x7f800000 == 0 {
			return word & (1 << 31)
		}
		return word
	}
	return func(old, operand, _ uint64) uint64 {
		sum := math.Float32frombits(flush(uint32(old))) + math.Float32frombits(flush(uint32(operand)))
		return uint64(flush(math.Float32bits(sum)))
	}
}

func atomicAddF64(old, operand, _ uint64) uint64 {
	return math.Float64bits(math.Float64frombits(old) + math.Float64frombits(operand))
}

// atomicAddHalves adds two pairs of 16-bit floats.
func atomicAddHalves(format *minifloat.Format) update {
	return func(old, operand, _ uint64) (sums uint64) {
		for shift := 0; shift < 32; shift += 16 {
			sum := format.Decode(uint32(old>>shift&0xffff)) + format.Decode(uint32(operand>>shift&0xffff))
			sums |= uint64(format.Encode(sum)) << shift
		}
		return sums
	}
}
