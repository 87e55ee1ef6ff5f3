// Package profile turns a stream of samples into the one data type that every
// kind of report shares. Its memory grows with the code and the number of
// dispatches, never with the number of samples.
package profile

import (
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Profile says where the waves of one or more captures spent their time.
type Profile struct {
	Tally
	Files     []string
	Methods   []record.Method
	Simulated bool
	// Exact means that every Tally's Time holds the simulator's wave-cycles.
	// Otherwise it holds samples.
	Exact   bool
	Kernels []*Kernel // the most time first
	Notes   []string  // what a reader must know to trust the figures
}

// Tally is what was seen at one place.
type Tally struct {
	Time    Counts // what shares are taken of; see Profile.Exact
	Samples Counts
	Lanes   uint64 // active lanes, summed over the samples
}

// Add adds other to t.
func (t *Tally) Add(other *Tally) {
	t.Time.Add(&other.Time)
	t.Samples.Add(&other.Samples)
	t.Lanes += other.Lanes
}

// MeanLanes returns the mean number of active lanes, or 0 without samples.
func (t *Tally) MeanLanes() float64 { return Ratio(t.Lanes, t.Samples.Total()) }

// HasReasons reports whether any of the time is told apart by state.
func (t *Tally) HasReasons() bool { return t.Time[Unknown] < t.Time.Total() }

// Kernel is the profile of one kernel, over all its dispatches.
type Kernel struct {
	Tally
	Name       string
	Symbol     record.Kernel // zero if the capture does not name the kernel
	Agent      record.Agent  // zero if the capture describes none
	CodeObject string        // URI
	Entry      uint64        // offset of the first instruction
	WaveSize   int           // 0 if unknown

	Dispatches  int
	Nanoseconds uint64          // of all dispatches; 0 if unknown
	Launch      record.Dispatch // the longest
	Simulation  *truth.Summary  // of the longest dispatch; nil unless Profile.Exact

	// MixedShapes is set if the dispatches differ in their grid or workgroup.
	MixedShapes bool

	// These are of all simulated dispatches.
	Usage                    truth.Counters
	Cycles, WaveInstructions uint64
	ColdDispatches           int
	// SpeedUps holds what what-if runs gained, by limit or edit. It is nil without any.
	SpeedUps map[string]float64
	// Trials has the same runs with their descriptions: the edits and then the limits, the largest gain of each first.
	Trials []Trial

	Counted *Counted // nil without counters

	Instructions []*Instruction // in program order
	Lines        []*Line        // the most time first
	Pipes        Pipes
	Occupancy    Occupancy
	History      History
	Units        map[Unit]uint64 // samples
}

// A Trial is one what-if run.
type Trial struct {
	ID, Change string
	IsEdit     bool
}

// Workgroups returns how many workgroups the longest dispatch has, or 0 if unknown.
func (k *Kernel) Workgroups() uint64 {
	along := func(items, size uint32) uint64 {
		if size == 0 {
			return 0
		}
		return (uint64(items) + uint64(size) - 1) / uint64(size)
	}
	grid, group := k.Launch.GridSize, k.Launch.WorkgroupSize
	return along(grid.X, group.X) * along(grid.Y, group.Y) * along(grid.Z, group.Z)
}

// WaveSlots returns how many waves one CU holds, or 0 if unknown.
func (k *Kernel) WaveSlots() int { return int(k.Agent.SIMDsPerCU * k.Agent.WavesPerSIMD) }

// Instruction is the profile of one PC. In a capture without PCs it stands for
// all instructions with the same text and source line.
type Instruction struct {
	Tally
	Offset    uint64 // in the code object
	HasOffset bool
	Text      string // empty in unknown code
	Stack     Stack
	Executed  uint64      // by how many waves; 0 unless Profile.Exact
	Waste     truth.Waste // zero unless Profile.Exact
	WaitsFor  []Blame     // the most to blame first
}

// Blame ties a wait to a memory instruction that it waits for.
type Blame struct {
	On *Instruction
	// Cycles is how long On was the last to finish. It is 0 where the blame
	// comes from reading the code.
	Cycles uint64
}

// Line is the profile of one source line. Its Tally includes the code that
// was inlined there.
type Line struct {
	Tally
	Frame
	Self Counts // the time of the instructions whose Stack.Home is this line
}

// Pipes counts what the arbiter did on the sampled waves' SIMDs.
type Pipes struct {
	Samples uint64
	Issued  [record.NumPipes]uint64 // the pipe took an instruction
	Refused [record.NumPipes]uint64
}

// Occupancy sums the wave counts that samples report for their CU.
type Occupancy struct {
	Samples, Waves uint64
}

// Mean returns how many waves shared a sampled wave's CU, itself included.
func (o Occupancy) Mean() float64 { return Ratio(o.Waves, o.Samples) }

// Unit is one CU, or one WGP on RDNA.
type Unit struct {
	Node                                   uint32 // of its GPU
	Chiplet, ShaderEngine, ShaderArray, CU uint8
}
