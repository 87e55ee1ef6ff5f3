package timed

import (
	"slices"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// findDependencies lists for each op the results that it may have to wait for.
func (p *paths) findDependencies() {
	f := &p.Forward
	var longestOp int32
	for i := range p.ops {
		if o := &p.ops[i]; o.valuCycles > 0 {
			longestOp = max(longestOp, o.cycles)
		} else {
			longestOp = max(longestOp, int32(o.sendCycles))
		}
	}
	reach := longestOp + int32(max(f.VALUToVALU, f.TransToVALU, f.VALUToSALU, f.VALUToMemory, f.SALUToSALU, f.SALUToBranch, f.SALUToMemory, f.SALUFloat, f.MemoryToVALU))
	for i := len(p.ops) - 2; i >= 0; i-- {
		switch o := &p.ops[i]; {
		case o.Issues, p.waitsForALU(o):
			o.dependencies = p.dependenciesOf(o, reach)
		case o.action == pause && o.cycles == 0:
			// s_delay_alu holds the wave for the instruction after it.
			o.dependencies = p.ops[i+1].dependencies
		}
	}
}

func (p *paths) dependenciesOf(consumer *op, reach int32) (found []dependency) {
	ways := []path{{from: consumer.Index}}
	for back := uint8(1); back <= lookBack && len(ways) > 0; back++ {
		ways = p.lengthen(ways, reach)
		for i := range ways {
			way, producer := &ways[i], &p.ops[ways[i].from]
			cycles := p.forwarding(producer, consumer)
			// What the instructions between take anyway needs no check.
			if stall := cycles - way.cycles; stall > way.stall && p.awaits(consumer, producer) {
				found, way.stall = append(found, dependency{cycles, stepOf(producer), back}), stall
			}
		}
	}
	return slices.Clip(found)
}

// waitsForALU reports whether an op is an s_wait_alu that the chip times.
func (m *model) waitsForALU(o *op) bool {
	return o.action == waitForCounters && m.Forward.WaitALU == 1 && o.source.Inst.WaitsForALU()
}

// awaits reports whether a consumer must leave a producer its forwarding time.
func (m *model) awaits(consumer, producer *op) bool {
	reads := consumer.Reads
	switch {
	case consumer.action == waitForCounters:
		reads = traits.AwaitedResults(consumer.source.Inst, producer.action == useScalar)
	case producer.action == accessLDS, m.drains && producer.action == accessVector:
		return true
	case m.drains && consumer.accesses() && (consumer.action == accessScalar) == (producer.action == useScalar):
		return true // a scalar load waits for the SALU, and the others for the VALU
	}
	_, depends := traits.Common(producer.Writes, reads)
	return depends
}

// forwarding returns the cycles from a producer's issue to that of an
// instruction that reads its result. It is 0 where software does the waiting.
func (m *model) forwarding(producer, consumer *op) int32 {
	f := &m.Forward
	toALU := consumer.Issues && consumer.pipe == m.generation.Profile(arbiter.Vector).Pipe || consumer.action == useMatrix
	toMemory := consumer.action == accessVector || consumer.action == accessLDS
	switch producer.action {
	case useScalar, readClock:
		switch consumer.action {
		case branch, waitForCounters:
			return int32(f.SALUToBranch)
		case accessVector:
			return int32(f.SALUToMemory)
		case accessScalar:
			if m.drains {
				return int32(f.SALUToMemory)
			}
		}
		if in := producer.source.Inst; in != nil && traits.IsScalarFloat(in) {
			return int32(max(f.SALUToSALU, f.SALUFloat))
		}
		return int32(f.SALUToSALU)
	case accessLDS, accessVector:
		if toALU && m.drains {
			return max(int32(producer.sendCycles), int32(f.MemoryToVALU))
		}
		// The wave's other vector instructions wait while LDS reads its registers. The bus holds up the next of LDS.
		if toALU || consumer.action == accessVector {
			return int32(producer.sendCycles)
		}
		return 0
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
