package emu

import (
	"math"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// A relation is the set of outcomes for which a comparison holds.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
	unordered
)

// The names of the relations, in order.
const (
	floatRelations   = "f lt eq le gt lg ge o u nge nlg ngt nle neq nlt t"
	integerRelations = "f lt eq le gt ne ge t"
)

func outcome[T int32 | uint32 | uint64 | float64](a, b T) relation {
	switch {
	case a < b:
		return less
	case a == b:
		return equal
	case a > b:
		return greater
	}
	return unordered
}

func floatComparison(r relation) operation {
	return operation{lane: func(l *laneState) uint64 {
		l.flag = outcome(l.real(0), l.real(1))&r != 0
		return 0
	}}
}

func defineComparisons(t *table) {
	for r, name := range strings.Fields(floatRelations) {
		if name == "t" && t.target.Has(isa.LegacyCompareNames) {
			name = "tru"
		}
		compare := floatComparison(relation(r)).withThird(uint64(r)).fast(kernels{f16: lanes.CompareF16, f32: lanes.CompareF32, f64: lanes.CompareF64})
		t.planned(eachFloat("v_cmp_"+name, "v_cmpx_"+name), "", func(b *planner) { b.compare(compare) })
	}
	for r, name := range strings.Fields(integerRelations) {
		t.planned(eachOf([]string{"u16", "i16", "u32", "i32", "u64", "i64"}, []string{"v_cmp_" + name, "v_cmpx_" + name}), "",
			func(b *planner) { b.compareIntegers(relation(r)) })
	}
	class := operation{lane: func(l *laneState) uint64 {
		l.flag = l.raw[1]>>classOf(l.src[0], l.raw[0])&1 != 0
		return 0
	}}.with(keepsInputs).fast(kernels{f32: lanes.ClassF32, f64: lanes.ClassF64})
	t.planned("v_cmp_class_f16 v_cmpx_class_f16", "", func(b *planner) { b.compare(class) })
	t.planned("v_cmp_class_f32 v_cmpx_class_f32 v_cmp_class_f64 v_cmpx_class_f64", "",
		func(b *planner) { b.compare(class.typed(noNumber, noNumber, u32)) })
}

// compare plans an operation that yields only a mask.
func (b *planner) compare(o operation) {
	types, k := o.resolve(b.in)
	types.dst = noNumber
	b.apply(&o, types, k, b.sources(&o, types, b.source)...)
	if strings.HasPrefix(b.in.Op.Name, "v_cmpx_") {
		b.masks = append(b.masks, isa.ExecLo)
	}
}

var (
	equalKernels = kernels{
		u16: lanes.Equal16, i16: lanes.Equal16, u32: lanes.Equal, i32: lanes.Equal, u64: lanes.Equal64, i64: lanes.Equal64,
	}
	lessKernels = kernels{
		u16: lanes.LessU16, i16: lanes.LessI16, u32: lanes.LessU, i32: lanes.LessI, u64: lanes.LessU64, i64: lanes.LessI64,
	}
)

// compareIntegers tests for a single outcome, or for the only one that r lacks.
func (b *planner) compareIntegers(r relation) {
	if r&(r-1) != 0 {
		r, b.inverted = r^(less|equal|greater), true
	}
	switch r {
	case equal:
		b.compare(operation{kernels: equalKernels})
	case less:
		b.compare(operation{kernels: lessKernels})
	case greater:
		b.compare(operation{kernels: lessKernels, traits: reversed})
	default:
		b.compare(operation{lane: func(l *laneState) uint64 { l.flag = false; return 0 }})
	}
}

// classOf numbers the classes: two kinds of NaN, then from -infinity up to +infinity.
func classOf(n number, raw uint64) int {
	x := n.decode(raw)
	if math.IsNaN(x) {
		return bit[int](!isSignalling(x))
	}
	const negativeZero, positiveZero = 5, 6
	rank := bit[int](x != 0) + bit[int](n.exponent(raw) != 0) + bit[int](math.IsInf(x, 0))
	if math.Signbit(x) {
		return negativeZero - rank
	}
	return positiveZero + rank
}
