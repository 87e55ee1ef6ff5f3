package timed

import (
	"maps"
	"slices"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/sampler/record"
)

// Reliance divides the waves' time among the chip parameters that most decide it, by key.
// A wait goes to what it waited for. Time at barriers follows from the rest, and is left out.
func (r *Result) Reliance() map[string]float64 {
	shares, ops := map[string]float64{}, r.model.ops
	var total, inMemory float64
	for i, count := range r.Counts[0] {
		if count.Executed == 0 {
			continue
		}
		own := count.Total() - count.Cycles[record.ReasonBarrierWait]
		total += own
		for _, blamed := range slices.Sorted(maps.Keys(count.Blames)) {
			cycles := count.Blames[blamed]
			own -= cycles
			if key := ops[blamed].waitParameter(); key != "" {
				shares[key] += cycles
			} else {
				inMemory += cycles
			}
		}
		if ops[i].action == accessVector && r.Counters.Utilisation["vector_memory"] < saturated {
			inMemory += own // its queue is full for what lies behind it
		} else {
			shares[ops[i].issueParameter()] += own
		}
	}
	for key, share := range r.memoryReliance() {
		shares[key] += share * inMemory
	}
	for key := range shares {
		shares[key] /= max(total, 1)
	}
	return shares
}

// A stage that is busier than this makes waves wait for its rate, and not its latency.
const saturated = 0.7

var rateParameters = [...]string{
	traits.Plain: "valu.cycles", traits.Transcendental: "valu.transcendental", traits.F64: "valu.f64",
	traits.F64Transcendental: "valu.f64_transcendental", traits.PackedF32: "valu.packed_f32",
	traits.Multiply32: "valu.multiply32", traits.Integer64: "valu.integer64",
}

func (o *op) issueParameter() string {
	switch o.Class {
	case arbiter.Vector, arbiter.DualVector:
		return rateParameters[o.Rate]
	case arbiter.Matrix:
		return "matrix.cycles." + o.source.Inst.Op.Name
	case arbiter.LDS:
		return "lds.banks"
	case arbiter.Flat, arbiter.Global, arbiter.Buffer:
		return "address.lookups_per_cycle"
	case arbiter.Branch, arbiter.Jump:
		return "issue.branch_taken"
	}
	return "issue.slot_cycles"
}

// waitParameter returns "" for a vector load or store, which any level of memory may serve.
func (o *op) waitParameter() string {
	switch {
	case o.action == accessLDS:
		return "lds.latency"
	case o.action != accessVector:
		return "scalar_cache.latency"
	case traits.IsAtomic(o.source.Inst):
		return "l2.atomic_cycles"
	}
	return ""
}

// memoryReliance divides the waits for vector memory: all to the rate of a saturated
// stage, or else among the levels' latencies, by the lines that each served.
func (r *Result) memoryReliance() map[string]float64 {
	c := r.model.Chip
	perCycle := func(gigabytesPerSecond int) float64 { return float64(gigabytesPerSecond) * 1000 / float64(c.ClockMHz) }
	levels := []struct {
		name, rate    string
		latency       int
		bytesPerCycle float64
	}{
		{"dram", "bandwidth", c.DRAM.Latency, perCycle(c.DRAM.Bandwidth)},
		{"infinity_cache", "bandwidth", c.InfinityCache.Latency, perCycle(c.InfinityCache.Bandwidth)},
		{"l2", "bytes_per_cycle", c.L2.Latency, float64(c.XCDs * c.L2.Channels * c.L2.BytesPerCycle)},
		{"l1", "bytes_per_cycle", c.L1.Latency, float64(c.ComputeUnits * c.L1.BytesPerCycle)},
	}
	shares, total := map[string]float64{}, 0.0
	for _, level := range levels {
		served := r.Counters.Memory[level.name]
		if float64(served.BytesRead+served.BytesWritten) > saturated*level.bytesPerCycle*float64(r.Cycles) {
			return map[string]float64{level.name + "." + level.rate: 1}
		}
		cycles := float64(served.Hits) * float64(level.latency)
		shares[level.name+".latency"], total = cycles, total+cycles
	}
	if r.Counters.Utilisation["vector_memory"] >= saturated {
		return map[string]float64{"address.lookups_per_cycle": 1}
	}
	for key := range shares {
		shares[key] /= max(total, 1)
	}
	return shares
}
