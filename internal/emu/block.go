package emu

import (
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/matrix"
)

// A block is consecutive instructions as one plan, which saves a trip between
// Go and the kernels for each. None of them may change EXEC.
type block struct {
	plan
	// One of these, if set, takes the place of the plan.
	group  *dsGroup
	series *matrix.Series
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

// run reports false if the ops must be executed one by one after all.
func (b *block) run(w *Wave) bool {
	switch {
	case b.group != nil:
		return b.group.run(w)
	case b.series != nil:
		b.series.Run(&w.Temps.matrix, w.VGPR)
	default:
		b.runPlain(w, nil)
	}
	return true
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
		for end-start < longestBlock && p.Ops[end].fitsBlock() && (end == start || !isTarget[end]) {
			end++
		}
		if end-start > 1 {
			p.Ops[start].block = newBlock(p.Ops[start:end])
		}
		start = max(end, start+1)
	}
}

func (op *Op) fitsBlock() bool {
	return op.plan != nil && !slices.ContainsFunc(op.plan.steps, func(s *step) bool {
		return s.dst.file == sgprFile && (s.dst.index == isa.ExecLo || s.dst.index == isa.ExecHi)
	})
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
			b.share(s)
		}
	}
	if !b.isPlain() {
		return nil
	}
	return b
}
