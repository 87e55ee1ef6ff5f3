package memsys

import "github.com/wavesim/wavesim/internal/gpu/chip"

// Capacity returns the bytes of the chip's largest level of cache.
func Capacity(c *chip.Chip) uint64 { return uint64(max(c.XCDs*c.L2.Bytes, c.InfinityCache.Bytes)) }

// Transfer leaves in the caches what a copy or a fill leaves of a range that it
// reads or writes. Each XCD takes an equal part, and its writes have ended.
func (s *System) Transfer(addr, size uint64, write bool) {
	if capacity := Capacity(s.chip); size >= capacity {
		// Only its end can remain.
		addr, size = addr+size-capacity, capacity
		s.empty()
	} else if write {
		s.eachLine(addr, size, func(ch *channel, key Key) { ch.probe(key, noXCD) })
	}
	for xcd, xcds := uint64(0), uint64(s.chip.XCDs); xcd < xcds && s.chip.L2.Persists == 1; xcd++ {
		from, to := addr+size*xcd/xcds, addr+size*(xcd+1)/xcds
		kept := min(to-from, uint64(s.chip.L2.Bytes))
		s.eachLine(to-kept, kept, func(ch *channel, key Key) { *s.bring(&ch.l2[xcd].tags, key) &^= unfilled })
	}
	if s.chip.InfinityCache.Bytes > 0 {
		s.eachLine(addr, size, func(ch *channel, key Key) { s.bring(ch.below.cache, key).setMarks(severalReaders) })
	}
}

// Narrow shrinks L2 to a share of its size, for a run that touches only that share of a launch's data. A share of 1 restores it.
func (s *System) Narrow(share float64) {
	for _, ch := range s.channels {
		for i := range ch.l2 {
			ch.l2[i].tags.narrow(share)
		}
	}
}

func (s *System) bring(tags *Tags, key Key) *Line {
	line, _, _ := tags.visit(tags.first(key), key, false)
	line.SetReady(s.epoch)
	return line
}

func (s *System) empty() {
	for _, ch := range s.channels {
		for i := range ch.l2 {
			ch.l2[i].tags.Clear()
			ch.l2[i].dirtied = nil
		}
		if ch.below.cache != nil {
			ch.below.cache.Clear()
		}
	}
}
