package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/report/flow"
	"github.com/wavesim/wavesim/internal/report/profile"
)

// A Cause is a state narrowed down by the instruction at which it occurs, or which that waits for.
// Its text completes "wave time goes to".
type Cause string

const (
	globalMemory Cause = "global memory"
	scratch      Cause = "scratch memory"
	atomics      Cause = "global atomics"
	polling      Cause = "polling"
	lds          Cause = "LDS"
	scalarLoads  Cause = "scalar loads"
	ldsOrScalar  Cause = "LDS or scalar loads"
	vectorALU    Cause = "vector arithmetic"
	matrixCores  Cause = "the matrix cores"
	control      Cause = "scalar instructions and branches"
	barriers     Cause = "barriers"
	dependencies Cause = "waiting for earlier results"
	fetching     Cause = "fetching instructions"
	fillers      Cause = "s_nop and like fillers"
	sleeping     Cause = "sleeping"
	ending       Cause = "ending the wave"
	otherWaits   Cause = "waits of other kinds"
	undecoded    Cause = "code that was not decoded"
)

// stateCauses serve where the instruction adds nothing to the state.
var stateCauses = map[profile.State]Cause{
	profile.BarrierWait: barriers, profile.Dependency: dependencies, profile.NoInstruction: fetching,
	profile.Internal: fillers, profile.Sleep: sleeping, profile.OtherWait: otherWaits,
}

var classCauses = map[profile.Class]Cause{
	profile.VectorALU: vectorALU, profile.Matrix: matrixCores, profile.VectorMemory: globalMemory, profile.Atomic: atomics,
	profile.Scratch: scratch, profile.LDS: lds, profile.Scalar: control, profile.ScalarMemory: scalarLoads,
	profile.Barrier: barriers, profile.End: ending, profile.Unclassified: undecoded,
}

// counterCauses is searched in order: of several counters, the slowest wins.
var counterCauses = []struct {
	counter string
	cause   Cause
}{
	{"vmcnt", globalMemory}, {"vscnt", globalMemory}, {"loadcnt", globalMemory}, {"storecnt", globalMemory},
	{"lgkmcnt", ldsOrScalar}, {"dscnt", lds}, {"kmcnt", scalarLoads},
}

// A Portion is the wave time that one cause takes in a kernel.
type Portion struct {
	Cause Cause
	Time  uint64
	// charges is by instruction. A wait is charged to what it waits for, where that is known.
	charges map[*profile.Instruction]uint64
}

// Causes divides all of a kernel's time, the largest portion first.
func Causes(k *profile.Kernel) []*Portion { return divide(k, flow.Of(k)) }

func divide(k *profile.Kernel, code *flow.Graph) (portions []*Portion) {
	charge := func(cause Cause, inst *profile.Instruction, time uint64) {
		i := slices.IndexFunc(portions, func(p *Portion) bool { return p.Cause == cause })
		if i < 0 {
			i, portions = len(portions), append(portions, &Portion{Cause: cause, charges: map[*profile.Instruction]uint64{}})
		}
		portions[i].Time += time
		portions[i].charges[inst] += time
	}
	chargeTo := func(inst *profile.Instruction, time uint64) {
		if poll := code.Poll(inst); poll != nil {
			charge(polling, poll, time)
		} else {
			charge(causeOf(k, inst), inst, time)
		}
	}
	for _, inst := range k.Instructions {
		if inst.Time.Total() == 0 {
			continue
		}
		if code.Poll(inst) != nil {
			chargeTo(inst, inst.Time.Total())
			continue
		}
		for _, state := range inst.Time.Ranked() {
			time := inst.Time[state]
			if cause, ok := stateCauses[state]; ok {
				if inst.Mnemonic() == "s_sleep" && cause == fillers { // gfx9 has no state for it
					cause = sleeping
				} else if inst.Mnemonic() == "s_clause" && cause == otherWaits { // as which RDNA reports its fetch
					cause = fetching
				}
				charge(cause, inst, time)
				continue
			}
			for _, blame := range inst.WaitsFor {
				if part := min(blame.Cycles, time); state == profile.Waitcnt && part > 0 {
					chargeTo(blame.On, part)
					time -= part
				}
			}
			if culprit := inst; time > 0 {
				if len(inst.WaitsFor) > 0 {
					culprit = inst.WaitsFor[0].On
				}
				chargeTo(culprit, time)
			}
		}
	}
	slices.SortStableFunc(portions, func(a, b *Portion) int { return cmp.Compare(b.Time, a.Time) })
	return portions
}

// scratchByBuffer matches the targets that reach scratch through the buffer resource that a kernel is started with.
var scratchByBuffer = regexp.MustCompile(`^gfx(90|10)`)

func causeOf(k *profile.Kernel, inst *profile.Instruction) Cause {
	if 2*inst.Waste.ScratchLines > inst.Waste.Lines {
		return scratch
	}
	if k.Launch.ScratchBytes > 0 && strings.HasPrefix(inst.Text, "buffer_") && strings.Contains(inst.Text, ", s[0:3], ") && scratchByBuffer.MatchString(k.Agent.Target) {
		return scratch
	}
	if cause, ok := classCauses[inst.Class()]; ok {
		return cause
	}
	for _, row := range counterCauses {
		if strings.Contains(inst.Text, row.counter) {
			if row.cause == ldsOrScalar && k.Workgroups() > 0 && k.Launch.LDSBytes == 0 {
				return scalarLoads
			}
			return row.cause
		}
	}
	return otherWaits
}
