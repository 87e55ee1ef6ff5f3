// Package memsys times memory, and holds no data. A Unit is the part inside a
// compute unit: LDS banks, the address unit, the vector L1 and the scalar and
// instruction caches. The System is the part that units share: each XCD's L2, the
// Infinity Cache and DRAM. There, addresses are interleaved over channels that
// share nothing, so channels can be served in parallel.
package memsys

import (
	"math/bits"
	"slices"

	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// MaxWindow is the most cycles that one batch of requests may span.
const MaxWindow = 256

// Request is one line's trip from a compute unit and back.
type Request struct {
	Cycle     int64
	Done      int64 // set by Serve
	Bytes     uint16
	XCD       uint8
	Kind      memory.Kind
	Streaming bool

	// A write is made of so many pieces, and touches some quarters of its line in L2, perhaps in part.
	pieces, quarters, seams uint8
	deviceScope             bool
	// fence asks for the dirty lines to be written back.
	fence bool
	// joins is set for a read that follows one of the same line in L2 without a stall, so that they count as one.
	joins bool

	channel uint8
	key     Key // within the channel
}

// requests returns how many the hardware sends for the line.
func (r *Request) requests() int { return max(int(r.pieces), 1) }

// System is the shared memory of one chip. Its contents outlive a launch.
type System struct {
	chip     *chip.Chip
	channels []*channel
	epoch    int64
	byCycle  [MaxWindow][]waiting
	pending  int
	// Of all that is in a unit, only these outlive a launch.
	code, pages []Tags // by unit, and by CU
}

// New returns a system with empty caches.
func New(c *chip.Chip) *System {
	s := &System{chip: c, code: make([]Tags, c.Units()), pages: make([]Tags, c.ComputeUnits)}
	lines := make([]Line, (c.XCDs*c.L2.Bytes+c.InfinityCache.Bytes)/c.L2.LineBytes+(c.XCDs+1)*c.L2.Channels)
	allocate := func(n int) (taken []Line) {
		taken, lines = lines[:n], lines[n:]
		return taken
	}
	for range c.L2.Channels {
		s.channels = append(s.channels, newChannel(c, allocate))
	}
	return s
}

// lasting returns, for a new launch, a cache that keeps its contents.
func lasting(kept *Tags, bytes, lineBytes int, policy chip.Policy) Tags {
	if kept.lines == nil {
		*kept = NewTags(bytes, lineBytes, policy)
	}
	kept.Settle()
	return *kept
}

// Lookahead returns the least time from a request to its answer.
func (s *System) Lookahead() int {
	least := min(s.chip.L2.Latency, s.chip.DRAM.Latency, MaxWindow)
	if s.chip.InfinityCache.Bytes > 0 {
		least = min(least, s.chip.InfinityCache.Latency)
	}
	return least
}

// route prepares a request for an address.
func (s *System) route(r *Request, addr uint64) {
	const channelBits = 4 // of most chips
	key := fold(lineNumber(addr, s.chip.L2.LineBytes), keyBits+channelBits)
	row, _ := divide(key, uint32(len(s.channels)))
	if shift := s.chip.L2.ChannelHashBits & 31; shift > 0 {
		key += row + row>>shift + row>>shift>>shift
	}
	_, channel := divide(key, uint32(len(s.channels)))
	r.channel = uint8(channel)
	r.key = Key(fold(uint64(row), keyBits))
}

// divide spares the usual powers of two a division.
func divide(n, by uint32) (quotient, remainder uint32) {
	if by&(by-1) == 0 {
		return n >> (bits.TrailingZeros32(by) & 31), n & (by - 1)
	}
	return n / by, n % by
}

// Preload puts a range into every L2, as if it had been read long ago.
func (s *System) Preload(addr, size uint64) {
	s.eachLine(addr, min(size, uint64(s.chip.L2.Bytes)), func(ch *channel, key Key) {
		for i := range ch.l2 {
			tags := &ch.l2[i].tags
			if line, _, hit := tags.visit(tags.first(key), key, false); !hit {
				line.SetReady(s.epoch)
			}
		}
	})
}

// Evict takes a range out of every cache, as if the host had just written it.
func (s *System) Evict(addr, size uint64) {
	s.eachLine(addr, size, func(ch *channel, key Key) {
		for i := range ch.l2 {
			ch.l2[i].tags.Drop(key)
		}
		if ch.below.cache != nil {
			ch.below.cache.Drop(key)
		}
	})
}

func (s *System) eachLine(addr, size uint64, visit func(*channel, Key)) {
	line, end := uint64(s.chip.L2.LineBytes), addr+size
	for addr &^= line - 1; addr < end; addr += line {
		var r Request
		s.route(&r, addr)
		visit(s.channels[r.channel], r.key)
	}
}

// Add takes requests of the window that begins at start. Those of one cycle
// are served in the order added.
func (s *System) Add(outbox *Outbox, start int64) {
	for _, requests := range outbox {
		for i := range requests {
			r := &requests[i]
			at := &s.byCycle[r.Cycle-start]
			*at = append(*at, waiting{Request: r, key: r.key, xcd: r.XCD, channel: r.channel})
		}
		s.pending += len(requests)
	}
}

// Sort hands the added requests to their channels, and returns their number.
func (s *System) Sort() int {
	total := s.pending
	for i := 0; s.pending > 0; i++ {
		for _, r := range s.byCycle[i] {
			ch := s.channels[r.channel]
			ch.waiting = append(ch.waiting, r)
		}
		s.pending -= len(s.byCycle[i])
		s.byCycle[i] = s.byCycle[i][:0]
	}
	return total
}

// Channels returns the number of channels.
func (s *System) Channels() int { return len(s.channels) }

const prefetchDistance = 8

// Serve answers one channel's requests.
func (s *System) Serve(index int) {
	ch := s.channels[index]
	waiting := ch.waiting
	for i := range min(prefetchDistance, len(waiting)) {
		ch.locate(&waiting[i])
	}
	for i := range waiting {
		if i+prefetchDistance < len(waiting) {
			ch.locate(&waiting[i+prefetchDistance])
		}
		w := &waiting[i]
		w.Done = ch.serve(w, w.Cycle+s.epoch) - s.epoch
	}
	ch.waiting = ch.waiting[:0]
}

// Flush does to the L2s what the chip ends a launch with, from a cycle, and returns when that is done.
func (s *System) Flush(cycle int64) int64 {
	done := cycle + s.epoch
	for _, ch := range s.channels {
		done = max(done, ch.endLaunch(cycle+s.epoch))
	}
	return done - s.epoch
}

// Finish ends a launch of some length, and adds what its levels served.
// The next launch counts its cycles from zero again.
func (s *System) Finish(cycles int64, total *Usage) {
	s.epoch += cycles + s.chip.Cycles(s.chip.LaunchGapNS)
	for _, ch := range s.channels {
		ch.moveTo(total)
	}
}

// Abandon ends a launch that stopped at a cycle, with requests under way.
func (s *System) Abandon(cycle int64) {
	// By then every port and queue has served what it had booked.
	const drained = 1 << 20
	s.Sort()
	for _, ch := range s.channels {
		ch.waiting = ch.waiting[:0]
	}
	s.Finish(cycle+drained, new(Usage))
}

// Clone returns a system whose caches hold the same, between launches. The clone of nil is nil.
func (s *System) Clone() *System {
	if s == nil {
		return nil
	}
	clone := New(s.chip)
	clone.epoch = s.epoch
	for i, ch := range s.channels {
		to := clone.channels[i]
		for xcd := range ch.l2 {
			to.l2[xcd].tags.copyFrom(&ch.l2[xcd].tags)
			to.l2[xcd].dirtied = slices.Clone(ch.l2[xcd].dirtied)
		}
		if ch.below.cache != nil {
			to.below.cache.copyFrom(ch.below.cache)
		}
	}
	for i := range s.code {
		clone.code[i].copyFrom(&s.code[i])
	}
	for i := range s.pages {
		clone.pages[i].copyFrom(&s.pages[i])
	}
	return clone
}
