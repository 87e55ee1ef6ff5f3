package memory

import (
	"bytes"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/wavesim/wavesim/internal/base/pagewatch"
)

// A Digest stands for a region's contents.
type Digest = xxh3.Uint128

// The host may write a region that the Space does not own. Its pages are watched once hashing
// it again and again has cost more than that does, which is a fault on each page that is then written.
const hashesBeforeWatching, leastWatchedBytes = 8, 64 << 10

// known is what is known of a region's contents since the device last wrote them.
type known struct {
	digest   Digest
	digested bool
	// rehashed counts the hashes in a row that found nothing changed.
	rehashed int
	filled   fill
}

type fill struct{ addr, size, value, unit uint64 }

// Digest hashes the region's contents. Whoever writes the Data of an allocation
// after this must have got it from Space.Bytes.
func (r *Region) Digest() Digest {
	hostWrote := !r.owned && r.watch.Written()
	if r.known.digested && !hostWrote {
		return r.known.digest
	}
	digest := xxh3.Hash128(r.Data)
	if r.known.digested && digest == r.known.digest {
		r.known.rehashed++
	} else {
		r.known.digest, r.known.digested, r.known.rehashed = digest, true, 0
	}
	if r.watch == nil && r.known.rehashed == hashesBeforeWatching && len(r.Data) >= leastWatchedBytes {
		r.watch = pagewatch.Start(r.Data)
	}
	return digest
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
