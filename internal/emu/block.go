package emu

import (
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// A block is consecutive instructions that are executed at once, which saves a
// call for each, and often a trip between Go and the kernels.
type block struct {
	// plan, if set, takes the place of run.
	plan *plan
	run  handler
	// op is what run is given, and next is the op after the block.
	op, next *Op
	length   int
	// The block may be used while these fields of MODE are as in DefaultMode.
	sensitive Mode
}

func (b *block) fits(budget int, mode Mode) bool {
	return b.length <= budget && (mode^DefaultMode)&b.sensitive == 0
}

// declined is what a block's handler returns, having done nothing, if its ops must be executed one by one after all.
const declined = Faulted + 1

// longestBlock keeps blocks short enough to fit in most budgets.
const longestBlock = 128

func blockOf(ops []Op, run handler) block {
	return block{run: run, op: &ops[0], next: ops[len(ops)-1].next, length: len(ops)}
}

// formBlocks gives every op the longest block that is worth starting there.
func (p *Program) formBlocks() {
	for i := range p.Ops {
		p.Ops[i].block = blockOf(p.Ops[i:i+1], p.Ops[i].run)
	}
	p.joinPlans()
	p.formSeries()
	p.formDSGroups()
	p.passOverIdleOps()
}

// joinPlans starts a block wherever a wave may arrive at plans, and makes them one. Only the last may write EXEC.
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
		end := start
		for end-start < longestBlock && p.Ops[end].plan != nil && (end == start || !isTarget[end] && !p.Ops[end-1].plan.writesExec()) {
			end++
		}
		if joined := joinedPlan(p.Ops[start:end]); joined.isPlain() {
			p.Ops[start].block = block{plan: joined, next: p.Ops[end-1].next, length: end - start, sensitive: joined.sensitive}
		}
		start = max(end, start+1)
	}
}

func (p *plan) writesExec() bool {
	return slices.ContainsFunc(p.steps, func(s *step) bool {
		return s.dst.file == sgprFile && (s.dst.index == isa.ExecLo || s.dst.index == isa.ExecHi)
	})
}

func joinedPlan(ops []Op) *plan {
	joined := new(plan)
	var isSpread [len(Wave{}.SGPR) + 1]bool
	for i := range ops {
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

// isIdle reports whether the op does nothing here, as is true of a wait.
func (op *Op) isIdle() bool { return op.plan != nil && len(op.plan.steps) == 0 }

// passOverIdleOps lets each idle op share the work of the op after it, unless it starts a block already.
func (p *Program) passOverIdleOps() {
	for i := len(p.Ops) - 2; i >= 0; i-- {
		switch op := &p.Ops[i]; {
		case !op.isIdle() || op.block.length > 1:
		case op.next.scalar.kind != notInLine:
			op.scalar.kind = idle
		default:
			op.block = op.next.block
			op.block.length++
		}
	}
}
