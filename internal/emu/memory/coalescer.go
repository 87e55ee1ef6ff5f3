package memory

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/emu/loadstore"
)

// A Coalescer works out what vector accesses ask of an L1. Moving all lanes by a
// multiple of alikeBytes only moves the lines, and a kernel's lanes lie in few
// patterns, so it remembers its answers. They are the same whatever it has seen before.
type Coalescer struct {
	// TagBanks is 0 for an address unit that knows no quads.
	LineBytes, TagBanks int
	patterns            [1 << patternBits]*pattern
}

const alikeBytes, patternBits = 256, 6

// A pattern is where an access's lanes lie from each other.
type pattern struct {
	lanes     uint64
	size      int
	kind      Kind
	offsets   [64]uint32
	low, high uint32
	// answers are by the first lane's place in alikeBytes. Those with a bit in known hold for this pattern.
	known   uint64
	answers [64]answer
}

type answer struct {
	// lines are for an access whose first lane is at this address.
	addr  uint64
	lines []Line
	cost  QuadCost
}

// Coalesce appends the lines that an access sends on, and returns its cost.
func (c *Coalescer) Coalesce(lines []Line, a *Access) ([]Line, QuadCost) {
	if !a.unsorted {
		return c.work(lines, a)
	}
	p, seen := c.patternOf(a)
	if !seen {
		return c.work(lines, a)
	}
	addr, first := a.FirstAddress(), len(lines)
	place := addr % alikeBytes / (alikeBytes / 64)
	known := &p.answers[place]
	if p.known>>place&1 == 0 || (addr-known.addr)%alikeBytes != 0 {
		known.lines, known.cost = c.work(known.lines[:0], a)
		known.addr, p.known = addr, p.known|1<<place
	}
	lines = append(lines, known.lines...)
	for i, moved := first, Line(addr-known.addr); i < len(lines); i++ {
		lines[i] += moved
	}
	return lines, known.cost
}

func (c *Coalescer) patternOf(a *Access) (p *pattern, seen bool) {
	first, last := bits.TrailingZeros64(a.Lanes)&63, (bits.Len64(a.Lanes)-1)&63
	hash := (a.offsets[last] - a.offsets[first] + uint32(a.Lanes^a.Lanes>>32) + uint32(a.Size) + uint32(a.Kind)<<8) * 0x9e3779b1
	slot := &c.patterns[hash>>(32-patternBits)]
	if *slot == nil {
		*slot = new(pattern)
	}
	p = *slot
	moved := a.offsets[first] - p.offsets[first]
	// Offsets that wrap round lie otherwise than they seem to.
	if p.lanes == a.Lanes && p.size == a.Size && p.kind == a.Kind && p.low+moved <= p.high+moved &&
		loadstore.IsShifted(&a.offsets, &p.offsets, moved, a.Lanes) {
		return p, true
	}
	p.lanes, p.size, p.kind, p.offsets, p.known = a.Lanes, a.Size, a.Kind, a.offsets, 0
	p.low, p.high = loadstore.Span(&a.offsets, a.Lanes)
	return p, false
}

func (c *Coalescer) work(lines []Line, a *Access) ([]Line, QuadCost) {
	if a.Kind == Load {
		lines = a.AppendLines(lines, c.LineBytes)
	} else {
		lines = a.AppendWrites(lines, c.LineBytes)
	}
	if c.TagBanks == 0 {
		return lines, QuadCost{Requests: bits.OnesCount64(a.Lanes)}
	}
	return lines, a.QuadCost(c.LineBytes, c.TagBanks)
}
