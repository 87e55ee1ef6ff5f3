package memsys

import (
	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/sampler/truth"
)

// channel is one slice of the address space, through every level.
//
// Each port is booked at the request's arrival, and the request leaves when
// the slowest has served it. Booking a later cycle would idle the port for
// requests that arrive meanwhile.
type channel struct {
	chip          *chip.Chip
	l2            []l2Slice // by XCD
	infinityCache *Tags     // nil if the chip has none
	fabric, dram  Port
	dramQueue     Queue
	atomics       []atomicLine
	waiting       []waiting
	traffic       traffic
}

// A waiting request comes with what it takes to prefetch all that serving it reads.
type waiting struct {
	*Request
	key          Key
	xcd, channel uint8
}

type l2Slice struct {
	tags   Tags
	port   Port
	misses Queue
}

// atomicLine serialises the atomics of all XCDs on one line.
type atomicLine struct {
	key  Key
	free int64
}

type traffic struct{ l2, infinityCache, dram truth.Traffic }

func newChannel(c *chip.Chip, allocate func(int) []Line) *channel {
	share := func(gigabytesPerSecond int) Port {
		return NewPort(float64(gigabytesPerSecond) * 1000 / float64(c.ClockMHz*c.L2.Channels))
	}
	ch := &channel{
		chip:      c,
		fabric:    share(c.InfinityCache.Bandwidth),
		dram:      share(c.DRAM.Bandwidth),
		dramQueue: NewQueue(c.DRAM.Queue),
		atomics:   make([]atomicLine, c.L2.AtomicLines),
	}
	for range c.XCDs {
		tags := newTags(c.L2.Bytes/c.L2.Channels, c.L2.LineBytes, c.L2.Policy, allocate)
		ch.l2 = append(ch.l2, l2Slice{tags, NewPort(float64(c.L2.BytesPerCycle)), NewQueue(c.L2.Queue)})
	}
	if c.InfinityCache.Bytes > 0 {
		tags := newTags(c.InfinityCache.Bytes/c.L2.Channels, c.L2.LineBytes, c.InfinityCache.Policy, allocate)
		ch.infinityCache = &tags
	}
	return ch
}

func (ch *channel) prefetch(r waiting) {
	spans := [3]hostcache.Span{ch.l2[r.xcd].tags.Place(r.key), hostcache.Of(r.Request)}
	if ch.infinityCache != nil {
		spans[2] = ch.infinityCache.Place(r.key)
	}
	hostcache.Prefetch(spans[:]...)
}

// serve returns when a request's wait ends.
func (ch *channel) serve(r *Request, now int64) int64 {
	l2 := &ch.l2[r.XCD]
	start := l2.port.Take(now, max(int(r.Bytes), ch.chip.L2.BytesPerCycle/ch.chip.L2.RequestsPerCycle))
	done := start + int64(ch.chip.L2.Latency)
	line := l2.tags.Touch(r.key)
	ch.traffic.l2.Count(line != nil, r.Kind != memory.Load, int(r.Bytes))
	if line == nil {
		var evicted Line
		line, evicted = l2.tags.Fill(r.key, r.Streaming)
		if evicted&dirty != 0 {
			start = max(start, ch.writeBack(evicted.key(), now))
		}
		// A store needs no fetch: the line keeps a mask of the bytes written.
		if done = start + int64(ch.chip.L2.Latency); r.Kind != memory.Store {
			done = ch.fetch(r.key, now, max(start, l2.misses.Free()))
			l2.misses.Take(done)
		}
		line.SetReady(done)
	} else if r.Kind != memory.Store {
		done = line.Ready(done)
	}
	if r.Kind != memory.Load {
		*line |= dirty
	}
	if r.Repeats > 0 {
		done = ch.serialise(r, done)
	}
	return done
}

func (ch *channel) serialise(r *Request, done int64) int64 {
	line := &ch.atomics[r.key&Key(len(ch.atomics)-1)]
	if line.key == r.key {
		done = max(done, line.free)
	}
	each := int64(ch.chip.L2.AtomicCycles)
	*line = atomicLine{r.key, done + int64(r.Repeats)*each}
	return line.free - each
}

// fetch returns when a line that missed in L2 reaches the wave.
func (ch *channel) fetch(key Key, now, start int64) int64 {
	if ch.infinityCache == nil {
		return ch.readDRAM(now, start)
	}
	line, hit, accepted := ch.enterInfinityCache(key, false, now)
	start = max(start, accepted)
	if hit {
		return line.Ready(start + int64(ch.chip.InfinityCache.Latency))
	}
	done := ch.readDRAM(now, start)
	line.SetReady(done)
	return done
}

// writeBack returns when the levels below L2 have taken a dirty line. The
// Infinity Cache sits on the memory's side and holds no dirty data.
func (ch *channel) writeBack(key Key, now int64) int64 {
	accepted := ch.useDRAM(true, now)
	if ch.infinityCache == nil {
		return accepted
	}
	line, _, crossed := ch.enterInfinityCache(key, true, now)
	line.SetReady(crossed)
	return max(accepted, crossed)
}

func (ch *channel) flush(now int64) (done int64) {
	for i := range ch.l2 {
		for _, line := range ch.l2[i].tags.lines {
			if line&dirty != 0 {
				done = max(done, ch.writeBack(line.key(), now))
			}
		}
		ch.l2[i].tags.Clear()
	}
	return done
}

func (ch *channel) enterInfinityCache(key Key, write bool, now int64) (line *Line, hit bool, accepted int64) {
	accepted = ch.fabric.Take(now, ch.chip.L2.LineBytes)
	line = ch.infinityCache.Touch(key)
	ch.traffic.infinityCache.Count(line != nil, write, ch.chip.L2.LineBytes)
	if hit = line != nil; !hit {
		line, _ = ch.infinityCache.Fill(key, false)
	}
	return line, hit, accepted
}

func (ch *channel) readDRAM(now, start int64) int64 {
	done := max(start, ch.useDRAM(false, now), ch.dramQueue.Free()) + int64(ch.chip.DRAM.Latency)
	ch.dramQueue.Take(done)
	return done
}

func (ch *channel) useDRAM(write bool, now int64) int64 {
	ch.traffic.dram.Count(true, write, ch.chip.L2.LineBytes)
	return ch.dram.Take(now, ch.chip.L2.LineBytes)
}
