package memory

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"sync"
)

// A readLog lists the regions that kernels have read.
type readLog struct {
	// number tells this log from the earlier ones of the Space, and is 0 for none.
	number  uint64
	mutex   sync.Mutex
	regions []*Region
}

// LogReads starts to note the regions that loads and atomics read. The function
// that it returns ends that, and lists them by address.
func (s *Space) LogReads() (end func() []*Region) {
	s.reads.number++
	s.reads.regions = []*Region{}
	return func() []*Region {
		read := s.reads.regions
		s.reads.regions = nil
		slices.SortFunc(read, func(a, b *Region) int { return cmp.Compare(a.Base, b.Base) })
		return read
	}
}

func (v *View) hasNoted(r *Region) bool { return r.loggedIn.Load() == v.space.reads.number }

func (v *View) noteRead(r *Region) {
	if !v.hasNoted(r) {
		v.space.reads.add(r)
	}
}

func (l *readLog) add(r *Region) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if r.loggedIn.Swap(l.number) != l.number && l.regions != nil {
		l.regions = append(l.regions, r)
	}
}

const writeSetPageBytes = 4096

// A WriteSet says exactly which bytes commits have written. The zero WriteSet is empty.
type WriteSet struct {
	// Regions are in the order of their first writes.
	Regions  []*WrittenRegion
	byRegion map[*Region]*WrittenRegion
}

// A WrittenRegion is the part of a WriteSet in one region.
type WrittenRegion struct {
	*Region
	// pages have a bit for each byte, and are nil where none was written.
	pages []*[writeSetPageBytes / 64]uint64
}

// Add adds a view's pending writes.
func (s *WriteSet) Add(v *View) {
	for i := range v.log {
		e := &v.log[i]
		w := s.of(e.region)
		for _, addr := range v.addressesOf(e) {
			w.mark(addr-w.Base, uint64(e.size))
		}
	}
}

// Has reports whether any byte of a region was written.
func (s *WriteSet) Has(r *Region) bool { return s.byRegion[r] != nil }

func (s *WriteSet) of(r *Region) *WrittenRegion {
	w := s.byRegion[r]
	if w == nil {
		if s.byRegion == nil {
			s.byRegion = map[*Region]*WrittenRegion{}
		}
		w = &WrittenRegion{r, make([]*[writeSetPageBytes / 64]uint64, len(r.Data)/writeSetPageBytes+1)}
		s.Regions, s.byRegion[r] = append(s.Regions, w), w
	}
	return w
}

func (w *WrittenRegion) mark(offset, size uint64) {
	for end := offset + size; offset < end; {
		page := &w.pages[offset/writeSetPageBytes]
		if *page == nil {
			*page = new([writeSetPageBytes / 64]uint64)
		}
		count := min(end-offset, 64-offset%64)
		(*page)[offset%writeSetPageBytes/64] |= lowBits(int(count)) << (offset % 64)
		offset += count
	}
}

// Spans yields the offset and the length of each run of written bytes.
func (w *WrittenRegion) Spans() iter.Seq2[uint64, uint64] {
	return func(yield func(offset, size uint64) bool) {
		var start, end uint64
		for number, page := range w.pages {
			for i := 0; page != nil && i < len(page); i++ {
				for word := page[i]; word != 0; {
					first := bits.TrailingZeros64(word)
					count := bits.TrailingZeros64(^(word >> first))
					word &^= lowBits(first + count)
					offset := uint64(number*writeSetPageBytes + i*64 + first)
					if offset != end {
						if end > start && !yield(start, end-start) {
							return
						}
						start = offset
					}
					end = offset + uint64(count)
				}
			}
		}
		if end > start {
			yield(start, end-start)
		}
	}
}
