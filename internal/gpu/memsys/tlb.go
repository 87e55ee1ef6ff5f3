package memsys

import "github.com/wavesim/wavesim/internal/gpu/chip"

// A tlb translates one CU's vector addresses. Every miss hits in the level behind it.
type tlb struct {
	*chip.TLB
	tags   Tags
	misses Queue
	// page is that of the last address, and ready when its translation is there.
	page  uint64
	ready int64
}

// tlb returns a CU's TLB for a new launch, which finds the last one's entries.
func (s *System) tlb(cu int) tlb {
	c := &s.chip.TLB
	return tlb{TLB: c, tags: lasting(&s.pages[cu], c.Entries, 1, chip.Policy{Ways: c.Entries}), misses: NewQueue(c.Queue)}
}

// translate returns when the TLB takes an address that comes at a cycle, and sets ready.
func (t *tlb) translate(addr uint64, now int64) int64 {
	page := addr &^ uint64(t.PageBytes-1)
	if page == t.page {
		return now
	}
	t.page = page
	key := KeyOf(addr, t.PageBytes)
	entry, _, hit := t.tags.visit(0, key, false) // there is one set
	if hit {
		t.ready = entry.Ready(now)
		return now
	}
	now = max(now, t.misses.Free())
	t.ready = now + int64(t.Latency)
	t.misses.Take(t.ready)
	entry.SetReady(t.ready)
	return now
}
