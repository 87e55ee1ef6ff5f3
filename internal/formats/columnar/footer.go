package columnar

import (
	"errors"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The places of fields in the tables of Arrow's File.fbs and Schema.fbs.
const (
	footerSchema, footerDictionaries, footerBatches = 1, 2, 3
	schemaFields, schemaMetadata                    = 1, 2
	fieldChildren, fieldMetadata                    = 5, 6
)

const (
	maxFields  = 1 << 12
	blockBytes = 24 // offset, metadata length and padding, body length
)

var errFooter = errors.New("its footer gives impossible lengths")

// checkFooter looks at the lengths in an Arrow file's footer, which the
// library allocates unchecked. It panics at an offset out of range.
func checkFooter(file io.ReaderAt, size int64) error {
	length := make([]byte, 4)
	end := size - int64(len(magics[Arrow])+len(length))
	if _, err := file.ReadAt(length, end); err != nil {
		return err
	}
	start := end - int64(flatbuffers.GetUint32(length))
	if start < 0 {
		return errFooter
	}
	data := make([]byte, end-start)
	if _, err := file.ReadAt(data, start); err != nil {
		return err
	}
	footer := flatTable{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}}
	for _, place := range []int{footerDictionaries, footerBatches} {
		at, count := footer.vector(place)
		for ; count > 0; at, count = at+blockBytes, count-1 {
			if int64(footer.GetUint32(at+8)) > size || footer.GetUint64(at+16) > uint64(size) {
				return errFooter
			}
		}
	}
	budget := maxFields
	if !footer.child(footer.Pos+footer.offset(footerSchema)).hasSoundFields(schemaFields, schemaMetadata, &budget) {
		return errFooter
	}
	return nil
}

type flatTable struct{ flatbuffers.Table }

func (t flatTable) offset(place int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*place)))
}

func (t flatTable) vector(place int) (start flatbuffers.UOffsetT, count int) {
	if offset := t.offset(place); offset != 0 {
		return t.Vector(offset), t.VectorLen(offset)
	}
	return 0, 0
}

func (t flatTable) child(at flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(at)}}
}

// hasSoundFields walks a schema or a field, within a budget of entries.
func (t flatTable) hasSoundFields(fields, metadata int, budget *int) bool {
	at, count := t.vector(fields)
	_, pairs := t.vector(metadata)
	if *budget -= count + pairs; *budget < 0 {
		return false
	}
	for ; count > 0; at, count = at+flatbuffers.SizeUOffsetT, count-1 {
		if !t.child(at).hasSoundFields(fieldChildren, fieldMetadata, budget) {
			return false
		}
	}
	return true
}
