package columnar

import (
	"fmt"
	"os"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/formats/samplefield"
	"github.com/wavesim/wavesim/sampler/record"
)

// maxAllocation keeps a damaged length from exhausting memory.
const maxAllocation = 1 << 30

var errTooLarge = limit.Errorf("a block is past the limit of %d bytes", maxAllocation)

type boundedAllocator struct{}

func (boundedAllocator) Allocate(size int) []byte {
	if size > maxAllocation {
		panic(errTooLarge)
	}
	return memory.DefaultAllocator.Allocate(size)
}

func (a boundedAllocator) Reallocate(size int, old []byte) []byte {
	if size <= cap(old) {
		return old[:size]
	}
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}

func (boundedAllocator) Free([]byte) {}

type arrowSource struct {
	file    *ipc.FileReader
	next    int // the index of the next group
	group   arrow.Record
	offsets []int // by column: the next row of the group
}

func openArrow(from *os.File) (source, error) {
	reader, err := ipc.NewFileReader(from, ipc.WithAllocator(boundedAllocator{}))
	if err != nil {
		return nil, err
	}
	return &arrowSource{file: reader, offsets: make([]int, reader.Schema().NumFields())}, nil
}

func (a *arrowSource) metadata(key string) (string, bool) {
	return a.file.Schema().Metadata().GetValue(key)
}

func (a *arrowSource) column(name string) int {
	if indexes := a.file.Schema().FieldIndices(name); len(indexes) > 0 {
		return indexes[0]
	}
	return -1
}

func (a *arrowSource) nextGroup() (_ int64, err error) {
	if a.next == a.file.NumRecords() {
		return 0, errNoMoreGroups
	}
	if a.group, err = a.file.Record(a.next); err != nil {
		return 0, fmt.Errorf("the file is damaged: %s", err.Error())
	}
	a.next++
	clear(a.offsets)
	return a.group.NumRows(), nil
}

// advance returns a column and the range of its next n rows.
func (a *arrowSource) advance(column, n int) (values arrow.Array, from, to int) {
	a.offsets[column] += n
	return a.group.Column(column), a.offsets[column] - n, a.offsets[column]
}

func (a *arrowSource) scatter(column int, f *samplefield.Field, samples []record.Sample) error {
	values, from, to := a.advance(column, len(samples))
	if values.NullN() > 0 {
		return errNull
	}
	switch v := values.(type) {
	case *array.Uint8:
		return scatter(f, samples, v.Uint8Values()[from:to])
	case *array.Uint16:
		return scatter(f, samples, v.Uint16Values()[from:to])
	case *array.Uint32:
		return scatter(f, samples, v.Uint32Values()[from:to])
	case *array.Uint64:
		return scatter(f, samples, v.Uint64Values()[from:to])
	case *array.Int32:
		return scatter(f, samples, v.Int32Values()[from:to])
	case *array.Int64:
		return scatter(f, samples, v.Int64Values()[from:to])
	case *array.Boolean:
		for i := range samples {
			if v.Value(from + i) {
				f.Set(&samples[i], 1)
			}
		}
		return nil
	case *array.Float32, *array.Float64:
		return errFloat
	}
	return errType
}

func (a *arrowSource) texts(column int, into []parquet.ByteArray) error {
	values, from, _ := a.advance(column, len(into))
	entries := values
	labels, isDictionary := values.(*array.Dictionary)
	if isDictionary {
		entries = labels.Dictionary()
	}
	texts, ok := entries.(interface{ Value(int) string })
	if !ok {
		return errType
	}
	for i := range into {
		switch row := from + i; {
		case values.IsNull(row):
			into[i] = nil
		case isDictionary:
			into[i] = bytesOf(texts.Value(labels.GetValueIndex(row)))
		default:
			into[i] = bytesOf(texts.Value(row))
		}
	}
	return nil
}
