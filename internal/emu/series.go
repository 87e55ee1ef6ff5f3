package emu

import "github.com/wavesim/wavesim/internal/emu/matrix"

// A term is a matrix instruction that adds a product to its own result, in any MODE.
type term struct {
	product *matrix.Product
	a, b, d int
}

// formSeries starts a block at each run of two or more terms that can be computed together.
func (p *Program) formSeries() {
	for start := 0; start < len(p.Ops); {
		series, length := seriesFrom(p.Ops[start:])
		if series != nil {
			p.Ops[start].block = &block{series: series, length: length, next: p.Ops[start+length-1].next}
		}
		start += max(length, 1)
	}
}

func seriesFrom(ops []Op) (series *matrix.Series, length int) {
	if ops[0].term == nil {
		return nil, 0
	}
	if series = matrix.NewSeries(ops[0].term.product); series == nil {
		return nil, 0
	}
	for i := range ops[:min(len(ops), longestBlock)] {
		op := &ops[i]
		if op.plan != nil && len(op.plan.steps) == 0 && op.plan.shuffle == nil {
			continue // such as a wait
		}
		if t := op.term; t == nil || op.Inst.Op != ops[0].Inst.Op || matrix.NewSeries(t.product) == nil || !series.Add(t.a, t.b, t.d) {
			break
		}
		length = i + 1
	}
	if length < 2 {
		return nil, 0
	}
	return series, length
}
