package timed

import (
	"github.com/wavesim/wavesim/internal/chip"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/internal/host"
	"github.com/wavesim/wavesim/internal/memory"
	"github.com/wavesim/wavesim/sampler/truth"
)

// A scalarCache holds instructions or scalar data. A miss does not hold up
// later hits.
type scalarCache struct {
	*chip.ScalarCache
	unit    *unit
	tags    memsys.Tags
	traffic truth.Traffic
	lastSet host.Span
	// settled has a bit for each of the first lines of code that is known to be here.
	// It is used only if all the code fits, so that the order of use does not matter.
	settled [4]uint64

	// The misses of this window, and who waits for them.
	requests []memsys.Request
	keys     []memsys.Key
	waiters  []waiter
}

// A waiter is a fetch or a load that needs up to two of the window's requests.
type waiter struct {
	ticket
	isFetch  bool
	done     int64
	requests [2]int32
}

const noRequest = -1

// fetch delays a wave until the line of its instruction is here.
func (c *scalarCache) fetch(w *wave, now int64) {
	word, bit := &c.settled[w.line/64%uint32(len(c.settled))], uint64(1)<<(w.line%64)
	known := w.line < c.unit.settledLines
	if known && *word&bit != 0 {
		c.traffic.Count(true, false, c.LineBytes)
		w.fetched = max(w.fetched, c.unit.onSlot(now+int64(c.Latency)))
		return
	}
	done, request := c.lookUp(w.op.source.Addr, now)
	if known && request == noRequest && done == now+int64(c.Latency) {
		*word |= bit
	}
	if done > w.fetched {
		w.fetched = c.unit.onSlot(done)
	}
	if request != noRequest {
		c.waiters = append(c.waiters, waiter{ticket{wave: w}, true, w.fetched, [2]int32{request, noRequest}})
		w.fetched = never
	}
}

// load times a scalar memory instruction.
func (c *scalarCache) load(w *wave, n *note, now int64) {
	wait := waiter{done: now + int64(c.Latency), requests: [2]int32{noRequest, noRequest}}
	switch lines := w.takeLines(n); {
	case len(lines) == 0 || w.op.alwaysHits:
	case n.kind != memory.Load || w.op.Coherent:
		wait.requests[0] = c.send(lines[0].Addr(), now, n.kind)
	default:
		wait.done, wait.requests[0] = c.lookUp(lines[0].Addr(), now)
		if len(lines) > 1 {
			var done int64
			done, wait.requests[1] = c.lookUp(lines[len(lines)-1].Addr(), now)
			wait.done = max(wait.done, done)
		}
	}
	if wait.requests == [2]int32{noRequest, noRequest} {
		w.counters.raise(traits.LGKM, w.op, now, wait.done)
		return
	}
	wait.ticket = w.open(traits.LGKM, now)
	c.waiters = append(c.waiters, wait)
}

// lookUp returns when a line's data is there, unless a request must be answered first.
func (c *scalarCache) lookUp(addr uint64, now int64) (done int64, request int32) {
	key := memsys.KeyOf(addr, c.LineBytes)
	done = now + int64(c.Latency)
	line := c.tags.Touch(key)
	c.lastSet = c.tags.Place(key)
	c.traffic.Count(line != nil, false, c.LineBytes)
	if line != nil {
		for i, requested := range c.keys {
			if requested == key {
				return done, int32(i)
			}
		}
		return line.Ready(done), noRequest
	}
	c.tags.Fill(key, false)
	request = c.send(addr, now, memory.Load)
	for range c.Prefetch {
		addr += uint64(c.LineBytes)
		if key := memsys.KeyOf(addr, c.LineBytes); c.tags.Peek(key) == nil {
			c.tags.Fill(key, false)
			c.send(addr, now, memory.Load)
		}
	}
	return done, request
}

func (c *scalarCache) send(addr uint64, now int64, kind memory.Kind) int32 {
	c.unit.request(&c.requests, addr, now, c.LineBytes).Kind = kind
	c.keys = append(c.keys, memsys.KeyOf(addr, c.LineBytes))
	return int32(len(c.requests) - 1)
}

func (c *scalarCache) takeAnswers() {
	for i, key := range c.keys {
		if line := c.tags.Peek(key); line != nil {
			line.SetReady(c.requests[i].Done)
		}
	}
	for _, wait := range c.waiters {
		for _, request := range wait.requests {
			if request != noRequest {
				wait.done = max(wait.done, c.requests[request].Done)
			}
		}
		if wait.isFetch {
			wait.wave.fetched = c.unit.onSlot(wait.done)
			wait.wave.reconsider()
		} else {
			wait.close(wait.done)
		}
	}
	c.requests, c.keys, c.waiters = c.requests[:0], c.keys[:0], c.waiters[:0]
}
