package memory

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/wavesim/wavesim/internal/base/hostcache"
)

const journalBlockBytes = 256

// A Journal remembers what commits overwrite, so that a run can be undone.
// The zero Journal is empty.
type Journal struct {
	// regions are known by their first byte, and latest is the one written last.
	regions map[*byte]*journalRegion
	latest  *journalRegion
	// blocks holds those that were not all zero, as an output buffer usually is.
	blocks []savedBlock
	room   hostcache.Arena[byte]
}

type journalRegion struct {
	data []byte
	// overwritten has a bit for each block.
	overwritten []uint64
}

type savedBlock struct{ place, old []byte }

// Commit commits v.
func (j *Journal) Commit(v *View) {
	j.Save(v)
	v.Commit()
}

// Save remembers what committing v will overwrite.
func (j *Journal) Save(v *View) {
	for i := range v.log {
		e := &v.log[i]
		v.prefetchPast(i, journalBlockBytes)
		r, base, size := j.region(e.region.Data), e.region.Base, uint64(e.size)
		for _, addr := range v.addressesOf(e) {
			for block := (addr - base) / journalBlockBytes; block*journalBlockBytes < addr-base+size; block++ {
				if r.overwritten[block/64]>>(block%64)&1 == 0 {
					j.save(r, block)
				}
			}
		}
	}
}

func (j *Journal) region(data []byte) *journalRegion {
	if j.latest != nil && &j.latest.data[0] == &data[0] {
		return j.latest
	}
	if j.regions == nil {
		j.regions = map[*byte]*journalRegion{}
	}
	if j.regions[&data[0]] == nil {
		j.regions[&data[0]] = &journalRegion{data, make([]uint64, len(data)/journalBlockBytes/64+1)}
	}
	j.latest = j.regions[&data[0]]
	return j.latest
}

var zeroBlock [journalBlockBytes]byte

func (j *Journal) save(r *journalRegion, block uint64) {
	r.overwritten[block/64] |= 1 << (block % 64)
	if place := r.block(block); !bytes.Equal(place, zeroBlock[:len(place)]) {
		j.blocks = append(j.blocks, savedBlock{place, append(j.room.Take(len(place))[:0], place...)})
	}
}

func (r *journalRegion) block(i uint64) []byte {
	rest := r.data[i*journalBlockBytes:]
	return rest[:min(len(rest), journalBlockBytes)]
}

// Undo restores memory to what it was before the journal's first commit.
func (j *Journal) Undo() {
	for _, r := range j.regions {
		for word, blocks := range r.overwritten {
			for ; blocks != 0; blocks &= blocks - 1 {
				clear(r.block(uint64(64*word + bits.TrailingZeros64(blocks))))
			}
		}
	}
	for _, b := range j.blocks {
		copy(b.place, b.old)
	}
	*j = Journal{}
}

// Rewind is Undo, and returns a journal whose own Undo brings memory back to what it is now.
func (j *Journal) Rewind() *Journal {
	redo := new(Journal)
	for _, r := range j.regions {
		into := redo.region(r.data)
		for word, blocks := range r.overwritten {
			for ; blocks != 0; blocks &= blocks - 1 {
				redo.save(into, uint64(64*word+bits.TrailingZeros64(blocks)))
			}
		}
	}
	j.Undo()
	return redo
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
