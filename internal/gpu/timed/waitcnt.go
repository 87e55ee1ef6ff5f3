package timed

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// counters are a wave's unfinished memory instructions, by wait counter.
type counters [traits.NumCounters]counter

type counter struct {
	pending []pending // oldest first
	// dropped counts those that have left pending.
	dropped uint32
	// unordered is set if they may finish in another order, and latest is no sooner than any does.
	unordered bool
	latest    int64
}

type pending struct {
	done int64 // never, until it is known
	op   int32
}

func (c *counters) reset() {
	for i := range c {
		c[i].pending, c[i].dropped, c[i].unordered, c[i].latest = c[i].pending[:0], 0, false, 0
	}
}

// raise counts an instruction, and returns its number. If its end is never, settle gives that later.
func (c *counter) raise(o *op, now, done int64) uint32 {
	count := len(c.pending)
	// Those that have finished are dropped only to make room, or all at once.
	if count > 0 && c.latest <= now {
		c.pending, c.dropped, c.unordered = c.pending[:0], c.dropped+uint32(count), false
	} else if count == cap(c.pending) {
		c.dropFinished(now)
	}
	c.unordered = c.unordered || done < c.latest || done == never
	c.latest = max(c.latest, done)
	c.pending = append(c.pending, pending{done, o.Index})
	return c.dropped + uint32(len(c.pending)-1)
}

func (c *counter) dropFinished(now int64) {
	finished := 0
	for finished < len(c.pending) && c.pending[finished].done <= now {
		finished++
	}
	c.pending = c.pending[:copy(c.pending, c.pending[finished:])]
	c.dropped += uint32(finished)
	c.latest, c.unordered = 0, false
	for _, p := range c.pending {
		c.unordered = c.unordered || p.done < c.latest || p.done == never
		c.latest = max(c.latest, p.done)
	}
}

// settle records when the instruction of a number is done.
func (c *counter) settle(number uint32, done int64) {
	c.pending[number-c.dropped].done = done
	if len(c.pending) == 1 {
		c.latest, c.unordered = done, false
	}
}

func (c *counters) allDone() (done int64) {
	for i := range c {
		for _, p := range c[i].pending {
			done = max(done, p.done)
		}
	}
	return done
}

// at returns the count in a cycle. Unless instructions overtake each other, one counts until all before it have ended.
func (c *counter) at(now int64, overtakes bool) (count int) {
	for _, p := range c.pending {
		if p.done > now || count > 0 && !overtakes {
			count++
		}
	}
	return count
}

// falls returns the instruction whose end brings the counter down to count.
// On some counters an instruction that ends overtakes those before it.
func (c *counter) falls(count int, overtakes bool) (last pending) {
	list := c.pending
	if len(list) <= count {
		return last
	}
	if !c.unordered {
		return list[len(list)-count-1]
	}
	if overtakes && count > 0 && !inOrder(list) {
		return overtaken(list, count)
	}
	for _, p := range list[:len(list)-count] {
		if p.done >= last.done {
			last = p
		}
	}
	return last
}

// overtaken is falls for scalar loads and LDS instructions, which overtake each other.
func overtaken(list []pending, count int) pending {
	var storage [64]pending
	list = append(storage[:0], list...)
	slices.SortStableFunc(list, func(a, b pending) int { return cmp.Compare(a.done, b.done) })
	return list[len(list)-count-1]
}

func inOrder(list []pending) bool {
	for i := 1; i < len(list); i++ {
		if list[i].done < list[i-1].done {
			return false
		}
	}
	return true
}

// counterWait returns when the counters let the wave's instruction go: an
// s_waitcnt its counts, and a memory instruction room in those it raises.
func (w *wave) counterWait() int64 {
	o := w.op
	var last pending
	for limited := o.limited; limited != 0; limited &= limited - 1 {
		which := bits.TrailingZeros8(limited)
		if c, count := &w.counters[which], int(o.limits[which]); len(c.pending) > count {
			if p := c.falls(count, w.simd.unit.waitCounters[which].OutOfOrder); p.done > last.done {
				last = p
			}
		}
	}
	w.Blamed = observe.NoBlame
	if last.done > w.Fetched {
		w.Blamed = last.op
	}
	return last.done
}
