package columnar

import (
	"errors"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

type arrowEncoder struct {
	schema *arrow.Schema
	file   *ipc.FileWriter
}

func newArrowEncoder(out io.Writer, schema *arrow.Schema) (encoder, error) {
	file, err := ipc.NewFileWriter(&positioned{Writer: out}, ipc.WithSchema(schema), ipc.WithZstd())
	return &arrowEncoder{schema, file}, err
}

func (e *arrowEncoder) write(columns []Column) error {
	arrays := make([]arrow.Array, len(columns))
	for i := range columns {
		arrays[i] = columns[i].array()
	}
	return e.file.Write(array.NewRecord(e.schema, arrays, int64(columns[0].rows)))
}

func (e *arrowEncoder) close() error { return e.file.Close() }

func (c *Column) array() arrow.Array {
	switch c.field.Type.ID() {
	case arrow.UINT8:
		return build(array.NewUint8Builder, convert[uint8](nil, c.words))
	case arrow.UINT16:
		return build(array.NewUint16Builder, convert[uint16](nil, c.words))
	case arrow.UINT32:
		return build(array.NewUint32Builder, convert[uint32](nil, c.words))
	case arrow.UINT64:
		return build(array.NewUint64Builder, c.words)
	case arrow.BOOL:
		return build(array.NewBooleanBuilder, flagsOf(c.words))
	case arrow.FLOAT64:
		return build(array.NewFloat64Builder, c.floats)
	case arrow.STRING:
		return build(array.NewStringBuilder, c.texts)
	}
	indexes := build(array.NewInt32Builder, convert[int32](nil, c.words))
	return array.NewDictionaryArray(c.field.Type, indexes, build(array.NewStringBuilder, c.dictionary))
}

func build[T any, B interface {
	AppendValues([]T, []bool)
	NewArray() arrow.Array
}](newBuilder func(memory.Allocator) B, values []T) arrow.Array {
	builder := newBuilder(memory.DefaultAllocator)
	builder.AppendValues(values, nil)
	return builder.NewArray()
}

// positioned lets the file writer, which seeks only to learn where it is, write to a stream.
type positioned struct {
	io.Writer
	offset int64
}

func (p *positioned) Write(data []byte) (int, error) {
	n, err := p.Writer.Write(data)
	p.offset += int64(n)
	return n, err
}

func (p *positioned) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return p.offset, nil
}
