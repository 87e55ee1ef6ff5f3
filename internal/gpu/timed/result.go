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
	usage memsys.Usage
	// busyCycles sums the time for which units held any wave, and engines counts the shader engines that did.
	busyCycles float64
	engines    int
	// timedLifetimes sums the cycles of the waves that were run.
	timedLifetimes float64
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
	var lifetimes, counted, busiest float64
	engines := map[[2]uint8]bool{}
	for _, a := range r.used {
		o := &a.unit.residents.occupancy
		result.Cycles = max(result.Cycles, o.end)
		result.busyCycles += float64(o.busyCycles)
		busiest = max(busiest, float64(o.busyCycles))
		lifetimes += o.waveCycles
		counted += o.countedWaveCycles
		engines[[2]uint8{a.unit.place.Chiplet, a.unit.place.ShaderEngine}] = true
		a.unit.memory.AddTo(&result.usage)
	}
	result.engines, result.timedLifetimes = len(engines), lifetimes
	if r.Excerpt != nil && r.Excerpt.OneDie {
		result.engines *= Dies(r.Chip)
	}
	result.FlushCycles = r.Memory.Flush(result.Cycles) - result.Cycles
	result.Cycles += result.FlushCycles
	r.Memory.Finish(result.Cycles, &result.usage)
	result.Counters.Occupancy = truth.Occupancy{
		Slots: r.Chip.SlotsPerUnit(), Possible: r.Occupancy.Waves, LimitedBy: r.Occupancy.LimitedBy, MeanWaveCount: counted / max(lifetimes, 1),
	}
	if r.Excerpt == nil {
		result.Counters.Occupancy.Balance = result.busyCycles / max(busiest, 1) / float64(r.Chip.Units())
	}
	result.findTraffic(result.Counts...)
	result.findRates(lifetimes)
	return result
}

// Extend makes the result of an excerpt that of the whole launch, which has one
// Part, lasts so many cycles before the flush, and has so many times the instructions.
func (r *Result) Extend(counts []observe.Count, cycles int64, instructions float64) {
	r.Counts, r.Cycles = [][]observe.Count{counts}, cycles+r.FlushCycles
	lifetimes := observe.WaveCycles(counts)
	r.busyCycles = min(r.busyCycles*lifetimes/max(r.timedLifetimes, 1), float64(cycles)*float64(r.model.Units()))
	r.extendUsage(instructions)
	r.findTraffic(counts)
	r.findRates(lifetimes)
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
		"lds": float64(r.Counters.LDSCycles) / cuCycles, "vector_memory": float64(r.usage.AddressCycles) / cuCycles,
	}
}
