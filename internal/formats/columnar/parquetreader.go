package columnar

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"unsafe"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"

	"github.com/wavesim/wavesim/internal/formats/samplefield"
	"github.com/wavesim/wavesim/sampler/record"
)

type parquetSource struct {
	file   *file.Reader
	next   int // the index of the next group
	group  *file.RowGroupReader
	chunks []file.ColumnChunkReader // by column; nil until first read

	int32s [chunkRows]int32
	int64s [chunkRows]int64
	flags  [chunkRows]bool
	levels [chunkRows]int16
}

func openParquet(from *os.File) (source, error) {
	reader, err := file.NewParquetReader(from, file.WithReadProps(parquet.NewReaderProperties(boundedAllocator{})))
	if err != nil {
		return nil, err
	}
	return &parquetSource{file: reader, chunks: make([]file.ColumnChunkReader, reader.MetaData().Schema.NumColumns())}, nil
}

func (p *parquetSource) metadata(key string) (string, bool) {
	if value := p.file.MetaData().KeyValueMetadata().FindValue(key); value != nil {
		return *value, true
	}
	return "", false
}

func (p *parquetSource) column(name string) int {
	return p.file.MetaData().Schema.ColumnIndexByName(name)
}

func (p *parquetSource) nextGroup() (int64, error) {
	if p.next == p.file.NumRowGroups() {
		return 0, errNoMoreGroups
	}
	p.group = p.file.RowGroup(p.next)
	p.next++
	clear(p.chunks)
	return p.group.NumRows(), nil
}

func (p *parquetSource) chunk(column int) (_ file.ColumnChunkReader, err error) {
	if p.chunks[column] == nil {
		meta, err := p.group.MetaData().ColumnChunk(column)
		if err != nil {
			return nil, err
		}
		if meta.TotalCompressedSize() > maxAllocation {
			return nil, errTooLarge
		}
		if p.chunks[column], err = p.group.Column(column); err != nil {
			return nil, err
		}
	}
	return p.chunks[column], nil
}

type batchReader[T any] interface {
	ReadBatch(size int64, values []T, definitions, repetitions []int16) (total int64, present int, err error)
	Err() error
}

// readValues reads len(into) rows, and returns how many were not null. Those
// stand at the start of into.
func readValues[T any](r batchReader[T], into []T, levels []int16) (int, error) {
	total, present, err := r.ReadBatch(int64(len(into)), into, levels[:len(into)], nil)
	if err == nil && total < int64(len(into)) {
		err = cmp.Or(r.Err(), errors.New("the file is damaged: the column ends early"))
	}
	return present, err
}

func readNumbers[T any](r batchReader[T], into []T, levels []int16) error {
	present, err := readValues(r, into, levels)
	if err == nil && present < len(into) {
		return errNull
	}
	return err
}

// reinterpret shows values as another type of the same size.
func reinterpret[To, From any](values []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

func (p *parquetSource) scatter(column int, f *samplefield.Field, samples []record.Sample) error {
	chunk, err := p.chunk(column)
	if err != nil {
		return err
	}
	n := len(samples)
	switch r := chunk.(type) {
	case *file.Int32ColumnChunkReader:
		if err := readNumbers(r, p.int32s[:n], p.levels[:]); err != nil {
			return err
		}
		return scatter(f, samples, reinterpret[uint32](p.int32s[:n]))
	case *file.Int64ColumnChunkReader:
		if err := readNumbers(r, p.int64s[:n], p.levels[:]); err != nil {
			return err
		}
		return scatter(f, samples, p.int64s[:n])
	case *file.BooleanColumnChunkReader:
		if err := readNumbers(r, p.flags[:n], p.levels[:]); err != nil {
			return err
		}
		return scatter(f, samples, reinterpret[uint8](p.flags[:n]))
	case *file.Float32ColumnChunkReader, *file.Float64ColumnChunkReader:
		return errFloat
	}
	return errType
}

func (p *parquetSource) texts(column int, into []parquet.ByteArray) error {
	chunk, err := p.chunk(column)
	if err != nil {
		return err
	}
	r, ok := chunk.(*file.ByteArrayColumnChunkReader)
	if !ok {
		return errType
	}
	present, err := readValues(r, into, p.levels[:])
	if err != nil || present == len(into) {
		return err
	}
	for i, level := range slices.Backward(p.levels[:len(into)]) { // a null reads as empty
		if level == 0 {
			into[i] = nil
		} else {
			present--
			into[i] = into[present]
		}
	}
	return nil
}
