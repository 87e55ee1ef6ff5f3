package timed

import (
	"slices"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// lookBack is how many issued instructions a wave remembers the times of.
const lookBack = 16

// A dependency holds an instruction until some cycles after an earlier one issued.
//
// Dependencies are found once, along the path that falls through. A wave that
// arrives by a taken branch has spent longer on that than any result needs.
type dependency struct {
	// back counts issued instructions: 1 is the one before.
	back, cycles int32
}

func (m *model) findDependencies() {
	for i := len(m.ops) - 2; i >= 0; i-- {
		switch o := &m.ops[i]; {
		case o.Issues:
			o.dependencies = m.dependenciesOf(i)
		case o.action == pause && o.cycles == 0:
			// s_delay_alu holds the wave for the instruction after it.
			o.dependencies = m.ops[i+1].dependencies
		}
	}
}

func (m *model) dependenciesOf(index int) (found []dependency) {
	consumer := &m.ops[index]
	var back, longest int32
	for i := index - 1; i >= 0 && back < lookBack; i-- {
		producer := &m.ops[i]
		if producer.action == end || producer.action == branch && !producer.isConditional() {
			break
		}
		if !producer.Issues {
			continue
		}
		back++
		cycles := m.forwarding(producer, consumer)
		// What the instructions between take anyway needs no check.
		if spare := cycles - back*int32(m.slot); spare > longest {
			if _, depends := traits.Common(producer.Writes, consumer.Reads); depends {
				found, longest = append(found, dependency{back, cycles}), spare
			}
		}
	}
	return slices.Clip(found)
}

func (o *op) isConditional() bool {
	return o.Class == arbiter.Branch && o.source.Inst.Op.Name != "s_branch"
}

// forwarding returns the cycles from a producer's issue to that of an
// instruction that reads its result. It is 0 where software does the waiting.
func (m *model) forwarding(producer, consumer *op) int32 {
	f := &m.Forward
	toALU := consumer.pipe == m.generation.Profile(arbiter.Vector).Pipe || consumer.action == useMatrix
	toMemory := consumer.action == accessVector || consumer.action == accessLDS
	switch producer.action {
	case useScalar, readClock:
		switch consumer.action {
		case branch:
			return int32(f.SALUToBranch)
		case accessVector:
			return int32(f.SALUToMemory)
		}
		return int32(f.SALUToSALU)
	case useMatrix:
		if producer.source.Inst.Arch.Target.Has(isa.SoftwareHazards) {
			return 0
		}
	case useVALU, useTranscendental:
	default:
		return 0
	}
	cycles := f.VALUToSALU
	switch {
	case toMemory:
		cycles = f.VALUToMemory
	case toALU && producer.Rate == traits.Transcendental:
		cycles = f.TransToVALU
	case toALU && producer.action == useMatrix:
		cycles = int(m.slot)
	case toALU:
		cycles = f.VALUToVALU
	}
	total := producer.cycles - int32(m.slot) + int32(cycles)
	if toALU && total <= producer.valuCycles {
		return 0 // the busy pipe is the longer wait
	}
	return total
}
