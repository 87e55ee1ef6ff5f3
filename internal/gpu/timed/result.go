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
	Counts   [][]observe.Count
	Counters truth.Counters
	// Chunks holds the pace of shortened waves, from their first chunk on.
	Chunks [MaxChunks]Chunk

	model *model
	// addressCycles is the time for which the address units were busy.
	addressCycles float64
}

func (r *run) result() *Result {
	result, tally := &Result{model: r.model}, &r.workers[0].tally
	for i := range r.workers {
		if i > 0 {
			tally.Merge(&r.workers[i].tally)
		}
		for n, c := range r.workers[i].chunks {
			result.Chunks[n].Cycles += c.Cycles
			result.Chunks[n].Instructions += c.Instructions
		}
	}
	op := func(i int) *observe.Op { return &r.model.ops[i].Op }
	for part := range r.parts() {
		result.Counts = append(result.Counts, tally.Counts(part*len(r.model.ops), len(r.Ops), op, r.model.slot, r.weightUnit))
	}
	var near memsys.Usage
	var lifetimes, counted float64
	for _, a := range r.used {
		o := &a.unit.residents.occupancy
		result.Cycles = max(result.Cycles, o.end)
		lifetimes += o.waveCycles
		counted += o.countedWaveCycles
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
	c.Occupancy = truth.Occupancy{
		Slots: r.Chip.SlotsPerUnit(), Possible: r.Occupancy.Waves, LimitedBy: r.Occupancy.LimitedBy, MeanWaveCount: counted / max(lifetimes, 1),
	}
	result.addressCycles = float64(near.AddressCycles)
	result.findRates(lifetimes)
	return result
}

// Extend makes the result of an excerpt that of the whole launch, which has one
// Part, lasts so many cycles before the flush, and has so many times the traffic.
func (r *Result) Extend(counts []observe.Count, cycles int64, traffic float64) {
	r.Counts, r.Cycles, r.addressCycles = [][]observe.Count{counts}, cycles+r.FlushCycles, r.addressCycles*traffic
	scale := func(values ...*uint64) {
		for _, n := range values {
			*n = uint64(float64(*n) * traffic)
		}
	}
	scale(&r.Counters.LDSCycles, &r.Counters.BankConflictCycles)
	for level, t := range r.Counters.Memory {
		scale(&t.Accesses, &t.Hits, &t.BytesRead, &t.BytesWritten)
		r.Counters.Memory[level] = t
	}
	r.findRates(observe.WaveCycles(counts))
}

// findRates works out how full and how busy the chip was, given the cycles for which all waves lived.
func (r *Result) findRates(lifetimes float64) {
	m := r.model
	var valu, matrix, scalar float64
	for i, count := range r.Counts[0] {
		switch o := &m.ops[i]; o.Class {
		case arbiter.Vector, arbiter.DualVector:
			valu += count.Executed * float64(o.valuCycles)
		case arbiter.Matrix:
			matrix += count.Executed * float64(o.cycles)
		case arbiter.Scalar:
			scalar += count.Executed * float64(m.slot)
		}
	}
	unitCycles := float64(max(r.Cycles, 1)) * float64(m.Units())
	simdCycles, cuCycles := unitCycles*float64(m.Unit.SIMDs), unitCycles*float64(m.Unit.CUs)
	r.Counters.Occupancy.Achieved = min(lifetimes/unitCycles, float64(r.Counters.Occupancy.Possible))
	// Two instructions that issue as a pair share their cycles.
	r.Counters.Utilisation = map[string]float64{
		"valu": min(valu/simdCycles, 1), "matrix": min(matrix/simdCycles, 1), "scalar": scalar / simdCycles,
		"lds": float64(r.Counters.LDSCycles) / cuCycles, "vector_memory": r.addressCycles / cuCycles,
	}
}
