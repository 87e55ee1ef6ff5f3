package timed

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// A Part is a set of the flags below. Extrapolation scales each part differently.
type Part int

const (
	// Steady marks the workgroups of Config.Steady.
	Steady Part = 1 << iota
	// Late marks all but the first instructions of waves that are cut short.
	Late
	numParts = 4
	// earlyShare divides a cut wave's instructions to give those that warm the caches.
	earlyShare = 3
)

// Result is what a run measured.
type Result struct {
	// Cycles includes the FlushCycles that follow the last wave.
	Cycles, FlushCycles int64
	// Counts has an entry for each op, in each Part that the run tallied.
	Counts [][]Count
	// Generations holds the cycle at which each chipful of workgroups began to start.
	Generations []int64
	// SteadyResidence is the sum of the cycles for which the Steady workgroups held their resources.
	SteadyResidence float64
	// Lifetimes is the sum of the cycles for which the waves lived.
	Lifetimes float64
	Counters  truth.Counters
}

// Count is the time that waves spent at one instruction.
type Count struct {
	Executed float64
	// Cycles is by stall reason. ReasonNone stands for the slots in which they issued.
	Cycles [record.NumReasons]float64
	// Blames holds a wait's cycles by the index of the op that it waited for.
	Blames map[int]float64
}

// Add adds a multiple of another count.
func (c *Count) Add(other *Count, times float64) {
	c.Executed += times * other.Executed
	for reason, cycles := range other.Cycles {
		c.Cycles[reason] += times * cycles
	}
	for op, cycles := range other.Blames {
		c.blame(op, times*cycles)
	}
}

func (c *Count) blame(op int, cycles float64) {
	if c.Blames == nil {
		c.Blames = map[int]float64{}
	}
	c.Blames[op] += cycles
}

// Total returns the cycles of all reasons.
func (c *Count) Total() (total float64) {
	for _, cycles := range c.Cycles {
		total += cycles
	}
	return total
}

// Executed returns the executions of all ops, in one or more Parts.
func Executed(parts ...[]Count) (total float64) {
	for _, counts := range parts {
		for i := range counts {
			total += counts[i].Executed
		}
	}
	return total
}

// usage is how busy one unit was.
type usage struct {
	steadyResidence                          int64
	end, liveSince                           int64
	waveCycles, squaredWaveCycles            float64
	ldsCycles, conflictCycles, addressCycles uint64
}

func (r *run) result() *Result {
	result := &Result{Generations: r.dispatcher.generations}
	for part := range r.parts() {
		result.Counts = append(result.Counts, r.counts(part*len(r.model.ops)))
	}
	var code, constants, l1 truth.Traffic
	var squared, addressCycles float64
	c := &result.Counters
	for _, room := range r.used {
		u := room.unit
		result.Cycles = max(result.Cycles, u.usage.end)
		result.Lifetimes += u.usage.waveCycles
		result.SteadyResidence += float64(u.usage.steadyResidence)
		squared += u.usage.squaredWaveCycles
		addressCycles += float64(u.usage.addressCycles)
		c.LDSCycles += u.usage.ldsCycles
		c.BankConflictCycles += u.usage.conflictCycles
		code.Add(u.code.traffic)
		constants.Add(u.constants.traffic)
		for i := range u.pipes {
			l1.Add(u.pipes[i].traffic)
		}
	}
	result.FlushCycles = r.Memory.Flush(result.Cycles) - result.Cycles
	result.Cycles += result.FlushCycles
	l2, infinityCache, dram := r.Memory.Finish(result.Cycles)
	c.Memory = map[string]truth.Traffic{"instruction_cache": code, "scalar_cache": constants, "l1": l1, "l2": l2, "dram": dram}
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
	c.Utilisation["vector_memory"] = addressCycles / (unitCycles * float64(r.Chip.Unit.CUs))
	return result
}

// counts adds up the workers' tallies from a row on.
func (r *run) counts(firstRow int) []Count {
	counts := make([]Count, len(r.Ops))
	for i := range counts {
		o, c := &r.model.ops[i], &counts[i]
		for w := range r.workers {
			t := &r.workers[w].tally
			row := &t.rows[firstRow+i]
			c.Executed += float64(row.executed)
			for cause, cycles := range row.delayed {
				c.Cycles[o.profile.Reasons[cause]] += float64(cycles)
			}
			for _, b := range t.blames[firstRow+i] {
				c.blame(int(b.op), float64(b.cycles))
			}
		}
		if o.issues() {
			c.Cycles[record.ReasonNone] = c.Executed * float64(r.model.slot)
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
