package memsys

import "github.com/wavesim/wavesim/internal/gpu/chip"

// absentDies stands for the dies that a run leaves out, and that do as the timed one does.
type absentDies struct {
	count int
	// read is the share, of 2³², of the lines that the timed die misses and one of them has just read.
	read uint64
}

// absentKey marks the room that their lines take in the Infinity Cache. No address has it.
const absentKey = 1 << keyBits

func (a absentDies) haveRead(key Key) bool {
	return a.read > 0 && uint64(scramble(uint32(key)+golden)) < a.read
}

// Divide leaves one of so many dies its share of the levels below L2. Of the lines that it
// misses there, it is the first to read the share firstReads. Dividing by 1 restores all.
func (s *System) Divide(dies int, firstReads float64) {
	for _, ch := range s.channels {
		ch.below.divide(dies, firstReads)
	}
}

func (f *fabric) divide(dies int, firstReads float64) {
	c := f.chip
	share := func(gigabytesPerSecond int, banks chip.Banks) bankedPort {
		return newBankedPort(float64(gigabytesPerSecond)*1000/float64(c.ClockMHz*c.L2.Channels*dies), c.L2.LineBytes, banks)
	}
	f.link, f.dram = share(c.InfinityCache.Bandwidth, c.InfinityCache.Banks), share(c.DRAM.Bandwidth, c.DRAM.Banks)
	f.dramQueue, f.absent = NewQueue(max(c.DRAM.Queue/dies, 1)), absentDies{dies - 1, uint64((1 - firstReads) * (1 << 32))}
}

// fillForAbsent puts a line for each absent die before one that has just entered the Infinity Cache, and returns that.
func (f *fabric) fillForAbsent(key Key, streaming bool) *Line {
	f.cache.Drop(key)
	set := f.cache.set(key)
	for range f.absent.count {
		f.cache.fill(set, absentKey, streaming)
	}
	line, _ := f.cache.fill(set, key, streaming)
	return line
}
