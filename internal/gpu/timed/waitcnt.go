package timed

import (
	"cmp"
	"slices"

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

// A ticket names one instruction on one of a wave's counters.
type ticket struct {
	wave    *wave
	number  uint32
	counter traits.Counter
}

func (c *counters) reset() {
	for i := range c {
		c[i] = counter{pending: c[i].pending[:0]}
	}
}

// raise counts an instruction, and returns its number for a ticket.
func (c *counters) raise(which traits.Counter, o *op, now, done int64) uint32 {
	counter := &c[which]
	count := len(counter.pending)
	// Those that have finished are dropped only to make room, or all at once.
	if count > 0 && counter.latest <= now {
		counter.pending, counter.dropped, counter.unordered = counter.pending[:0], counter.dropped+uint32(count), false
	} else if count == cap(counter.pending) {
		counter.dropFinished(now)
	}
	counter.unordered = counter.unordered || done < counter.latest || done == never
	counter.latest = max(counter.latest, done)
	counter.pending = append(counter.pending, pending{done, o.index})
	return counter.dropped + uint32(len(counter.pending)-1)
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

// open counts the wave's instruction, whose end is not yet known.
func (w *wave) open(which traits.Counter, now int64) ticket {
	return ticket{w, w.counters.raise(which, w.op, now, never), which}
}

// close records when the instruction is done.
func (t ticket) close(done int64) {
	counter := &t.wave.counters[t.counter]
	counter.pending[t.number-counter.dropped].done = done
	if len(counter.pending) == 1 {
		counter.latest, counter.unordered = done, false
	}
	t.wave.reconsider()
}

func (c *counters) allDone() (done int64) {
	for i := range c {
		done = max(done, c.falls(traits.Counter(i), 0).done)
	}
	return done
}

// falls returns the instruction whose end brings a counter down to count.
func (c *counters) falls(which traits.Counter, count int) (last pending) {
	list := c[which].pending
	if len(list) <= count {
		return last
	}
	if !c[which].unordered {
		return list[len(list)-count-1]
	}
	if which == traits.LGKM && count > 0 && !inOrder(list) {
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
	var room [64]pending
	list = append(room[:0], list...)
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
	for which := range traits.Counter(traits.NumCounters) {
		if count := int(o.limits[which]); len(w.counters[which].pending) > count {
			if p := w.counters.falls(which, count); p.done > last.done {
				last = p
			}
		}
	}
	if w.blamed = noBlame; last.done > w.fetched {
		w.blamed = last.op
	}
	return last.done
}
