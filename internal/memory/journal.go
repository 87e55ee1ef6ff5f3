package memory

import (
	"bytes"
	"slices"
)

const journalBlockBytes = 256

// A Journal remembers what commits overwrite, so that a trial run can be undone.
// The zero Journal is empty.
type Journal struct {
	saved map[*byte]savedBlock
}

type savedBlock struct{ place, old []byte }

// Commit commits v, and reports whether that changed any byte.
func (j *Journal) Commit(v *View) (changed bool) {
	for i := range v.log {
		e := &v.log[i]
		size := int(e.size)
		for n, addr := range v.addressesOf(e) {
			offset := int(addr - e.region.Base)
			old := e.region.Data[offset:][:size]
			var room [8]byte
			var result []byte
			if e.op == nil {
				result = v.data[e.data+n*size:][:size]
			} else {
				result = append(room[:0], old...)
				v.update(e, n, result)
			}
			changed = changed || !bytes.Equal(old, result)
			j.save(e.region.Data, offset, offset+size)
		}
	}
	v.Commit()
	return changed
}

func (j *Journal) save(data []byte, start, end int) {
	if j.saved == nil {
		j.saved = map[*byte]savedBlock{}
	}
	for start -= start % journalBlockBytes; start < end; start += journalBlockBytes {
		if _, ok := j.saved[&data[start]]; !ok {
			place := data[start:min(start+journalBlockBytes, len(data))]
			j.saved[&data[start]] = savedBlock{place, slices.Clone(place)}
		}
	}
}

// Undo restores memory to what it was before the journal's first commit.
func (j *Journal) Undo() {
	for _, block := range j.saved {
		copy(block.place, block.old)
	}
	j.saved = nil
}

// Clone returns scratch with the same contents that a trial run may change.
func (s *Scratch) Clone() Scratch {
	c := *s
	c.data = slices.Clone(s.data)
	return c
}
