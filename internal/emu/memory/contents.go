package memory

import (
	"bytes"
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// A Digest stands for a region's contents.
type Digest = xxh3.Uint128

// known is what is known of a region's contents since they were last written. It
// is used only for memory that the Space owns, which the host cannot write unseen.
type known struct {
	digest   Digest
	digested bool
	filled   fill
}

type fill struct{ addr, size, value, unit uint64 }

// Digest hashes the region's contents. Whoever writes the Data of an allocation
// after this must have got it from Space.Bytes.
func (r *Region) Digest() Digest {
	if !r.known.digested {
		r.known.digest, r.known.digested = xxh3.Hash128(r.Data), r.owned
	}
	return r.known.digest
}

// Fill repeats the low unit bytes of value over size bytes at addr, which lie in the region.
// A benchmark clears the same large buffer thousands of times, and pays for that once.
func (r *Region) Fill(addr, size, value, unit uint64) {
	asked := fill{addr, size, value, unit}
	if r.owned && r.known.filled == asked {
		return
	}
	Repeat(r.Data[addr-r.Base:][:size], value, unit)
	r.known = known{filled: asked}
}

// Repeat fills data with the low unit bytes of value.
func Repeat(data []byte, value, unit uint64) {
	for done := copy(data, binary.LittleEndian.AppendUint64(nil, value)[:unit]); done < len(data); {
		done += copy(data[done:], data[:done])
	}
}

// Put writes data at an offset. If the region holds it already, its digest stays known.
func (r *Region) Put(offset uint64, data []byte) {
	if place := r.Data[offset:][:len(data)]; !r.known.digested || !bytes.Equal(place, data) {
		copy(place, data)
		r.known = known{}
	}
}
