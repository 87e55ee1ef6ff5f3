package columnar

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"io"
	"unsafe"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/apache/arrow/go/v15/parquet/schema"
)

// parquetEncoder uses the library's column writers. Its Arrow bridge would
// bring gRPC into the program.
type parquetEncoder struct {
	file   *file.Writer
	out    *firstError
	int32s []int32
	int64s []int64
	texts  []parquet.ByteArray
}

// firstError keeps the error of a write, which the library's Close drops. It
// also hides the writer's own Close.
type firstError struct {
	out io.Writer
	err error
}

func (f *firstError) Write(data []byte) (int, error) {
	if f.err == nil {
		_, f.err = f.out.Write(data)
	}
	return len(data), nil
}

func newParquetEncoder(out io.Writer, table *arrow.Schema) (encoder, error) {
	// The library builds a zstd encoder for each page, which costs more than all else in a small file.
	options := []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Snappy)}
	var nodes schema.FieldList
	for _, field := range table.Fields() {
		node, err := parquetNode(field)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
		if field.Type.ID() == arrow.FLOAT64 || field.Name == timestampColumn {
			options = append(options, parquet.WithDictionaryFor(field.Name, false))
		}
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, -1)
	if err != nil {
		return nil, err
	}
	keyValues, err := parquetMetadata(table)
	if err != nil {
		return nil, err
	}
	e := &parquetEncoder{out: &firstError{out: out}}
	e.file = file.NewParquetWriter(e.out, root,
		file.WithWriterProps(parquet.NewWriterProperties(options...)), file.WithWriteMetadata(keyValues))
	return e, nil
}

func parquetNode(field arrow.Field) (schema.Node, error) {
	var logical schema.LogicalType = schema.NoLogicalType{}
	physical := parquet.Types.Int32
	switch field.Type.ID() {
	case arrow.BOOL:
		physical = parquet.Types.Boolean
	case arrow.FLOAT64:
		physical = parquet.Types.Double
	case arrow.STRING, arrow.DICTIONARY:
		physical, logical = parquet.Types.ByteArray, schema.StringLogicalType{}
	case arrow.UINT64:
		physical, logical = parquet.Types.Int64, schema.NewIntLogicalType(64, false)
	default:
		logical = schema.NewIntLogicalType(int8(field.Type.(arrow.FixedWidthDataType).BitWidth()), false)
	}
	return schema.NewPrimitiveNodeLogical(field.Name, parquet.Repetitions.Required, logical, physical, -1, -1)
}

// parquetMetadata adds the Arrow schema, from which Arrow readers learn that a
// column is a dictionary.
func parquetMetadata(table *arrow.Schema) (metadata.KeyValueMetadata, error) {
	var message bytes.Buffer
	if err := ipc.NewWriter(&message, ipc.WithSchema(table)).Close(); err != nil {
		return nil, err
	}
	keyValues := metadata.NewKeyValueMetadata()
	for i, key := range table.Metadata().Keys() {
		if err := keyValues.Append(key, table.Metadata().Values()[i]); err != nil {
			return nil, err
		}
	}
	err := keyValues.Append("ARROW:schema", base64.StdEncoding.EncodeToString(message.Bytes()))
	return keyValues, err
}

func (e *parquetEncoder) write(columns []Column) error {
	group := e.file.AppendRowGroup()
	for i := range columns {
		chunk, err := group.NextColumn()
		if err != nil {
			return err
		}
		if err := e.writeChunk(chunk, &columns[i]); err != nil {
			return err
		}
	}
	if err := group.Close(); err != nil {
		return err
	}
	return e.out.err
}

func (e *parquetEncoder) writeChunk(chunk file.ColumnChunkWriter, c *Column) (err error) {
	switch w := chunk.(type) {
	case *file.Int32ColumnChunkWriter:
		e.int32s = convert(e.int32s, c.words)
		_, err = w.WriteBatch(e.int32s, nil, nil)
	case *file.Int64ColumnChunkWriter:
		e.int64s = convert(e.int64s, c.words)
		_, err = w.WriteBatch(e.int64s, nil, nil)
	case *file.BooleanColumnChunkWriter:
		_, err = w.WriteBatch(flagsOf(c.words), nil, nil)
	case *file.Float64ColumnChunkWriter:
		_, err = w.WriteBatch(c.floats, nil, nil)
	case *file.ByteArrayColumnChunkWriter:
		e.texts = e.texts[:0]
		for _, text := range c.texts {
			e.texts = append(e.texts, bytesOf(text))
		}
		for _, index := range c.words {
			e.texts = append(e.texts, bytesOf(c.dictionary[index]))
		}
		_, err = w.WriteBatch(e.texts, nil, nil)
	}
	return err
}

// bytesOf shows a string as bytes, which must not be changed.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

func (e *parquetEncoder) close() error {
	const tailBytes = len("SIZEPAR1")
	var footer bytes.Buffer
	out := e.out.out
	e.out.out = &footer
	if err := cmp.Or(e.file.Close(), e.out.err); err != nil {
		return err
	}
	mended, err := withoutDistinctCounts(footer.Bytes()[:footer.Len()-tailBytes])
	if err == nil {
		_, err = out.Write(append(binary.LittleEndian.AppendUint32(mended, uint32(len(mended))), magics[Parquet]...))
	}
	return err
}

// withoutDistinctCounts mends a footer. The library says that every column has 0
// distinct values, which a query planner would believe.
func withoutDistinctCounts(footer []byte) ([]byte, error) {
	description, err := metadata.NewFileMetaData(footer, nil)
	if err != nil {
		return nil, err
	}
	for _, group := range description.RowGroups {
		for _, column := range group.Columns {
			if statistics := column.MetaData.Statistics; statistics != nil {
				statistics.DistinctCount = nil
			}
		}
	}
	return description.Serialize(context.Background())
}
