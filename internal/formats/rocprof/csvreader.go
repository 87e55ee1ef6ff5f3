package rocprof

import (
	"fmt"
	"io"
	"slices"
	"strings"

	field "github.com/wavesim/wavesim/internal/formats/samplefield"
	"github.com/wavesim/wavesim/sampler/record"
)

const (
	instructionColumn = "Instruction"
	commentColumn     = "Instruction_Comment"
	// unknownCodeComment precedes the address of a sample in unknown code.
	unknownCodeComment = "Unrecognized code object id, physical virtual address of PC:"
)

type sampleColumn struct {
	name  string
	field *field.Field // nil for the two texts
}

// sampleColumns lists a sample CSV's columns in rocprofv3's order.
var sampleColumns = []sampleColumn{
	{"Sample_Timestamp", field.Timestamp},
	{"Exec_Mask", field.ExecMask},
	{"Dispatch_Id", field.DispatchID},
	{instructionColumn, nil},
	{commentColumn, nil},
	{"Correlation_Id", field.CorrelationID},
	{"Wave_Issued_Instruction", field.Issued},
	{"Instruction_Type", field.Type},
	{"Stall_Reason", field.Reason},
	{"Wave_Count", field.WaveCount},
}

const hostTrapColumns = 6

func columnNames(columns []sampleColumn) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

type csvReader struct {
	file          *textFile
	table         *table
	capture       *record.Capture
	fields        []*field.Field
	columns       []column // of fields
	text, comment column
	indexOf       map[record.Instruction]int32
}

func newCSVReader(file *textFile) (record.Reader, error) {
	const kind = "a PC-sampling capture"
	names := columnNames(sampleColumns)
	t, err := newTable(file, kind, names[:hostTrapColumns]...)
	if err != nil {
		return nil, err
	}
	r := &csvReader{
		file: file, table: t, text: t.column(instructionColumn), comment: t.column(commentColumn),
		capture: &record.Capture{Method: record.Stochastic, Fields: record.FieldStall},
		indexOf: map[record.Instruction]int32{},
	}
	missing := slices.DeleteFunc(names, func(name string) bool { return t.column(name).index >= 0 })
	if len(missing) == len(sampleColumns)-hostTrapColumns {
		r.capture.Method, r.capture.Fields = record.HostTrap, 0
	} else if len(missing) > 0 {
		return nil, notATable(kind, true, missing)
	}
	for _, c := range sampleColumns {
		if c.field != nil && r.capture.Fields.Has(c.field.Group) {
			r.fields, r.columns = append(r.fields, c.field), append(r.columns, t.column(c.name))
		}
	}
	if err := readIfThere(Prefix(file.path)+AgentInfoSuffix, r.capture, readAgentInfo); err != nil {
		return nil, err
	}
	if err := readIfThere(Prefix(file.path)+KernelTraceSuffix, r.capture, readKernelTrace); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *csvReader) Capture() *record.Capture { return r.capture }

func (r *csvReader) Close() error { return r.file.Close() }

func (r *csvReader) Read(batch []record.Sample) (int, error) {
	n := 0
	for ; n < len(batch) && r.table.next(); n++ {
		r.readRow(&batch[n])
	}
	if r.table.err != nil {
		return 0, fmt.Errorf("%s: %w", r.file.path, r.table.err)
	}
	if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func (r *csvReader) readRow(s *record.Sample) {
	t := r.table
	*s = record.Sample{Instruction: record.NoInstruction}
	for i, f := range r.fields {
		value, err := parseField(f, t.text(r.columns[i]))
		t.fail(r.columns[i], err)
		f.Set(s, value)
	}
	instruction := record.Instruction{Text: t.text(r.text), Comment: t.text(r.comment)}
	if instruction.Text == "" {
		// The address is all that such a row says about its code.
		if address, ok := strings.CutPrefix(plainSpaces(instruction.Comment), unknownCodeComment); ok {
			s.PC.Offset, _ = parseField(field.CodeObjectOffset, address)
		}
		return
	}
	s.Instruction = r.index(instruction)
}

// index returns an instruction's place in the capture, where it is spelled with plain spaces.
func (r *csvReader) index(spelled record.Instruction) int32 {
	index, known := r.indexOf[spelled]
	if known {
		return index
	}
	if plain := (record.Instruction{Text: plainSpaces(spelled.Text), Comment: plainSpaces(spelled.Comment)}); plain != spelled {
		index = r.index(plain)
	} else {
		index, r.capture.Instructions = int32(len(r.capture.Instructions)), append(r.capture.Instructions, plain)
	}
	r.indexOf[spelled] = index
	return index
}
