package dataset

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// flaws are the chances that hardware's imperfections befall a sample.
type flaws struct{ dropped, invalid, skid float64 }

// maxSkid is how many instructions late a PC can be.
const maxSkid = 2

// The values of the imperfection column.
const (
	flawless = iota
	invalid
	skidded
)

var flawNames = []string{flawless: "none", invalid: "invalid", skidded: "skid"}

// flawed is samples with what befell each, and the offset that it had before.
type flawed struct {
	samples        []record.Sample
	kinds, offsets []uint64
}

// apply changes the samples in place, and may add to the capture's instructions.
func (f flaws) apply(random *rand.Rand, c *record.Capture, exact *truth.Dispatch, samples []record.Sample) flawed {
	out := flawed{samples: samples[:0]}
	indexOf := map[uint64]int32{} // by offset
	for i := 0; i < len(samples) && f.skid > 0; i++ {
		indexOf[samples[i].PC.Offset] = samples[i].Instruction
	}
	befalls := func(chance float64) bool { return chance > 0 && random.Float64() < chance }
	for _, s := range samples {
		kind, offset := uint64(flawless), s.PC.Offset
		switch {
		case befalls(f.dropped):
			continue
		case befalls(f.invalid): // as rocprofv3 writes a sample that it cannot place
			kind, s.Instruction, s.DispatchID, s.CorrelationID = invalid, record.NoInstruction, 0, 0
			s.PC = record.PC{Offset: c.CodeObjects[0].LoadBase + offset}
		case befalls(f.skid):
			at, _ := slices.BinarySearchFunc(exact.Instructions, offset, func(i truth.Instruction, offset uint64) int { return cmp.Compare(i.Offset, offset) })
			later := exact.Instructions[min(at+1+random.IntN(maxSkid), len(exact.Instructions)-1)]
			if later.Offset <= offset {
				break
			}
			if _, known := indexOf[later.Offset]; !known {
				indexOf[later.Offset] = int32(len(c.Instructions))
				c.Instructions = append(c.Instructions, record.Instruction{Text: later.Text, Comment: later.Comment})
			}
			kind, s.Instruction, s.PC.Offset = skidded, indexOf[later.Offset], later.Offset
		}
		out.samples, out.kinds, out.offsets = append(out.samples, s), append(out.kinds, kind), append(out.offsets, offset)
	}
	return out
}
