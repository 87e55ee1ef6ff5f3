package emu

import (
	"encoding/binary"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// A scalarOp is one of the scalar instructions that most code is made of. A call
// would cost more than any of them, so runScalars executes them in line.
type scalarOp struct {
	kind     scalarKind
	dst      uint8
	relation relation
	function bitFunction
	a, b     scalarSource
	// A branch goes to target if SCC, or the lane mask in a, is nonzero or not as ifSet says.
	ifSet  bool
	target *Op
	// bytes is what a load reads at a plus the constant b.
	bytes uint64
}

type scalarKind uint8

const (
	notInLine scalarKind = iota
	idle
	branchOnSCC
	branchOnMask
	// From here to bitwise64, the kinds only compute.
	compareI32
	compareU32
	addI32
	addU32
	addWithCarry
	subI32
	multiply
	move32
	move64
	select32
	select64
	shiftLeft32
	shiftLeft64
	shiftRight32
	bitwise32
	bitwise64
	saveExec32
	saveExec64
	// loadDwords is in line only as long as it needs no record and no care.
	loadDwords
)

// onlyComputes reports whether the op does no more than set its destination and SCC.
func (s *scalarOp) onlyComputes() bool { return s.kind >= compareI32 && s.kind <= bitwise64 }

// A bitFunction is a function of the bits a and b, as the terms whose exclusive or it is. Each is 0 or -1.
type bitFunction struct{ one, a, b, both int8 }

func bitFunctionOf(f func(a, b int8) int8) bitFunction {
	one := f(0, 0)
	return bitFunction{one, one ^ f(-1, 0), one ^ f(0, -1), one ^ f(-1, 0) ^ f(0, -1) ^ f(-1, -1)}
}

func (f *bitFunction) of(a, b uint64) uint64 {
	return uint64(f.one) ^ a&uint64(f.a) ^ b&(uint64(f.b)^a&uint64(f.both))
}

// inLine is the builder of a scalarOp, which adds the operands.
func inLine(s scalarOp) builder {
	return func(_ *Program, op *Op) (handler, error) {
		op.scalar = s
		op.scalar.dst, op.scalar.a, op.scalar.b = scalarOperands(op.Inst)
		return op.scalar.handler(), nil
	}
}

// handler executes s by itself, whatever becomes of its op.
func (s *scalarOp) handler() handler {
	alone := &Op{scalar: *s}
	return func(w *Wave, _ *Op) Status {
		if next, _ := w.runScalars(alone, 1); next != nil {
			w.op = next
		}
		return Running
	}
}

// takenBy reports whether a wave takes a branch.
func (s *scalarOp) takenBy(w *Wave) bool {
	if s.kind == branchOnSCC {
		return w.SCC == s.ifSet
	}
	return (w.SGPR64(s.a.reg)&w.allLanes != 0) == s.ifSet
}

func (s *scalarOp) load(w *Wave) bool {
	addr := s.a.u64(w)&^3 + s.b.constant
	region := w.View.FindClean(addr, s.bytes)
	if region == nil {
		return false
	}
	switch data := region.Data[addr-region.Base:]; s.bytes {
	case 4:
		w.SGPR[s.dst] = binary.LittleEndian.Uint32(data)
	case 8:
		w.SetSGPR64(s.dst, binary.LittleEndian.Uint64(data))
	default:
		copy(w.scalarBytes(s.dst, s.bytes), data)
	}
	return true
}

// runScalars executes ops from op on while they are in line and the budget lasts.
// It returns the op after them, and what is left of the budget.
func (w *Wave) runScalars(op *Op, budget int) (*Op, int) {
	for ; budget > 0; budget-- {
		s, next := &op.scalar, op.next
		switch s.kind {
		case notInLine:
			return op, budget
		case idle:
			op = next
			continue
		case branchOnSCC, branchOnMask:
			if op = next; s.takenBy(w) {
				op = s.target
			}
			continue
		}
		switch a, b, dst := s.a.u32(w), s.b.u32(w), &w.SGPR[s.dst]; s.kind {
		case loadDwords:
			if w.Temps.Record || !s.load(w) {
				return op, budget
			}
		case compareI32:
			w.SCC = outcome(int32(a), int32(b))&s.relation != 0
		case compareU32:
			w.SCC = outcome(a, b)&s.relation != 0
		case addI32:
			*dst = w.overflowed(int64(int32(a)) + int64(int32(b)))
		case addU32:
			*dst = w.carried(uint64(a) + uint64(b))
		case addWithCarry:
			*dst = w.carried(uint64(a) + uint64(b) + bit[uint64](w.SCC))
		case subI32:
			*dst = w.overflowed(int64(int32(a)) - int64(int32(b)))
		case multiply:
			*dst = a * b
		case move32:
			*dst = a
		case move64:
			w.SetSGPR64(s.dst, s.a.u64(w))
		case select32:
			*dst = selected(w, w.SCC, a, b)
		case select64:
			w.SetSGPR64(s.dst, selected(w, w.SCC, s.a.u64(w), s.b.u64(w)))
		case shiftLeft32:
			*dst = nonzero(w, a<<(b&31))
		case shiftLeft64:
			w.SetSGPR64(s.dst, nonzero(w, s.a.u64(w)<<(b&63)))
		case shiftRight32:
			*dst = nonzero(w, a>>(b&31))
		case bitwise32:
			*dst = nonzero(w, uint32(s.function.of(uint64(a), uint64(b))))
		case bitwise64:
			w.SetSGPR64(s.dst, nonzero(w, s.function.of(s.a.u64(w), s.b.u64(w))))
		case saveExec32:
			before := w.SGPR[isa.ExecLo]
			w.SGPR[isa.ExecLo] = nonzero(w, uint32(s.function.of(uint64(a), uint64(before))))
			*dst = before
		case saveExec64:
			before := w.SGPR64(isa.ExecLo)
			w.SetSGPR64(isa.ExecLo, nonzero(w, s.function.of(s.a.u64(w), before)))
			w.SetSGPR64(s.dst, before)
		}
		op = next
	}
	return op, 0
}
