package emu

// A block is consecutive instructions that are executed at once, which saves a
// call for each, and often a trip between Go and the kernels.
type block struct {
	// plan, if set, takes the place of run.
	plan *plan
	run  handler
	// op is what run is given, and next is the op after the block.
	op, next *Op
	length   int
	// deferred counts the block's scalar ops that come after its plan. next then leads through copies of them.
	deferred int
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
