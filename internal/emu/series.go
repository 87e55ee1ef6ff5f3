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
			p.Ops[start].block = blockOf(p.Ops[start:start+length], func(w *Wave, _ *Op) Status {
				series.Run(&w.Temps.matrix, w.VGPR)
				return Running
			})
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
		if op.isIdle() {
			continue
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
