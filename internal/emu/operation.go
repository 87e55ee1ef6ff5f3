package emu

import (
	"math"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// An operation is what a vector instruction computes in each lane, apart from
// where its operands are and how they are modified.
type operation struct {
	// lane defines the operation in every mode. It may be nil if the kernel does.
	lane func(*laneState) uint64
	// kernels compute the same in the default mode, faster.
	kernels kernels
	// types are the result's and the sources'. Those left out come from the mnemonic.
	types signature
	// third is the third source, if the instruction has only two.
	third uint64
	traits
}

// kernels are indexed by the last type in the mnemonic.
type kernels [numberCount]lanes.Kernel

type signature struct {
	dst number
	src [3]number
}

type traits uint8

const (
	reversed       traits = 1 << iota // the first two sources change places
	accumulates                       // the third source is the destination
	flushesF32                        // f32 denormals are flushed in every mode
	flushesF16                        // and so are those of f16
	keepsInputs                       // denormal sources are never flushed
	roundsNearest                     // in every mode
	roundsToZero                      // in every mode
	prefersNumbers                    // min and max pass over a signalling NaN too
)

func (o operation) with(t traits) operation { o.traits |= t; return o }

func (o operation) fast(k kernels) operation { o.kernels = k; return o }

func (o operation) withThird(value uint64) operation { o.third = value; return o }

// typed overrides the mnemonic's types, except where it is given noNumber.
func (o operation) typed(dst number, src ...number) operation {
	o.types.dst = dst
	copy(o.types.src[:], src)
	return o
}

// resolve returns the types and the kernel that o has in an instruction.
func (o *operation) resolve(in *isa.Inst) (signature, lanes.Kernel) {
	first, last := numbersOf(in)
	types := o.types
	if types.dst == noNumber {
		types.dst = first
	}
	for i, n := range types.src {
		if n == noNumber {
			types.src[i] = last
		}
	}
	return types, max(o.kernels[last], o.kernels[noNumber])
}

// only is the kernel of an operation that needs one for all its types.
func only(k lanes.Kernel) kernels { return kernels{noNumber: k} }

// kernel is the operation that a lane kernel defines by itself.
func kernel(k lanes.Kernel) operation { return operation{kernels: only(k)} }

// byType is kernel for an operation that needs one for each type.
func byType(k kernels) operation { return operation{kernels: k} }

// integer is an operation on sources extended to 64 bits. Its result wraps, or with clamp saturates.
func integer(compute func(a, b, c int64) int64) operation {
	return operation{lane: func(l *laneState) uint64 { return l.fromInt(compute(l.int(0), l.int(1), l.int(2))) }}
}

// A realFunc computes on values, whatever their formats. An inexact result must come from l.fma.
type realFunc func(l *laneState, a, b, c float64) float64

// selection is a float operation that decides for itself which NaN it returns.
func selection(compute realFunc) operation {
	return operation{lane: func(l *laneState) uint64 { return l.fromReal(compute(l, l.real(0), l.real(1), l.real(2))) }}
}

// arithmetic is a float operation whose NaN is the first among its sources, made quiet.
func arithmetic(compute realFunc) operation {
	return selection(func(l *laneState, a, b, c float64) float64 {
		result := compute(l, a, b, c)
		if !math.IsNaN(result) {
			return result
		}
		return firstNaN(a, b, c)
	})
}

// function is the arithmetic of one source.
func function(compute func(float64) float64) operation {
	return arithmetic(func(_ *laneState, a, _, _ float64) float64 { return compute(a) })
}

// vector defines instructions that apply an operation to their operands, to
// each half of them if the mnemonic starts with v_pk_.
func (t *table) vector(mnemonics string, o operation) { t.vectorWithin(mnemonics, "", o) }

// vectorWithin is vector for an operation that may be approximate.
func (t *table) vectorWithin(mnemonics, approximation string, o operation) {
	s := plannedSemantics(approximation, o.plan)
	s.operation = &o
	t.add(mnemonics, s)
}

func (o operation) plan(b *planner) {
	if strings.HasPrefix(b.in.Op.Name, "v_pk_") {
		b.packed(&o)
	} else {
		b.elementwise(&o)
	}
}

// planned defines vector instructions by their steps. They are exact unless approximation says why not.
func (t *table) planned(mnemonics, approximation string, steps func(*planner)) {
	t.add(mnemonics, plannedSemantics(approximation, steps))
}

func plannedSemantics(approximation string, steps func(*planner)) semantics {
	s := semantics{Support: Support{Exact, approximation}, steps: steps}
	if approximation != "" {
		s.Fidelity = Approximate
	}
	s.build = func(p *Program, op *Op) (handler, error) {
		plan, err := newPlan(p, op.Inst, steps)
		if err == nil && plan.isPlain() {
			op.plan = plan
		}
		return plan.run, err
	}
	return s
}

// withFlag takes the flag from an SGPR, unless the instruction names another.
func withFlag(reg uint8, o operation) func(*planner) {
	return func(b *planner) {
		b.flag = &scalarSource{reg: reg}
		b.elementwise(&o)
	}
}
