package rocprof

import (
	"io"
	"strconv"
	"strings"

	field "github.com/wavesim/wavesim/internal/formats/samplefield"
	"github.com/wavesim/wavesim/sampler/record"
)

// CSVWriter streams samples as rocprofv3's sample CSV.
type CSVWriter struct {
	out     io.Writer
	capture *record.Capture
	columns []sampleColumn
	text    []byte // not yet written
}

// NewCSVWriter starts the sample CSV of a capture.
func NewCSVWriter(out io.Writer, c *record.Capture) *CSVWriter {
	columns := sampleColumns
	if !c.Fields.Has(record.FieldStall) {
		columns = columns[:hostTrapColumns]
	}
	return &CSVWriter{out: out, capture: c, columns: columns, text: headerRow(columnNames(columns))}
}

// flushBytes is how much text a writer gathers before it passes it on.
const flushBytes = 256 << 10

// Write adds a row for each sample.
func (w *CSVWriter) Write(batch []record.Sample) error {
	for i := range batch {
		if w.text = w.appendRow(w.text, &batch[i]); len(w.text) >= flushBytes {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close writes what is left. It does not close the underlying writer.
func (w *CSVWriter) Close() error { return w.flush() }

func (w *CSVWriter) flush() error {
	_, err := w.out.Write(w.text)
	w.text = w.text[:0]
	return err
}

func (w *CSVWriter) appendRow(row []byte, s *record.Sample) []byte {
	instruction := w.capture.InstructionOf(s)
	if s.Instruction == record.NoInstruction {
		instruction.Comment = unknownCodeComment + strconv.FormatUint(s.PC.Offset, 10)
	}
	for _, c := range w.columns {
		switch {
		case c.field == field.Type:
			row = append(append(row, quotedTypes()[s.Type]...), ',')
		case c.field == field.Reason:
			row = append(append(row, quotedReasons()[s.Reason]...), ',')
		case c.field != nil:
			row = appendNumber(row, c.field.Get(s))
		case c.name == instructionColumn:
			row = appendText(row, instruction.Text)
		default:
			row = appendText(row, instruction.Comment)
		}
	}
	return endRow(row)
}

// appendText adds a cell in quotes, as rocprofv3 always does. Unlike rocprofv3
// it doubles quotes inside, without which no CSV reader could find the cell's end.
func appendText(row []byte, text string) []byte {
	row = append(row, '"')
	row = append(row, strings.ReplaceAll(text, `"`, `""`)...)
	return append(row, '"', ',')
}

func appendNumber(row []byte, number uint64) []byte {
	return append(strconv.AppendUint(row, number, 10), ',')
}

// endRow turns the comma after the last cell into a line end.
func endRow(row []byte) []byte {
	row[len(row)-1] = '\n'
	return row
}

func headerRow(names []string) (row []byte) {
	for _, name := range names {
		row = appendText(row, name)
	}
	return endRow(row)
}
