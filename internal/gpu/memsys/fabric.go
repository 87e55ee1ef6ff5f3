package memsys

import (
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// A fabric is a channel's levels below L2. Its Infinity Cache sits on the memory's
// side, holds no dirty data, and remembers which XCDs have read a line.
type fabric struct {
	chip       *chip.Chip
	cache      *Tags // nil if the chip has none
	link, dram bankedPort
	dramQueue  Queue
	// lastRead and lastWrite are when DRAM was last asked for each.
	lastRead, lastWrite              int64
	lastAccepted                     int64
	crossed, cacheServed, dramServed Level
	absent                           absentDies
}

// A line's readers are none, one XCD plus one, or several.
const (
	noReaders, severalReaders = 0, 0xf
	noXCD                     = 0xf
)

func newFabric(c *chip.Chip, allocate func(int) []Line) fabric {
	f := fabric{chip: c, lastRead: -Never, lastWrite: -Never}
	f.divide(1, 1)
	if c.InfinityCache.Bytes > 0 {
		f.cache = new(newTags(c.InfinityCache.Bytes/c.L2.Channels, c.L2.LineBytes, c.InfinityCache.Policy, allocate))
	}
	return f
}

// latency is that of the first level.
func (f *fabric) latency() int {
	if f.cache == nil {
		return f.chip.DRAM.Latency
	}
	return f.chip.InfinityCache.Latency
}

// cross counts a line's requests, whose answer a wave would have after so many cycles.
func (f *fabric) cross(kind memory.Kind, bytes, requests int, cycles int64) {
	f.crossed[kind].count(false, bytes)
	f.crossed[kind].request(requests, max(cycles-int64(f.chip.L2.Latency), 0))
}

// crossWrite counts a write from when the one before it has been taken. Until then it waits in L2.
func (f *fabric) crossWrite(bytes, requests int, now, accepted int64) {
	f.cross(memory.Store, bytes, requests, max(accepted-max(now, f.lastAccepted), 0)+int64(f.latency()))
	f.lastAccepted = max(f.lastAccepted, accepted)
}

// fetch returns when a line that L2 lacks reaches the wave.
func (f *fabric) fetch(r *waiting, now, start int64) int64 {
	done, line := f.read(r, f.chip.L2.LineBytes, now, start)
	f.cross(memory.Load, f.chip.L2.LineBytes, 1, done-start)
	if line == nil {
		return done
	} else if readers := line.marks(); readers == noReaders || readers == r.XCD+1 {
		line.setMarks(r.XCD + 1)
	} else {
		line.setMarks(severalReaders)
	}
	return done
}

// modify returns when an atomic's old value reaches the wave, and whether an L2 may hold the line.
func (f *fabric) modify(r *waiting, now, start int64) (done int64, read bool) {
	done, line := f.read(r, 2*int(r.Bytes), now, start)
	if line == nil {
		return done, true
	}
	read = line.marks() != noReaders
	line.setMarks(noReaders)
	return done, read
}

func (f *fabric) read(r *waiting, bytes int, now, start int64) (int64, *Line) {
	if f.cache == nil {
		return f.readDRAM(r.key, now, start), nil
	}
	if r.Kind == memory.Atomic {
		// Its turn on the line covers that at the bank.
		start = max(start, f.link.Take(now, bytes))
	} else {
		start = max(start, f.link.take(r.key, now, bytes))
	}
	line, _, hit := f.cache.visit(int(r.below), r.key, r.Streaming)
	if !hit && f.absent.haveRead(r.key) {
		line.SetReady(start)
		hit = true
	}
	f.cacheServed[memory.Load].count(hit, bytes)
	if hit {
		return line.Ready(start + int64(f.chip.InfinityCache.Latency)), line
	} else if f.absent.count > 0 {
		line = f.fillForAbsent(r.key, r.Streaming)
	}
	done := f.readDRAM(r.key, now, start)
	line.SetReady(done)
	return done, line
}

// write returns when some bytes of a line have been taken, and whether another XCD may hold the line.
// Under ECC, a partial sector is first read: with its line from the Infinity Cache, or alone from DRAM.
func (f *fabric) write(xcd uint8, key Key, bytes, requests int, partial bool, now int64) (accepted int64, shared bool) {
	merges := partial && f.chip.DRAM.ECC == 1
	var line *Line
	var hit bool
	if f.cache != nil {
		line, _, hit = f.cache.visit(f.cache.first(key), key, false)
	}
	if merges && !hit {
		f.useDRAM(key, memory.Load, memory.SectorBytes, now)
	}
	accepted = f.useDRAM(key, memory.Store, bytes, now)
	if f.cache == nil {
		f.crossWrite(bytes, requests, now, accepted)
		return accepted, f.chip.XCDs > 1
	}
	if merges {
		f.link.take(key, now, f.chip.L2.LineBytes)
	}
	crossed := f.link.take(key, now, bytes)
	f.cacheServed[memory.Store].count(hit, bytes)
	f.crossWrite(bytes, requests, now, max(accepted, crossed))
	if !hit {
		if f.absent.count > 0 {
			line = f.fillForAbsent(key, false)
		}
		line.SetReady(crossed)
	}
	if shared = line.marks() != noReaders && line.marks() != xcd+1; shared {
		line.setMarks((xcd + 1) & 0xf)
	}
	return max(accepted, crossed), shared
}

func (f *fabric) readDRAM(key Key, now, start int64) int64 {
	done := max(start, f.useDRAM(key, memory.Load, f.chip.L2.LineBytes, now), f.dramQueue.Free()) + int64(f.chip.DRAM.Latency)
	f.dramQueue.Take(done)
	return done
}

func (f *fabric) useDRAM(key Key, kind memory.Kind, bytes int, now int64) int64 {
	c := &f.chip.DRAM
	f.dramServed[kind].count(true, bytes)
	cost, opposite := float64(bytes), f.lastWrite
	if kind == memory.Store {
		cost, opposite, f.lastWrite = cost*c.WriteTime, f.lastRead, now
	} else {
		f.lastRead = now
	}
	if now-opposite < int64(c.Latency) {
		cost *= c.Turnaround
	}
	return f.dram.take(key, now, int(cost+0.5))
}
