package columnar

import (
	"cmp"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/formats/samplefield"
	"github.com/wavesim/wavesim/internal/formats/spool"
	"github.com/wavesim/wavesim/sampler/record"
)

// The keys of the schema's metadata.
const (
	versionKey = "wavesim.version"
	captureKey = "wavesim.capture"
)

const (
	timestampColumn   = "timestamp"
	kernelColumn      = "kernel" // repeats what the dispatch table says, for queries
	instructionColumn = "instruction"
	commentColumn     = "instruction_comment"
)

const groupRows = 1 << 16

// WriteSamples writes a capture, a row for each sample.
func WriteSamples(out io.Writer, format Format, c *record.Capture, samples spool.Replay) error {
	return WriteLabelledSamples(out, format, c, samples, func(_, _ int) []Column { return nil })
}

// WriteLabelledSamples is WriteSamples with further columns, which labels
// returns for the samples from one index up to another.
func WriteLabelledSamples(out io.Writer, format Format, c *record.Capture, samples spool.Replay, labels func(from, to int) []Column) error {
	tables := *c
	tables.Instructions = nil // the columns hold them
	var description strings.Builder
	encoder := json.NewEncoder(&description)
	encoder.SetEscapeHTML(false) // which would change the verbatim parts
	if err := encoder.Encode(tables); err != nil {
		return err
	}
	table := NewTableWriter(out, format, map[string]string{versionKey: strconv.Itoa(versions.Samples), captureKey: description.String()})
	columns, done := newSampleColumns(c), 0
	write := func(batch []record.Sample) error {
		done += len(batch)
		return table.Write(append(columns.of(batch), labels(done-len(batch), done)...)...)
	}
	if err := write(nil); err != nil { // a capture without samples still has columns
		return err
	}
	if err := samples(groupRows, write); err != nil {
		return err
	}
	return table.Close()
}

// sampleColumns turns the samples of a complete capture into columns.
type sampleColumns struct {
	fields                   []*samplefield.Field
	kernels, texts, comments dictionary
	kernelOf                 map[uint64]uint64 // by dispatch ID
	textOf, commentOf        []uint64          // by 1 + the instruction's index
	buffers                  [][]uint64
}

// newSampleColumns prepares for a capture, whose tables must not change any more.
func newSampleColumns(c *record.Capture) *sampleColumns {
	s := &sampleColumns{kernelOf: map[uint64]uint64{}}
	for _, f := range samplefield.All {
		if c.Fields.Has(f.Group) {
			s.fields = append(s.fields, f)
		}
	}
	s.buffers = make([][]uint64, len(s.fields)+3)
	names := map[uint64]string{}
	for _, k := range c.Kernels {
		names[k.ID] = cmp.Or(k.Name, k.Symbol)
	}
	s.kernels.add("")
	for _, d := range c.Dispatches {
		s.kernelOf[d.ID] = s.kernels.add(names[d.KernelID])
	}
	for _, inst := range append([]record.Instruction{{}}, c.Instructions...) {
		s.textOf, s.commentOf = append(s.textOf, s.texts.add(inst.Text)), append(s.commentOf, s.comments.add(inst.Comment))
	}
	return s
}

// of returns the columns of a batch, which last until the next call.
func (s *sampleColumns) of(batch []record.Sample) []Column {
	for i := range s.buffers {
		if cap(s.buffers[i]) < len(batch) {
			s.buffers[i] = make([]uint64, len(batch))
		}
		s.buffers[i] = s.buffers[i][:len(batch)]
	}
	kernels, texts, comments := s.buffers[0], s.buffers[1], s.buffers[2]
	for i := range batch {
		kernels[i] = s.kernelOf[batch[i].DispatchID]
		texts[i], comments[i] = s.textOf[1+batch[i].Instruction], s.commentOf[1+batch[i].Instruction]
	}
	columns := []Column{
		Labels(kernelColumn, s.kernels.entries, kernels),
		Labels(instructionColumn, s.texts.entries, texts),
		Labels(commentColumn, s.comments.entries, comments),
	}
	for i, f := range s.fields {
		values := s.buffers[3+i]
		samplefield.Gather(f, values, batch)
		switch {
		case f.Names != nil:
			columns = append(columns, Labels(f.Name, f.Names, values))
		case f.Max == 1:
			columns = append(columns, Flags(f.Name, values))
		default:
			columns = append(columns, Unsigned(f.Name, f.Bytes(), values))
		}
	}
	return columns
}

type dictionary struct {
	entries []string
	indexOf map[string]uint64
}

func (d *dictionary) add(text string) uint64 {
	text = strings.ToValidUTF8(text, "\ufffd") // other readers refuse anything else
	index, known := d.indexOf[text]
	if !known {
		if d.indexOf == nil {
			d.indexOf = map[string]uint64{}
		}
		index = uint64(len(d.entries))
		d.indexOf[text], d.entries = index, append(d.entries, text)
	}
	return index
}
