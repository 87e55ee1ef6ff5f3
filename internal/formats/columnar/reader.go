package columnar

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v15/parquet"

	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/formats/samplefield"
	"github.com/wavesim/wavesim/sampler/record"
)

// A source reads the groups of rows of a file, each from its start to its end.
type source interface {
	metadata(key string) (string, bool)
	column(name string) int // -1 if there is none
	// nextGroup returns the number of rows in the next group, or errNoMoreGroups.
	nextGroup() (int64, error)
	// scatter reads a field of the next samples from a column.
	scatter(column int, f *samplefield.Field, samples []record.Sample) error
	// texts reads the next strings of a column, which last until its next read.
	texts(column int, into []parquet.ByteArray) error
}

// chunkRows is small enough for a chunk's samples to stay in the cache while
// their columns are filled in, and large enough to hide the library's cost for each call.
const chunkRows = 2048

var magics = [...]string{Parquet: "PAR1", Arrow: "ARROW1"}

// Detect tells the format of a file from its start.
func Detect(file io.ReaderAt) (Format, bool) {
	head := make([]byte, len(magics[Arrow]))
	n, _ := file.ReadAt(head, 0)
	format := slices.IndexFunc(magics[:], func(magic string) bool { return bytes.HasPrefix(head[:n], []byte(magic)) })
	return Format(format), format >= 0
}

type reader struct {
	file          *os.File
	source        source
	capture       *record.Capture
	fields        []*samplefield.Field
	columns       []int // of fields
	text, comment int
	left, done    int64 // rows left in the group, and read from the file

	texts, comments [chunkRows]parquet.ByteArray
	instructions    instructionIndex
}

// NewReader streams the samples of a file. Closing the reader closes the file.
func NewReader(file *os.File, format Format) (record.Reader, error) {
	r := &reader{file: file}
	if err := r.open(format); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return r, nil
}

func (r *reader) open(format Format) (err error) {
	size, err := r.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	magic := magics[format]
	tail := make([]byte, len(magic))
	if _, err := r.file.ReadAt(tail, size-int64(len(tail))); err != nil || string(tail) != magic || size < 2*int64(len(magic)) {
		return fmt.Errorf("the file is truncated: it ends at byte %d, before its footer", size)
	}
	if r.source, err = openSource(r.file, size, format); err != nil {
		return fmt.Errorf("the file is damaged: %w", err)
	}
	if r.capture, err = describe(r.source); err != nil {
		return err
	}
	var missing []string
	find := func(name string) int {
		column := r.source.column(name)
		if column < 0 {
			missing = append(missing, name)
		}
		return column
	}
	r.text, r.comment = find(instructionColumn), find(commentColumn)
	for _, f := range samplefield.All {
		if r.capture.Fields.Has(f.Group) {
			r.fields, r.columns = append(r.fields, f), append(r.columns, find(f.Name))
		}
	}
	if missing != nil {
		return fmt.Errorf("not a table of PC samples: it lacks the columns %v", missing)
	}
	return nil
}

func openSource(file *os.File, size int64, format Format) (s source, err error) {
	defer recoverAs(&err)
	if format == Parquet {
		return openParquet(file)
	}
	if err := checkFooter(file, size); err != nil {
		return nil, err
	}
	return openArrow(file)
}

// describe reads the capture's tables. A program that filtered the rows may
// have dropped them; the columns then tell what there is.
func describe(s source) (*record.Capture, error) {
	if text, ok := s.metadata(versionKey); ok {
		found, _ := strconv.Atoi(text) // 0 is no valid version either
		if err := versions.Readable(found, versions.Samples); err != nil {
			return nil, err
		}
	}
	c := &record.Capture{Method: record.HostTrap}
	if text, ok := s.metadata(captureKey); ok {
		if err := json.Unmarshal([]byte(text), c); err != nil {
			return nil, fmt.Errorf("the metadata %s: %w", captureKey, err)
		}
	}
	c.Instructions, c.Fields = nil, 0
	for _, f := range samplefield.All {
		if s.column(f.Name) >= 0 {
			c.Fields |= f.Group
		}
	}
	if c.Fields.Has(record.FieldStall) {
		c.Method = record.Stochastic
	}
	return c, nil
}

func (r *reader) Capture() *record.Capture { return r.capture }

func (r *reader) Close() error { return r.file.Close() }

func (r *reader) Read(batch []record.Sample) (int, error) {
	n := 0
	for n < len(batch) {
		count, err := r.readChunk(batch[n:min(n+chunkRows, len(batch))])
		if errors.Is(err, errNoMoreGroups) {
			break
		} else if err != nil {
			return 0, fmt.Errorf("%s: after row %d: %w", r.file.Name(), r.done, err)
		}
		n += count
	}
	if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

// errNoMoreGroups is not io.EOF, which the library returns for a damaged file.
var errNoMoreGroups = errors.New("no more rows")

func (r *reader) readChunk(samples []record.Sample) (n int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the file is damaged: %v", cause)
		}
	}()
	for r.left <= 0 {
		if r.left, err = r.source.nextGroup(); err != nil {
			return 0, err
		}
	}
	samples = samples[:min(int64(len(samples)), r.left)]
	clear(samples)
	for i, f := range r.fields {
		if f.Names != nil {
			err = r.readEnum(r.columns[i], f, samples)
		} else {
			err = r.source.scatter(r.columns[i], f, samples)
		}
		if err != nil {
			return 0, inColumn(f.Name, err)
		}
	}
	if err := r.source.texts(r.text, r.texts[:len(samples)]); err != nil {
		return 0, inColumn(instructionColumn, err)
	}
	if err := r.source.texts(r.comment, r.comments[:len(samples)]); err != nil {
		return 0, inColumn(commentColumn, err)
	}
	for i := range samples {
		samples[i].Instruction = r.instructions.find(r.capture, samples[i].PC, r.texts[i], r.comments[i])
	}
	r.left, r.done = r.left-int64(len(samples)), r.done+int64(len(samples))
	return len(samples), nil
}

// inColumn does not wrap, so that no io.EOF passes for the end of the samples.
func inColumn(name string, err error) error { return errors.New("column " + name + ": " + err.Error()) }

func (r *reader) readEnum(column int, f *samplefield.Field, samples []record.Sample) error {
	names := r.texts[:len(samples)]
	if err := r.source.texts(column, names); err != nil {
		return err
	}
	value := 0
	for i, name := range names {
		if string(name) != f.Names[value] {
			if value = slices.IndexFunc(f.Names, func(known string) bool { return known == string(name) }); value < 0 {
				return fmt.Errorf("%.60q is none of %v", string(name), f.Names)
			}
		}
		f.Set(&samples[i], uint64(value))
	}
	return nil
}

var (
	errNull  = errors.New("a value is missing")
	errFloat = errors.New("it holds floating-point numbers, which lose digits of 64-bit values; use the original file")
	errType  = errors.New("it has the wrong type")
)

// scatter stores a column's values, unless one is out of the field's range.
func scatter[C samplefield.Integer](f *samplefield.Field, samples []record.Sample, values []C) error {
	var union C // every Max is one less than a power of two
	for _, value := range values {
		union |= value
	}
	if uint64(union) > f.Max {
		return fmt.Errorf("a value is out of range (0 to %d)", f.Max)
	}
	if union != 0 {
		samplefield.Scatter(f, samples, values)
	}
	return nil
}
