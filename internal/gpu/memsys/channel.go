package memsys

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// channel is one slice of the address space, through every level.
//
// Each port is booked at the request's arrival, and the request leaves when
// the slowest has served it. Booking a later cycle would idle the port for
// requests that arrive meanwhile.
type channel struct {
	chip    *chip.Chip
	l2      []l2Slice // by XCD
	below   fabric
	atomics []atomicLine
	waiting []waiting
	served  Level
	// writeCost is the bytes that L2 could read in the time of a write's piece, and partialCost in that of a partial write.
	writeCost, partialCost int
}

// A waiting request comes with what it takes to prefetch all that serving it reads.
type waiting struct {
	*Request
	key          Key
	xcd, channel uint8
	// inL2 and below are the first lines of its sets.
	inL2, below uint32
}

type l2Slice struct {
	tags   Tags
	port   Port
	misses Queue
	// dirtied holds the lines that may be dirty, from the oldest.
	dirtied []Key
}

// atomicLine serialises the atomics of all XCDs on one line.
type atomicLine struct {
	key  Key
	free int64
}

func newChannel(c *chip.Chip, allocate func(int) []Line) *channel {
	ch := &channel{chip: c, below: newFabric(c, allocate), atomics: make([]atomicLine, c.L2.AtomicLines)}
	ch.writeCost = int(c.L2.WriteCycles * float64(c.L2.BytesPerCycle))
	ch.partialCost = c.L2.PartialCycles * c.L2.BytesPerCycle
	for range c.XCDs {
		tags := newTags(c.L2.Bytes/c.L2.Channels, c.L2.LineBytes, c.L2.Policy, allocate)
		ch.l2 = append(ch.l2, l2Slice{tags: tags, port: NewPort(float64(c.L2.BytesPerCycle)), misses: NewQueue(c.L2.Queue)})
	}
	return ch
}

// locate finds the sets of a request, and starts to load all that serving it reads.
func (ch *channel) locate(r *waiting) {
	l2 := &ch.l2[r.xcd].tags
	r.inL2 = uint32(l2.first(r.key))
	spans := [4]hostcache.Span{l2.place(int(r.inL2)), hostcache.Of(r.Request), ch.l2[r.xcd].misses.Around(0, prefetchDistance)}
	if below := ch.below.cache; below != nil {
		r.below = uint32(below.first(r.key))
		spans[3] = below.place(int(r.below))
	}
	hostcache.Prefetch(spans[:]...)
}

// serve returns when a request's wait ends.
func (ch *channel) serve(w *waiting, now int64) int64 {
	r, c, l2 := w.Request, &ch.chip.L2, &ch.l2[w.xcd]
	// The port counts in bytes.
	busy := max(int(r.Bytes), c.BytesPerCycle/c.RequestsPerCycle, int(r.pieces)*ch.writeCost)
	if r.seams != 0 {
		busy = max(busy, ch.partialCost)
	}
	start := l2.port.Take(now, busy)
	switch {
	case r.fence:
		return max(start, ch.clean(r.XCD, 0, now)) + int64(ch.below.latency())
	case c.Coherent == 0 && (r.Kind == memory.Atomic || r.Kind == memory.Store && r.deviceScope):
		return ch.passBy(w, now, start)
	}
	line, evicted, hit := l2.tags.visit(int(w.inL2), r.key, r.Streaming)
	ch.count(r, hit && (r.Kind == memory.Store || *line&unfilled == 0))
	if !hit {
		*line |= unfilled
		if evicted.marks() != 0 {
			start = max(start, ch.writeBack(r.XCD, evicted, now))
		}
	}
	// A store needs no fetch: the line keeps a mask of what was written.
	done := start + int64(c.Latency)
	if r.Kind != memory.Store {
		if *line&unfilled != 0 {
			*line &^= unfilled
			done = ch.below.fetch(w, now, max(start, l2.misses.Free()))
			l2.misses.Take(done)
			line.SetReady(done)
		} else {
			done = line.Ready(done)
		}
	}
	if r.Kind != memory.Load {
		done = max(done, ch.markDirty(r, line, now)+int64(c.Latency))
	}
	if r.Kind == memory.Atomic {
		done = ch.serialise(r, done)
	}
	return done
}

func (ch *channel) count(r *Request, hit bool) {
	served := &ch.served[r.Kind]
	served.count(hit, int(r.Bytes))
	if !r.joins || !hit {
		served.Requests += uint64(r.requests())
	}
}

// markDirty returns when there was room for another dirty line.
func (ch *channel) markDirty(r *Request, line *Line, now int64) int64 {
	l2, before := &ch.l2[r.XCD], line.marks()
	line.setMarks(before | r.quarters)
	*line ^= Line(r.seams) << seamShift
	if before != 0 || ch.chip.L2.DirtyPercent == 100 && ch.chip.L2.Coherent == 1 {
		return now
	}
	l2.dirtied = append(l2.dirtied, r.key)
	return ch.clean(r.XCD, len(l2.tags.lines)*ch.chip.L2.DirtyPercent/100, now)
}

// clean writes back an XCD's oldest dirty lines until so many are left, and returns when that is done.
func (ch *channel) clean(xcd uint8, left int, now int64) int64 {
	l2, done := &ch.l2[xcd], now
	for ; len(l2.dirtied) > left; l2.dirtied = l2.dirtied[1:] {
		if line := l2.tags.Peek(l2.dirtied[0]); line != nil && line.marks() != 0 {
			done = max(done, ch.writeBack(xcd, *line, now))
			line.setMarks(0)
			*line &^= seams
		}
	}
	return done
}

// writeBack returns when the levels below have taken a line's dirty quarters.
func (ch *channel) writeBack(xcd uint8, line Line, now int64) int64 {
	// An L2 that has the whole line, and is the only one, can write whole sectors.
	partial := line&seams != 0 && (line&unfilled != 0 || ch.chip.L2.Coherent == 0)
	const lowQuarters = 0b0101 // of the halves, each of which is one request
	dirty := line.marks()
	bytes := bits.OnesCount8(dirty) * ch.chip.L2.LineBytes / 4
	accepted, shared := ch.below.write(xcd, line.key(), bytes, bits.OnesCount8((dirty|dirty>>1)&lowQuarters), partial, now)
	if shared {
		ch.probe(line.key(), int(xcd))
	}
	return accepted
}

// probe makes the copies of a line stale in every L2 but one.
func (ch *channel) probe(key Key, spared int) {
	for xcd := range ch.l2 {
		if line := ch.l2[xcd].tags.Peek(key); line != nil && xcd != spared {
			*line |= unfilled
		}
	}
}

// passBy serves a write in the level below, where the XCDs meet.
func (ch *channel) passBy(w *waiting, now, start int64) int64 {
	r := w.Request
	ch.count(r, false)
	if r.Kind == memory.Atomic {
		done, read := ch.below.modify(w, now, start)
		if read {
			ch.probe(r.key, noXCD)
		}
		done = ch.serialise(r, done)
		ch.below.cross(memory.Atomic, int(r.Bytes), r.requests(), done-start)
		return done
	}
	accepted, read := ch.below.write(noXCD, r.key, int(r.Bytes), r.requests(), r.seams != 0, now)
	if read {
		ch.probe(r.key, noXCD)
	}
	return max(start, accepted) + int64(ch.below.latency())
}

func (ch *channel) serialise(r *Request, done int64) int64 {
	line := &ch.atomics[r.key&Key(len(ch.atomics)-1)]
	if line.key == r.key {
		done = max(done, line.free)
	}
	each := int64(ch.chip.L2.AtomicCycles)
	*line = atomicLine{r.key, done + int64(r.requests())*each}
	return line.free - each
}

// endLaunch writes back and empties what the chip does not keep, and returns when that is done.
func (ch *channel) endLaunch(now int64) (done int64) {
	for xcd := range uint8(len(ch.l2)) {
		l2 := &ch.l2[xcd]
		if ch.chip.L2.Coherent == 0 {
			done = max(done, ch.clean(xcd, 0, now))
		}
		if ch.chip.L2.Persists == 1 {
			continue
		}
		for _, line := range l2.tags.lines {
			if line.marks() != 0 {
				done = max(done, ch.writeBack(xcd, line, now))
			}
		}
		l2.tags.Clear()
	}
	return done
}
