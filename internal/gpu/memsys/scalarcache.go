package memsys

import (
	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// A ScalarCache holds instructions or scalar data. A miss does not hold up
// later hits.
type ScalarCache struct {
	*chip.ScalarCache
	unit    *Unit
	tags    Tags
	served  Level
	lastSet hostcache.Span
	// present has a bit for each of the first lines of code that is known to be here.
	present [PresentLines / 64]uint64

	// The misses of this window, and who waits for them.
	requests []Request
	keys     []Key
	waiters  []waiter
}

// PresentLines is how many lines of code can skip the tags.
const PresentLines = 256

// A waiter is a fetch or a load that needs up to two of the window's requests.
type waiter struct {
	client  Client
	ticket  Ticket
	isFetch bool
	// done starts as the earliest that it can be.
	since, done int64
	requests    [2]int32
}

const noRequest = -1

// Fetch returns when the instruction at addr is there, and no sooner than
// earliest. If that is Never, the client is told later.
//
// If all the code fits, the order of use does not matter, and a line that has
// arrived skips the tags. Its number is then below PresentLines.
func (c *ScalarCache) Fetch(client Client, addr uint64, number uint32, now, earliest int64) int64 {
	hit := now + int64(c.Latency)
	word, bit := &c.present[number/64%uint32(len(c.present))], uint64(1)<<(number%64)
	if number < PresentLines && *word&bit != 0 {
		c.served[memory.Load].count(true, c.LineBytes)
		return max(earliest, hit)
	}
	done, request := c.lookUp(addr, now)
	if request != noRequest {
		c.waiters = append(c.waiters, waiter{client: client, isFetch: true, since: earliest, done: max(earliest, done), requests: [2]int32{request, noRequest}})
		return Never
	}
	if number < PresentLines && done == hit {
		*word |= bit
	}
	c.served[memory.Load].Waited += uint64(max(done-earliest, 0))
	return max(earliest, done)
}

// Access returns when a scalar memory instruction is done. If that is Never,
// the client is told later, with the ticket that the caller leaves at the pointer.
func (c *ScalarCache) Access(client Client, kind memory.Kind, control Control, lines []memory.Line, now int64) (int64, *Ticket) {
	wait := waiter{client: client, since: now, done: now + int64(c.Latency), requests: [2]int32{noRequest, noRequest}}
	switch {
	case len(lines) == 0 || control.AlwaysHits:
	case kind != memory.Load || control.Coherent:
		wait.requests[0] = c.send(lines[0].Addr(), now, kind)
	default:
		wait.done, wait.requests[0] = c.lookUp(lines[0].Addr(), now)
		if len(lines) > 1 {
			var done int64
			done, wait.requests[1] = c.lookUp(lines[len(lines)-1].Addr(), now)
			wait.done = max(wait.done, done)
		}
	}
	if wait.requests == [2]int32{noRequest, noRequest} {
		c.served[memory.Load].Waited += uint64(wait.done - now)
		return wait.done, nil
	}
	c.waiters = append(c.waiters, wait)
	return Never, &c.waiters[len(c.waiters)-1].ticket
}

// lookUp returns when a line's data is there, unless a request must be answered first.
func (c *ScalarCache) lookUp(addr uint64, now int64) (done int64, request int32) {
	key := KeyOf(addr, c.LineBytes)
	done = now + int64(c.Latency)
	first := c.tags.first(key)
	line, _, hit := c.tags.visit(first, key, false)
	c.lastSet = c.tags.place(first)
	served := &c.served[memory.Load]
	served.count(hit, c.LineBytes)
	if hit {
		for i, requested := range c.keys {
			if requested == key {
				served.Pending++
				return done, int32(i)
			}
		}
		if ready := line.Ready(done); ready > done {
			served.Pending++
			return ready, noRequest
		}
		return done, noRequest
	}
	request = c.send(addr, now, memory.Load)
	for range c.Prefetch {
		addr += uint64(c.LineBytes)
		if key := KeyOf(addr, c.LineBytes); c.tags.Peek(key) == nil {
			c.tags.Fill(key, false)
			c.send(addr, now, memory.Load)
		}
	}
	return done, request
}

func (c *ScalarCache) send(addr uint64, now int64, kind memory.Kind) int32 {
	c.unit.request(&c.requests, addr, now, c.LineBytes).Kind = kind
	c.served[kind].Requests++
	c.keys = append(c.keys, KeyOf(addr, c.LineBytes))
	return int32(len(c.requests) - 1)
}

func (c *ScalarCache) takeAnswers() {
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
		c.served[memory.Load].Waited += uint64(wait.done - wait.since)
		if wait.isFetch {
			wait.client.Arrived(wait.done)
		} else {
			wait.client.Done(wait.ticket, wait.done)
		}
	}
	c.requests, c.keys, c.waiters = c.requests[:0], c.keys[:0], c.waiters[:0]
}
