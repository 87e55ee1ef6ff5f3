// Package columnar writes and reads samples as Parquet and as Arrow IPC files,
// and writes other tables in the same two formats. docs/formats.md gives the schema.
package columnar

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
)

// Format is one of the two file formats.
type Format uint8

// The formats.
const (
	Parquet Format = iota
	Arrow
)

// Column is a name and some rows' values.
type Column struct {
	field arrow.Field
	rows  int
	// One of these holds the values: words has integers and flags, and the
	// indexes into a dictionary.
	words      []uint64
	floats     []float64
	texts      []string
	dictionary []string
}

// Unsigned makes a column of integers, which are stored in 1, 2, 4 or 8 bytes.
func Unsigned(name string, bytes int, values []uint64) Column {
	types := map[int]arrow.DataType{
		1: arrow.PrimitiveTypes.Uint8, 2: arrow.PrimitiveTypes.Uint16, 4: arrow.PrimitiveTypes.Uint32, 8: arrow.PrimitiveTypes.Uint64,
	}
	return Column{field: arrow.Field{Name: name, Type: types[bytes]}, rows: len(values), words: values}
}

// Flags makes a column of booleans, given as 0 and 1.
func Flags(name string, values []uint64) Column {
	return Column{field: arrow.Field{Name: name, Type: arrow.FixedWidthTypes.Boolean}, rows: len(values), words: values}
}

// Floats makes a column of float64.
func Floats(name string, values []float64) Column {
	return Column{field: arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Float64}, rows: len(values), floats: values}
}

// Texts makes a column of strings.
func Texts(name string, values []string) Column {
	return Column{field: arrow.Field{Name: name, Type: arrow.BinaryTypes.String}, rows: len(values), texts: values}
}

// Labels makes a dictionary-encoded column of strings. In an Arrow file the
// dictionary must be the same in every Write.
func Labels(name string, dictionary []string, indexes []uint64) Column {
	kind := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}
	return Column{field: arrow.Field{Name: name, Type: kind}, rows: len(indexes), words: indexes, dictionary: dictionary}
}

// An encoder writes groups of rows in one format.
type encoder interface {
	write(columns []Column) error
	close() error
}

// TableWriter writes a table, a group of rows at a time.
type TableWriter struct {
	out      io.Writer
	format   Format
	metadata map[string]string
	schema   *arrow.Schema
	encoder  encoder
}

// NewTableWriter starts a table, with metadata for its schema.
func NewTableWriter(out io.Writer, format Format, metadata map[string]string) *TableWriter {
	return &TableWriter{out: out, format: format, metadata: metadata}
}

// Write adds a group of rows, best some tens of thousands. The first call sets
// the columns, and may have no rows. The values are not kept.
func (w *TableWriter) Write(columns ...Column) (err error) {
	defer recoverAs(&err)
	var fields []arrow.Field
	for _, c := range columns {
		if c.rows != columns[0].rows {
			return fmt.Errorf("column %s has %d rows and column %s has %d", c.field.Name, c.rows, columns[0].field.Name, columns[0].rows)
		}
		fields = append(fields, c.field)
	}
	if w.schema == nil {
		if err := w.start(fields); err != nil {
			return err
		}
	}
	if !slices.EqualFunc(fields, w.schema.Fields(), arrow.Field.Equal) {
		return errors.New("a table's columns cannot change between writes")
	}
	if columns[0].rows == 0 {
		return nil
	}
	return w.encoder.write(columns)
}

func (w *TableWriter) start(fields []arrow.Field) (err error) {
	keys := slices.Sorted(maps.Keys(w.metadata))
	var values []string
	for _, key := range keys {
		values = append(values, w.metadata[key])
	}
	metadata := arrow.NewMetadata(keys, values)
	w.schema = arrow.NewSchema(fields, &metadata)
	if w.format == Parquet {
		w.encoder, err = newParquetEncoder(w.out, w.schema)
	} else {
		w.encoder, err = newArrowEncoder(w.out, w.schema)
	}
	return err
}

// Close ends the table. It does not close the underlying writer.
func (w *TableWriter) Close() (err error) {
	defer recoverAs(&err)
	if w.encoder == nil {
		return errors.New("the table has no columns")
	}
	return w.encoder.close()
}

// recoverAs turns a panic into an error: the Arrow library panics at a damaged
// file and at a failed write.
func recoverAs(err *error) {
	switch cause := recover().(type) {
	case nil:
	case error:
		*err = cause
	default:
		*err = fmt.Errorf("%v", cause)
	}
}

// convert fills a reused buffer with values of another type.
func convert[To, From ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64](buffer []To, values []From) []To {
	buffer = slices.Grow(buffer[:0], len(values))[:len(values)]
	for i, value := range values {
		buffer[i] = To(value)
	}
	return buffer
}

func flagsOf(words []uint64) []bool {
	flags := make([]bool, len(words))
	for i, word := range words {
		flags[i] = word != 0
	}
	return flags
}
