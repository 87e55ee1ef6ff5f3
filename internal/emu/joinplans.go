package emu

import (
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// joinPlans starts a block wherever a wave may arrive at plans, and makes them one.
func (p *Program) joinPlans() {
	isTarget := make([]bool, len(p.Ops))
	for i := range p.Ops {
		if op := &p.Ops[i]; op.Inst != nil && op.Inst.Op.IsBranch() {
			if target := p.At(branchTarget(op)); target != nil {
				isTarget[target.Index] = true
			}
		}
	}
	for start := 0; start < len(p.Ops); {
		ops := joinable(p.Ops[start:], isTarget[start:])
		if joined := joinedPlan(ops); joined.isPlain() {
			b := block{plan: joined, length: len(ops), sensitive: joined.sensitive}
			b.next, b.deferred = deferScalars(ops)
			ops[0].block = b
		}
		start += max(len(ops), 1)
	}
}

// joinable returns the ops up to the last plan that can join the first. Between them
// may be scalar ops on which no later plan depends. A plan that writes EXEC is the last.
func joinable(ops []Op, isTarget []bool) []Op {
	var scalars scalarUses
	length := 0
	for i := range ops[:min(len(ops), longestBlock)] {
		op := &ops[i]
		switch {
		case i > 0 && isTarget[i]:
		case op.plan == nil:
			if i > 0 && op.scalar.onlyComputes() && scalars.add(op) {
				continue
			}
		case !slices.ContainsFunc(op.plan.steps, scalars.clashWith):
			if length = i + 1; !slices.ContainsFunc(op.plan.steps, (*step).writesExec) {
				continue
			}
		}
		break
	}
	return ops[:length]
}

func (s *step) writesExec() bool {
	return s.dst.file == sgprFile && (s.dst.index == isa.ExecLo || s.dst.index == isa.ExecHi)
}

// An sgprSet has room for the pair that starts at any register.
type sgprSet [len(Wave{}.SGPR) + 1]bool

func (s *sgprSet) addPair(reg int) { s[reg], s[reg+1] = true, true }

func (s *sgprSet) meetsPair(reg int) bool { return s[reg] || s[reg+1] }

// scalarUses are the SGPRs that some scalar ops may read, and those that they write.
type scalarUses struct{ read, written sgprSet }

// add reports false if the op writes EXEC, on which every plan depends.
func (u *scalarUses) add(op *Op) bool {
	s := &op.scalar
	u.read.addPair(int(s.a.reg))
	u.read.addPair(int(s.b.reg))
	for i := range int(op.Inst.Dst.Width) {
		u.written[int(s.dst)+i] = true
	}
	return !u.written.meetsPair(isa.ExecLo)
}

// clashWith reports whether it matters if a step comes before the ops or after them.
func (u *scalarUses) clashWith(s *step) bool {
	switch from, to := s.src[0], s.dst; {
	case s.kernel == lanes.Spread:
		return u.written[from.index]
	case from.file == sgprFile:
		return u.written.meetsPair(from.index)
	default:
		return to.file == sgprFile && (u.read.meetsPair(to.index) || u.written.meetsPair(to.index))
	}
}

// deferScalars returns a chain of copies of the scalar ops, which leads to what follows all the ops.
func deferScalars(ops []Op) (first *Op, count int) {
	first = ops[len(ops)-1].next
	for i := range slices.Backward(ops) {
		if ops[i].plan == nil {
			first, count = &Op{scalar: ops[i].scalar, next: first}, count+1
		}
	}
	return first, count
}

func joinedPlan(ops []Op) *plan {
	joined := new(plan)
	var isSpread sgprSet
	for i := range ops {
		if ops[i].plan == nil {
			continue
		}
		for _, s := range ops[i].plan.steps {
			switch {
			case s.kernel == lanes.Spread && isSpread[s.dst.index]:
				continue
			case s.kernel == lanes.Spread:
				isSpread[s.dst.index] = true
			case s.dst.file == sgprFile:
				isSpread[s.dst.index], isSpread[s.dst.index+1] = false, false
			}
			joined.share(s)
		}
	}
	return joined
}
