package dataset

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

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

// spoil changes the samples in place, and may add to the capture's instructions.
func spoil(f *gpu.Flaws, random *rand.Rand, c *record.Capture, exact *truth.Dispatch, samples []record.Sample) flawed {
	out := flawed{samples: samples[:0]}
	indexOf := map[uint64]int32{} // by offset
	for i := 0; i < len(samples) && f[gpu.Skid] > 0; i++ {
		indexOf[samples[i].PC.Offset] = samples[i].Instruction
	}
	for _, s := range samples {
		kind, offset := uint64(flawless), s.PC.Offset
		switch flaw := f.Draw(random); flaw {
		case gpu.Dropped:
			continue
		case gpu.Invalid:
			kind = invalid
			flaw.Mark(&s, c.CodeObjects[0].LoadBase)
		case gpu.Skid:
			at, _ := slices.BinarySearchFunc(exact.Instructions, offset, func(i truth.Instruction, offset uint64) int { return cmp.Compare(i.Offset, offset) })
			later := exact.Instructions[min(at+1+random.IntN(gpu.MaxSkid), len(exact.Instructions)-1)]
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
