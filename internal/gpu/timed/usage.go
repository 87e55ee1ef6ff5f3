package timed

import (
	"math"

	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/sampler/truth"
)

var kinds = map[traits.Access]memory.Kind{traits.Read: memory.Load, traits.Write: memory.Store, traits.Atomic: memory.Atomic}

// extendUsage scales what memory served by the lines that the whole launch asks for,
// kind by kind: a shortened loop stands for many more loads, but for no more stores after it.
func (r *Result) extendUsage(instructions float64) {
	var vector, scalar [memsys.NumKinds]float64
	for i := range r.Counts[0] {
		lines, o := r.Counts[0][i].Uses[observe.Lines], &r.model.ops[i]
		if o.action == accessScalar {
			scalar[memory.Load] += lines
		} else if lines > 0 {
			vector[kinds[traits.AccessOf(o.source.Inst)]] += lines
		}
	}
	u := &r.usage
	ratio := func(whole float64, timed uint64) float64 {
		if timed == 0 {
			return instructions
		}
		return whole / float64(timed)
	}
	vectorTimes := ratio(vector[memory.Load]+vector[memory.Store]+vector[memory.Atomic], u.L1.Total().Lines)
	scalarTimes := ratio(scalar[memory.Load], u.Constants.Total().Lines)
	for kind := range vector {
		vector[kind] = ratio(vector[kind], u.L1[kind].Lines)
	}
	// Reads beyond the units are the vector and the scalar ones that missed.
	shared, vectorReads, scalarReads := vector, u.L1[memory.Load].Misses(), u.Constants[memory.Load].Requests
	shared[memory.Load] = ratio(vector[memory.Load]*float64(vectorReads)+scalarTimes*float64(scalarReads), vectorReads+scalarReads)
	u.Code.Scale([...]float64{instructions, instructions, instructions})
	u.Constants.Scale([...]float64{scalarTimes, instructions, instructions})
	u.L1.Scale(vector)
	u.L2.Scale(shared)
	if u.L1[memory.Store].Lines == 0 {
		shared[memory.Store] = shared[memory.Atomic] // what is written back is then the atomics'
	}
	for _, level := range []*memsys.Level{&u.Fabric, &u.InfinityCache, &u.DRAM} {
		level.Scale(shared)
	}
	for _, cycles := range []*uint64{&u.AddressCycles, &u.QueuedCycles, &u.StalledCycles} {
		*cycles = uint64(float64(*cycles) * vectorTimes)
	}
}

func (r *Result) findTraffic(parts ...[]observe.Count) {
	c, u := &r.Counters, &r.usage
	var cycles, conflicts float64
	for _, counts := range parts {
		for i := range counts {
			cycles += counts[i].Uses[observe.BankCycles]
			conflicts += counts[i].Uses[observe.ConflictCycles]
		}
	}
	c.LDSCycles, c.BankConflictCycles = uint64(math.Round(cycles)), uint64(math.Round(conflicts))
	c.Memory = map[string]truth.Traffic{
		"instruction_cache": u.Code.Traffic(), "scalar_cache": u.Constants.Traffic(), "l1": u.L1.Traffic(), "l2": u.L2.Traffic(), "dram": u.DRAM.Traffic(),
	}
	if r.model.InfinityCache.Bytes > 0 {
		c.Memory["infinity_cache"] = u.InfinityCache.Traffic()
	}
}
