package explain

import (
	"strings"

	"github.com/wavesim/wavesim/internal/report/profile"
)

// cause is a state narrowed down by the instruction at which it occurs.
type cause struct {
	id    string
	doing string // completes "wave time goes to"
	help  string
}

var (
	memoryWait = cause{"memory-wait", "waiting for global memory",
		"Start several loads before using the first, load 16 bytes per lane, keep neighbouring lanes on " +
			"neighbouring addresses, and reuse data from registers or LDS."}
	scratchWait = cause{"scratch", "scratch memory, which holds spills and private arrays",
		"Keep fewer values live, index private arrays with constants, and let calls be inlined."}
	atomicWait = cause{"atomics", "atomics on global memory",
		"Combine values within the wave or in LDS first, so that each workgroup makes few global atomics."}
	ldsWait = cause{"lds-wait", "waiting for LDS",
		"Read LDS in wider pieces and ahead of their use, and keep reused values in registers."}
	scalarWait = cause{"scalar-wait", "waiting for scalar loads",
		"Each new wave loads the kernel's arguments, so give a wave more work; in loops, load constants once outside."}
	ldsOrScalarWait = cause{"lds-or-scalar-wait", "waiting for LDS or scalar loads",
		"At a kernel's start these load its arguments: give each wave more work. " +
			"Elsewhere, read LDS in wider pieces and avoid bank conflicts."}
	vectorQueue = cause{"vector-alu", "queueing for the vector ALU",
		"Arithmetic is the limit, so more waves will not help. Use fewer or cheaper operations: " +
			"packed or lower precision, no divisions, or the matrix cores."}
	matrixQueue = cause{"matrix", "queueing for the matrix cores",
		"If they are always busy the kernel is at its peak, and only a narrower type is faster. " +
			"If not, alternate between independent accumulators."}
	memoryQueue = cause{"memory-queue", "queueing for the vector memory pipe",
		"Make fewer, wider accesses, with neighbouring lanes on neighbouring addresses."}
	ldsQueue = cause{"lds-queue", "queueing for LDS",
		"Avoid bank conflicts, make wider accesses, and keep reused values in registers."}
	scalarQueue = cause{"scalar-alu", "queueing for the scalar or branch unit",
		"Unroll loops and move uniform arithmetic and conditions out of them."}
	ending = cause{"ending", "ending the wave",
		"Waves are short, or wait here for their last stores. Give each wave more elements to work on."}
	arithmetic = cause{"vector-alu", "vector arithmetic",
		"Use fewer or cheaper operations: packed or lower precision, no divisions, or the matrix cores."}
)

// stateCauses serve where the instruction adds nothing to the state.
var stateCauses = map[profile.State]cause{
	profile.Issued:        {"issuing", "issuing instructions", meanings[profile.Issued].Help},
	profile.Waitcnt:       {"wait", "waiting for a counter", meanings[profile.Waitcnt].Help},
	profile.BarrierWait:   {"barrier", "waiting at barriers", meanings[profile.BarrierWait].Help},
	profile.Dependency:    {"dependency", "waiting for earlier results", meanings[profile.Dependency].Help},
	profile.NoInstruction: {"fetch", "fetching instructions", meanings[profile.NoInstruction].Help},
	profile.Internal:      {"filler", "s_nop and like fillers", meanings[profile.Internal].Help},
	profile.Sleep:         {"sleep", "sleeping", meanings[profile.Sleep].Help},
	profile.OtherWait:     {"other-wait", "waits of other kinds", meanings[profile.OtherWait].Help},
}

// queueCauses are keyed by the class of an instruction that is ready to issue.
var queueCauses = map[profile.Class]cause{
	profile.VectorALU:    vectorQueue,
	profile.Matrix:       matrixQueue,
	profile.VectorMemory: memoryQueue,
	profile.Atomic:       atomicWait,
	profile.Scratch:      scratchWait,
	profile.LDS:          ldsQueue,
	profile.Scalar:       scalarQueue,
	profile.ScalarMemory: scalarQueue,
	profile.Barrier:      scalarQueue,
	profile.End:          ending,
}

// waitCauses are keyed by the class of the instruction that is waited for.
var waitCauses = map[profile.Class]cause{
	profile.VectorMemory: memoryWait,
	profile.Atomic:       atomicWait,
	profile.Scratch:      scratchWait,
	profile.LDS:          ldsWait,
	profile.ScalarMemory: scalarWait,
}

// counterCauses is searched in order: of several counters, the slowest wins.
var counterCauses = []struct {
	counter string
	cause   cause
}{
	{"vmcnt", memoryWait}, {"vscnt", memoryWait}, {"loadcnt", memoryWait}, {"storecnt", memoryWait},
	{"lgkmcnt", ldsOrScalarWait}, {"dscnt", ldsWait}, {"kmcnt", scalarWait},
}

// causeOf returns the zero cause if there is nothing to say.
func causeOf(state profile.State, inst *profile.Instruction) cause {
	switch class := inst.Class(); {
	case state == profile.Waitcnt, state == profile.Unknown && class == profile.Wait:
		return causeOfWait(inst)
	case state == profile.Unknown && class == profile.Barrier:
		return stateCauses[profile.BarrierWait]
	case state == profile.Unknown && class == profile.VectorALU:
		return arithmetic
	case state == profile.Unknown && class == profile.Scalar:
		return cause{}
	case state == profile.NotChosen, state == profile.Refused, state == profile.Unknown:
		return queueCauses[class]
	}
	return stateCauses[state]
}

func causeOfWait(wait *profile.Instruction) cause {
	if len(wait.WaitsFor) > 0 {
		if c, ok := waitCauses[wait.WaitsFor[0].On.Class()]; ok {
			return c
		}
	}
	for _, row := range counterCauses {
		if strings.Contains(wait.Text, row.counter) {
			return row.cause
		}
	}
	return stateCauses[profile.Waitcnt]
}
