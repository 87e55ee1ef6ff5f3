package rocprof

import (
	"bufio"
	"fmt"
	"io"

	"github.com/wavesim/wavesim/internal/formats/spool"
	"github.com/wavesim/wavesim/sampler/record"
)

const replaySamples = 1024

// WriteJSON writes rocprofv3's results JSON.
func WriteJSON(w io.Writer, c *record.Capture, samples spool.Replay) error {
	// rocprofv3 numbers instructions in order of first appearance.
	var sampled []int32
	position := make([]int32, 1+len(c.Instructions)) // by 1 + the index in c: 1 + the place in sampled, or 0
	err := samples(replaySamples, func(batch []record.Sample) error {
		for i := range batch {
			if index := batch[i].Instruction; index != record.NoInstruction && position[1+index] == 0 {
				sampled = append(sampled, index)
				position[1+index] = int32(len(sampled))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, flushBytes)
	if err := writeTables(out, c, sampled); err != nil {
		return err
	}
	for _, method := range []record.Method{record.HostTrap, record.Stochastic} {
		fmt.Fprintf(out, `,"pc_sample_%s":[`, method)
		if method == c.Method {
			if err := writeSamples(out, c.Fields, samples, position); err != nil {
				return err
			}
		}
		out.WriteString("]")
	}
	out.WriteString("}}]}")
	return out.Flush()
}

func writeSamples(out io.Writer, fields record.Fields, samples spool.Replay, position []int32) error {
	withCounters, without := standardLayout(fields), standardLayout(fields&^record.FieldMemoryCounters)
	var text []byte
	separator := ""
	return samples(replaySamples, func(batch []record.Sample) error {
		text = text[:0]
		for i := range batch {
			s, l := &batch[i], without
			if s.HasMemoryCounters {
				l = withCounters
			}
			s.Instruction = position[1+s.Instruction] - 1
			text, separator = l.appendSample(append(text, separator...), s), ","
		}
		_, err := out.Write(text)
		return err
	})
}
