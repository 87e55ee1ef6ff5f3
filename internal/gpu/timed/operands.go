package timed

import (
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// The VGPRs lie in banks, each of which gives one register a cycle. An instruction
// reads a little ahead of its turn, and need not read what the one before it had
// as the same source, or wrote. Where a bank falls behind all the same, the VALU waits.

const maxVGPRBanks = 16

// An operand is a VGPR as one of an instruction's three sources, or as its result.
type operand struct {
	vgpr  uint16
	place uint8
}

const asAddend, asResult = 2, 3

// addBankStalls lengthens the ops that wait for a bank. It takes it that a wave
// keeps the VALU through a run of vector instructions, as the oldest does.
func (m *model) addBankStalls() {
	// behind holds by how many cycles each bank's reads trail the instructions.
	var behind [maxVGPRBanks]int32
	var before, operands []operand
	for i := range m.ops {
		o := &m.ops[i]
		if !o.Issues {
			continue
		}
		if o.action != useVALU || o.Rate != traits.Plain {
			behind, before = [maxVGPRBanks]int32{}, before[:0]
			continue
		}
		operands = appendOperands(operands[:0], o.source.Inst)
		for n, p := range operands {
			isRead := func(q operand) bool { return q.vgpr == p.vgpr && q.place != asResult }
			atHand := slices.Contains(before, p) || slices.Contains(before, operand{p.vgpr, asResult}) || slices.ContainsFunc(operands[:n], isRead)
			if p.place != asResult && !atHand {
				behind[int(p.vgpr)%m.VALU.Banks]++
			}
		}
		o.cycles = max(o.cycles, slices.Max(behind[:])-int32(m.VALU.ReadAhead))
		o.valuCycles = o.cycles
		for bank := range behind {
			behind[bank] = max(behind[bank]-o.cycles, 0)
		}
		before, operands = operands, before
	}
}

func appendOperands(operands []operand, in *isa.Inst) []operand {
	for half := in; half != nil; half = half.Y {
		places := [...]isa.Operand{half.Src[0], half.Src[1], half.Src[2], asResult: half.Dst}
		if traits.Accumulates(half) {
			places[asAddend] = half.Dst
		}
		for place, o := range places {
			if o.Kind == isa.VGPR {
				operands = append(operands, operand{o.Reg, uint8(place)})
			}
		}
	}
	return operands
}
