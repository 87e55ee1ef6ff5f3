package emu

import (
	"math/bits"
	"strings"
	"unsafe"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// A word is the value of one SGPR or of a pair.
type word interface {
	uint32 | int32 | uint64 | int64
}

type unsignedWord interface{ uint32 | uint64 }

func widthOf[T word]() int { return 8 * int(unsafe.Sizeof(T(0))) }

func readScalar[T word](w *Wave, s scalarSource) T {
	if unsafe.Sizeof(T(0)) == 8 {
		return T(s.u64(w))
	}
	return T(s.u32(w))
}

func writeScalar[T word](w *Wave, reg uint8, value T) {
	if unsafe.Sizeof(value) == 8 {
		w.SetSGPR64(reg, uint64(value))
	} else {
		w.SGPR[reg] = uint32(value)
	}
}

// scalarOperands takes SOPK's immediate for the next source, and then the destination.
func scalarOperands(in *isa.Inst) (dst uint8, a, b scalarSource) {
	var operands []isa.Operand
	for _, o := range in.Src {
		if o.Kind != isa.None {
			operands = append(operands, o)
		}
	}
	if in.Enc == isa.SOPK {
		immediate := isa.Operand{Kind: isa.Literal, Bits: uint64(int16(in.Imm))}
		if strings.HasSuffix(in.Op.Name, "_u32") {
			immediate.Bits = uint64(in.Imm)
		}
		operands = append(operands, immediate)
	}
	operands = append(operands, in.Dst, in.Dst)
	return scalarDest(in.Dst), scalarSourceOf(operands[0]), scalarSourceOf(operands[1])
}

// scalar is an operation that may use SCC and EXEC.
//
// Inlining a builder would keep the compiler from inlining within its handler.
//
//go:noinline
func scalar[A, B, D word](compute func(w *Wave, a A, b B) D) builder {
	return func(_ *Program, op *Op) (handler, error) {
		dst, a, b := scalarOperands(op.Inst)
		return func(w *Wave, _ *Op) Status {
			writeScalar(w, dst, compute(w, readScalar[A](w, a), readScalar[B](w, b)))
			return Running
		}, nil
	}
}

// ofOne is a scalar operation of one source, which leaves SCC alone.
func ofOne[A, D word](compute func(A) D) builder {
	return scalar(func(_ *Wave, a A, _ uint32) D { return compute(a) })
}

// effect is an instruction that is too rare to resolve in advance.
func effect(run func(*Wave, *isa.Inst)) builder {
	return always(func(w *Wave, op *Op) Status {
		run(w, op.Inst)
		return Running
	})
}

// nonzero sets SCC by a result.
func nonzero[T word](w *Wave, result T) T {
	w.SCC = result != 0
	return result
}

// carried sets SCC if a result does not fit in 32 bits.
func (w *Wave) carried(result uint64) uint32 {
	w.SCC = result>>32 != 0
	return uint32(result)
}

// overflowed is carried for signed numbers.
func (w *Wave) overflowed(result int64) uint32 {
	w.SCC = result != int64(int32(result))
	return uint32(result)
}

// selected sets SCC to condition, and returns a if that holds and otherwise b.
func selected[T word](w *Wave, condition bool, a, b T) T {
	if w.SCC = condition; condition {
		return a
	}
	return b
}

var scalarMove = inLine(scalarOp{kind: move32})

func defineScalars(t *table) {
	defineScalarBits[uint32, int32](t, "32")
	defineScalarBits[uint64, int64](t, "64")
	defineScalarLogic(t)
	defineScalarComparisons(t)

	t.exact("s_mov_b32 s_movk_i32", scalarMove)
	t.exact("s_mov_b64", inLine(scalarOp{kind: move64}))
	t.exact("s_cselect_b32 s_cmov_b32 s_cmovk_i32", inLine(scalarOp{kind: select32}))
	t.exact("s_cselect_b64 s_cmov_b64", inLine(scalarOp{kind: select64}))
	t.exact("s_lshl_b32", inLine(scalarOp{kind: shiftLeft32}))
	t.exact("s_lshl_b64", inLine(scalarOp{kind: shiftLeft64}))
	t.exact("s_lshr_b32", inLine(scalarOp{kind: shiftRight32}))
	t.exact("s_lshr_b64", scalar(func(w *Wave, a uint64, b uint32) uint64 { return nonzero(w, a>>(b&63)) }))
	t.exact("s_add_u32", inLine(scalarOp{kind: addU32}))
	t.exact("s_sub_u32", scalar(func(w *Wave, a, b uint32) uint32 { return w.carried(uint64(a) - uint64(b)) }))
	t.exact("s_addc_u32", inLine(scalarOp{kind: addWithCarry}))
	t.exact("s_subb_u32", scalar(func(w *Wave, a, b uint32) uint32 { return w.carried(uint64(a) - uint64(b) - bit[uint64](w.SCC)) }))
	t.exact("s_add_i32 s_addk_i32", inLine(scalarOp{kind: addI32}))
	t.exact("s_sub_i32", inLine(scalarOp{kind: subI32}))
	for i, name := range [...]string{"s_lshl1_add_u32", "s_lshl2_add_u32", "s_lshl3_add_u32", "s_lshl4_add_u32"} {
		t.exact(name, scalar(func(w *Wave, a, b uint32) uint32 { return w.carried(uint64(a)<<(i+1) + uint64(b)) }))
	}
	t.exact("s_add_nc_u64", scalar(func(_ *Wave, a, b uint64) uint64 { return a + b }))
	t.exact("s_sub_nc_u64", scalar(func(_ *Wave, a, b uint64) uint64 { return a - b }))
	t.exact("s_mul_u64", scalar(func(_ *Wave, a, b uint64) uint64 { return a * b }))
	t.exact("s_mul_i32 s_mulk_i32", inLine(scalarOp{kind: multiply}))
	t.exact("s_mul_hi_u32", scalar(func(_ *Wave, a, b uint32) uint32 { return uint32(uint64(a) * uint64(b) >> 32) }))
	t.exact("s_mul_hi_i32", scalar(func(_ *Wave, a, b int32) int32 { return int32(int64(a) * int64(b) >> 32) }))
	t.exact("s_min_i32", scalar(func(w *Wave, a, b int32) int32 { return selected(w, a < b, a, b) }))
	t.exact("s_min_u32", scalar(func(w *Wave, a, b uint32) uint32 { return selected(w, a < b, a, b) }))
	t.exact("s_max_i32", scalar(func(w *Wave, a, b int32) int32 { return selected(w, a >= b, a, b) }))
	t.exact("s_max_u32", scalar(func(w *Wave, a, b uint32) uint32 { return selected(w, a >= b, a, b) }))
	t.exact("s_abs_i32", scalar(func(w *Wave, a, _ int32) int32 { return nonzero(w, max(a, -a)) }))
	t.exact("s_absdiff_i32", scalar(func(w *Wave, a, b int32) int32 { return nonzero(w, max(a-b, b-a)) }))

	t.exact("s_sext_i32_i8", ofOne(func(a int32) int32 { return int32(int8(a)) }))
	t.exact("s_sext_i32_i16", ofOne(func(a int32) int32 { return int32(int16(a)) }))
	t.exact("s_flbit_i32 s_cls_i32", ofOne(leadingSigns[uint32]))
	t.exact("s_flbit_i32_i64 s_cls_i32_i64", ofOne(leadingSigns[uint64]))
	for halves, name := range [...]string{"ll", "lh", "hl", "hh"} {
		t.exact("s_pack_"+name+"_b32_b16",
			scalar(func(_ *Wave, a, b uint32) uint32 { return a>>(halves>>1*16)&0xffff | b>>(halves&1*16)<<16 }))
	}
	t.exact("s_bitreplicate_b64_b32", ofOne(func(a uint32) (doubled uint64) {
		for i := range 32 {
			doubled |= uint64(a>>i&1) * 0b11 << (2 * i)
		}
		return doubled
	}))
}

// defineScalarBits adds the instructions that come in both widths. S is the signed T.
func defineScalarBits[T unsignedWord, S int32 | int64](t *table, width string) {
	define := func(stems string, build builder) {
		for stem := range strings.FieldsSeq(stems) {
			t.exact("s_"+stem+width, build)
		}
	}
	last := uint32(widthOf[T]() - 1)
	define("not_b", scalar(func(w *Wave, a, _ T) T { return nonzero(w, ^a) }))
	define("ashr_i", scalar(func(w *Wave, a S, b uint32) S { return nonzero(w, a>>(b&last)) }))
	define("bfm_b", scalar(func(_ *Wave, a, b uint32) T { return (T(1)<<(a&last) - 1) << (b & last) }))
	define("bfe_u", scalar(scalarField[T]))
	define("bfe_i", scalar(scalarField[S]))
	define("bitset0_b", scalar(func(_ *Wave, index uint32, old T) T { return old &^ (1 << (index & last)) }))
	define("bitset1_b", scalar(func(_ *Wave, index uint32, old T) T { return old | 1<<(index&last) }))
	define("bitcmp0_b", scalar(func(w *Wave, a T, index uint32) T { return nonzero(w, ^a>>(index&last)&1) }))
	define("bitcmp1_b", scalar(func(w *Wave, a T, index uint32) T { return nonzero(w, a>>(index&last)&1) }))

	define("brev_b", ofOne(func(a T) T { return T(bits.Reverse64(uint64(a)) >> (63 - last)) }))
	define("bcnt0_i32_b", scalar(func(w *Wave, a, _ T) int32 { return nonzero(w, int32(bits.OnesCount64(uint64(^a)))) }))
	define("bcnt1_i32_b", scalar(func(w *Wave, a, _ T) int32 { return nonzero(w, int32(bits.OnesCount64(uint64(a)))) }))
	define("ff0_i32_b", ofOne(func(a T) uint32 { return trailingZeros(^a) }))
	define("ff1_i32_b ctz_i32_b", ofOne(trailingZeros[T]))
	define("flbit_i32_b clz_i32_u", ofOne(leadingZeros[T]))
	define("wqm_b", scalar(func(w *Wave, a, _ T) T { return nonzero(w, byQuad(a, 0b1111, 4)) }))
	define("quadmask_b", scalar(func(w *Wave, a, _ T) T { return nonzero(w, byQuad(a, 1, 1)) }))
}

func defineScalarLogic(t *table) {
	for names, combine := range map[string]func(a, b int8) int8{
		"and":            func(a, b int8) int8 { return a & b },
		"or":             func(a, b int8) int8 { return a | b },
		"xor":            func(a, b int8) int8 { return a ^ b },
		"nand":           func(a, b int8) int8 { return ^(a & b) },
		"nor":            func(a, b int8) int8 { return ^(a | b) },
		"xnor":           func(a, b int8) int8 { return ^(a ^ b) },
		"andn1 and_not0": func(a, b int8) int8 { return ^a & b },
		"orn1 or_not0":   func(a, b int8) int8 { return ^a | b },
		"andn2 and_not1": func(a, b int8) int8 { return a &^ b },
		"orn2 or_not1":   func(a, b int8) int8 { return a | ^b },
	} {
		f := bitFunctionOf(combine)
		for name := range strings.FieldsSeq(names) {
			t.exact("s_"+name+"_b32", inLine(scalarOp{kind: bitwise32, function: f}))
			t.exact("s_"+name+"_b64", inLine(scalarOp{kind: bitwise64, function: f}))
			t.exact("s_"+name+"_saveexec_b32", inLine(scalarOp{kind: saveExec32, function: f}))
			t.exact("s_"+name+"_saveexec_b64", inLine(scalarOp{kind: saveExec64, function: f}))
			t.exact("s_"+name+"_wrexec_b32", writeExec[uint32](f))
			t.exact("s_"+name+"_wrexec_b64", writeExec[uint64](f))
		}
	}
}

// writeExec combines its source with EXEC, and writes the result to both EXEC and its destination.
func writeExec[T unsignedWord](f bitFunction) builder {
	return scalar(func(w *Wave, a, _ T) T {
		after := nonzero(w, T(f.of(uint64(a), w.SGPR64(isa.ExecLo))))
		writeScalar(w, isa.ExecLo, after)
		return after
	})
}

func defineScalarComparisons(t *table) {
	for r, name := range strings.Fields(floatRelations)[:unordered] {
		t.exact("s_cmp_"+name+"_i32 s_cmpk_"+name+"_i32", inLine(scalarOp{kind: compareI32, relation: relation(r)}))
		t.exact("s_cmp_"+name+"_u32 s_cmpk_"+name+"_u32", inLine(scalarOp{kind: compareU32, relation: relation(r)}))
		t.exact("s_cmp_"+name+"_u64", compareU64(relation(r)))
	}
}

func compareU64(r relation) builder {
	return func(_ *Program, op *Op) (handler, error) {
		_, a, b := scalarOperands(op.Inst)
		return func(w *Wave, _ *Op) Status {
			w.SCC = outcome(a.u64(w), b.u64(w))&r != 0
			return Running
		}, nil
	}
}

// scalarField extracts the field whose offset and width are packed in place.
func scalarField[T word](w *Wave, a T, place uint32) T {
	size := widthOf[T]()
	width := min(int(place>>16&0x7f), size)
	return nonzero(w, a>>(int(place)&(size-1))<<(size-width)>>(size-width))
}

// byQuad writes mark, every stride bits, for each group of four that has a bit set.
func byQuad[T unsignedWord](a, mark T, stride int) (result T) {
	for ; a != 0; a, mark = a>>4, mark<<stride {
		if a&0b1111 != 0 {
			result |= mark
		}
	}
	return result
}

// noBit is what a search for a bit finds in a word that has none.
const noBit = 1<<32 - 1

func trailingZeros[T unsignedWord](a T) uint32 {
	if a == 0 {
		return noBit
	}
	return uint32(bits.TrailingZeros64(uint64(a)))
}

func leadingZeros[T unsignedWord](a T) uint32 {
	if a == 0 {
		return noBit
	}
	return uint32(widthOf[T]() - bits.Len64(uint64(a)))
}

func leadingSigns[T unsignedWord](a T) uint32 { return leadingZeros(a ^ -(a >> (widthOf[T]() - 1))) }
