package timed

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Result is what a run measured.
type Result struct {
	// Cycles includes the FlushCycles that follow the last wave.
	Cycles, FlushCycles int64
	// Counts has an entry for each op, in each Part that the run tallied.
	Counts [][]observe.Count
	// Generations holds the cycle at which each chipful of workgroups began to start.
	Generations []int64
	// SteadyResidence is the sum of the cycles for which the Steady workgroups held their resources.
	SteadyResidence float64
	// Lifetimes is the sum of the cycles for which the waves lived.
	Lifetimes float64
	Counters  truth.Counters
}

func (r *run) result() *Result {
	result := &Result{Generations: r.dispatcher.generations}
	for part := range r.parts() {
		result.Counts = append(result.Counts, r.counts(part*len(r.model.ops)))
	}
	var near memsys.Usage
	var squared float64
	for _, a := range r.used {
		o := &a.unit.residents.occupancy
		result.Cycles = max(result.Cycles, o.end)
		result.Lifetimes += o.waveCycles
		result.SteadyResidence += float64(o.steadyResidence)
		squared += o.squaredWaveCycles
		a.unit.memory.AddTo(&near)
	}
	c := &result.Counters
	c.LDSCycles, c.BankConflictCycles = near.LDSCycles, near.ConflictCycles
	result.FlushCycles = r.Memory.Flush(result.Cycles) - result.Cycles
	result.Cycles += result.FlushCycles
	l2, infinityCache, dram := r.Memory.Finish(result.Cycles)
	c.Memory = map[string]truth.Traffic{"instruction_cache": near.Code, "scalar_cache": near.Constants, "l1": near.L1, "l2": l2, "dram": dram}
	if r.Chip.InfinityCache.Bytes > 0 {
		c.Memory["infinity_cache"] = infinityCache
	}
	unitCycles := float64(max(result.Cycles, 1)) * float64(r.Chip.Units())
	c.Occupancy = truth.Occupancy{
		Slots: r.Chip.SlotsPerUnit(), Possible: r.Occupancy.Waves, LimitedBy: r.Occupancy.LimitedBy,
		Achieved: result.Lifetimes / unitCycles, MeanWaveCount: squared / max(result.Lifetimes, 1),
	}
	c.Utilisation = r.pipeUtilisation(result, unitCycles*float64(r.Chip.Unit.SIMDs))
	c.Utilisation["lds"] = float64(c.LDSCycles) / (unitCycles * float64(r.Chip.Unit.CUs))
	c.Utilisation["vector_memory"] = float64(near.AddressCycles) / (unitCycles * float64(r.Chip.Unit.CUs))
	return result
}

// counts adds up the workers' tallies from a row on.
func (r *run) counts(firstRow int) []observe.Count {
	counts := make([]observe.Count, len(r.Ops))
	for i := range counts {
		for w := range r.workers {
			r.workers[w].tally.AddTo(&counts[i], &r.model.ops[i].Op, firstRow, r.model.slot)
		}
	}
	return counts
}

func (r *run) pipeUtilisation(result *Result, simdCycles float64) map[string]float64 {
	var valu, matrix, scalar float64
	for i := range r.Ops {
		o, executed := &r.model.ops[i], 0.0
		for _, part := range result.Counts {
			executed += part[i].Executed
		}
		switch o.Class {
		case arbiter.Vector, arbiter.DualVector:
			valu += executed * float64(o.valuCycles)
		case arbiter.Matrix:
			matrix += executed * float64(o.cycles)
		case arbiter.Scalar:
			scalar += executed * float64(r.model.slot)
		}
	}
	// Two instructions that issue as a pair share their cycles.
	return map[string]float64{"valu": min(valu/simdCycles, 1), "matrix": min(matrix/simdCycles, 1), "scalar": scalar / simdCycles}
}
