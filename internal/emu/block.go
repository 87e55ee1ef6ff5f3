package emu

import (
	"github.com/wavesim/wavesim/internal/isa"
	"github.com/wavesim/wavesim/internal/lanes"
)

// A block is consecutive instructions as one plan, which saves a trip between
// Go and the kernels for each. Only its last instruction may change EXEC.
type block struct {
	plan
	length int
	next   *Op
}

// longestBlock keeps blocks short enough to fit in most budgets.
const longestBlock = 128

// blockWithin returns the block that starts at w's next op, if it may run now.
func (w *Wave) blockWithin(budget int) *block {
	if b := w.op.block; b != nil && b.length <= budget && b.suits(w.Mode) {
		return b
	}
	return nil
}

// formBlocks starts a block wherever a wave may arrive at two or more ops that can share one.
func (p *Program) formBlocks() {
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
		for end-start < longestBlock && p.Ops[end].plan != nil && (end == start || !isTarget[end]) {
			if end++; p.Ops[end-1].plan.writesExec() {
				break
			}
		}
		if end-start > 1 {
			p.Ops[start].block = newBlock(p.Ops[start:end])
		}
		start = max(end, start+1)
	}
}

func (p *plan) writesExec() bool {
	for i := range p.steps {
		if dst := p.steps[i].dst; dst.file == sgprFile && (dst.index == isa.ExecLo || dst.index == isa.ExecHi) {
			return true
		}
	}
	return false
}

// newBlock returns nil if there is nothing to compute.
func newBlock(ops []Op) *block {
	b := &block{length: len(ops), next: ops[len(ops)-1].next}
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
			b.add(s)
		}
	}
	if !b.isPlain() {
		return nil
	}
	return b
}
