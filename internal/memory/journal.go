package memory

import (
	"bytes"
	"math/bits"
	"slices"
)

// A journal saves memory in blocks, and finds them by chunks of 64.
const (
	journalBlockBytes = 256
	journalChunkBytes = 64 * journalBlockBytes
)

// A Journal remembers what commits overwrite, so that a run can be undone.
// The zero Journal is empty.
type Journal struct {
	chunks map[*byte]*savedChunk
	last   *savedChunk
}

type savedChunk struct {
	place []byte
	// saved has a bit for each block that has been overwritten.
	saved uint64
	// old is nil while those were all zero, as an output buffer usually is.
	old []byte
}

// Commit commits v.
func (j *Journal) Commit(v *View) {
	for i := range v.log {
		e := &v.log[i]
		for _, addr := range v.addressesOf(e) {
			offset := int(addr - e.region.Base)
			for block := offset / journalBlockBytes; block*journalBlockBytes < offset+int(e.size); block++ {
				j.save(e.region.Data, block)
			}
		}
	}
	v.Commit()
}

var zeroBlock [journalBlockBytes]byte

func (j *Journal) save(data []byte, block int) {
	start := block / 64 * journalChunkBytes
	if j.last == nil || &j.last.place[0] != &data[start] {
		if j.last = j.chunks[&data[start]]; j.last == nil {
			if j.chunks == nil {
				j.chunks = map[*byte]*savedChunk{}
			}
			j.last = &savedChunk{place: data[start:min(start+journalChunkBytes, len(data))]}
			j.chunks[&data[start]] = j.last
		}
	}
	c, block := j.last, block%64
	if c.saved>>block&1 != 0 {
		return
	}
	c.saved |= 1 << block
	if held := c.block(block); !bytes.Equal(held, zeroBlock[:len(held)]) {
		if c.old == nil {
			c.old = make([]byte, len(c.place))
		}
		copy(c.old[block*journalBlockBytes:], held)
	}
}

func (c *savedChunk) block(i int) []byte {
	return c.place[i*journalBlockBytes : min((i+1)*journalBlockBytes, len(c.place))]
}

// Undo restores memory to what it was before the journal's first commit.
func (j *Journal) Undo() {
	for _, c := range j.chunks {
		for saved := c.saved; saved != 0; saved &= saved - 1 {
			if block := bits.TrailingZeros64(saved); c.old == nil {
				clear(c.block(block))
			} else {
				copy(c.block(block), c.old[block*journalBlockBytes:])
			}
		}
	}
	*j = Journal{}
}

// Changes reports whether any of the pending writes differs from what memory holds.
func (v *View) Changes() bool {
	for i := range v.log {
		e := &v.log[i]
		size := int(e.size)
		for n, addr := range v.addressesOf(e) {
			old := e.region.Data[addr-e.region.Base:][:size]
			var room [8]byte
			var result []byte
			if e.op == nil {
				result = v.data[e.data+n*size:][:size]
			} else {
				result = append(room[:0], old...)
				v.update(e, n, result)
			}
			if !bytes.Equal(old, result) {
				return true
			}
		}
	}
	return false
}

// Clone returns scratch with the same contents that a trial run may change.
func (s *Scratch) Clone() Scratch {
	c := *s
	c.data = slices.Clone(s.data)
	return c
}
