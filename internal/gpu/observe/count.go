package observe

import "github.com/wavesim/wavesim/sampler/record"

// A Part is a set of the flags below. Extrapolation scales each part differently.
type Part int

const (
	// Long marks the workgroups that are too long to stand for others.
	Long Part = 1 << iota
	// Late marks all but the first instructions of waves that are shortened.
	Late
	// NumParts is how many sets of the flags there are.
	NumParts = 4
)

// Count is the time that waves spent at one instruction.
type Count struct {
	// Omitted counts the executions that were skipped, and took no time.
	Executed, Omitted float64
	// Cycles is by stall reason. ReasonNone stands for the slots in which they issued.
	Cycles [record.NumReasons]float64
	Uses   [NumUses]float64
	// Blames holds a wait's cycles by the index of the op that it waited for.
	Blames map[int]float64
}

// Add adds a multiple of another count.
func (c *Count) Add(other *Count, times float64) {
	c.Executed += times * other.Executed
	for reason, cycles := range other.Cycles {
		c.Cycles[reason] += times * cycles
	}
	for use, amount := range other.Uses {
		c.Uses[use] += times * amount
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

// WaveCycles returns the cycles of all ops.
func WaveCycles(counts []Count) (total float64) {
	for i := range counts {
		total += counts[i].Total()
	}
	return total
}
