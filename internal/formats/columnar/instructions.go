package columnar

import (
	"github.com/wavesim/wavesim/sampler/record"
)

// instructionIndex numbers instructions as rocprofv3 does: an entry for each
// PC, in order of first appearance.
type instructionIndex struct {
	all    map[instructionKey]int32
	recent [1 << 12]struct {
		instructionKey
		index int32
	}
}

type instructionKey struct {
	pc record.PC
	record.Instruction
}

func (x *instructionIndex) find(c *record.Capture, pc record.PC, text, comment []byte) int32 {
	if len(text) == 0 {
		return record.NoInstruction
	}
	slot := &x.recent[(pc.Offset/4+uint64(len(text))*31+uint64(len(comment))*997)%uint64(len(x.recent))]
	if slot.pc == pc && slot.Text == string(text) && slot.Comment == string(comment) {
		return slot.index
	}
	index, known := x.all[instructionKey{pc, record.Instruction{Text: string(text), Comment: string(comment)}}]
	if !known {
		if x.all == nil {
			x.all = map[instructionKey]int32{}
		}
		index = int32(len(c.Instructions))
		c.Instructions = append(c.Instructions, record.Instruction{Text: string(text), Comment: string(comment)})
		x.all[instructionKey{pc, c.Instructions[index]}] = index
	}
	slot.instructionKey, slot.index = instructionKey{pc, c.Instructions[index]}, index
	return index
}
