package timed

import (
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/memory"
	"github.com/wavesim/wavesim/sampler"
)

const maxSIMDs, maxCUs = 4, 2

// A unit is a compute unit, or on RDNA a workgroup processor.
type unit struct {
	forecast forecast
	// next is the first cycle at which something happens here.
	next int64
	// stop, unless 0, is the end of the window after which the unit waits for an exchange.
	stop int64

	model
	run     *run
	room    *room
	worker  *worker
	chiplet uint8
	// windowEnd ends the window being run.
	windowEnd int64
	// cold is set while the unit's registers are unlikely to be in the host's cache.
	cold bool
	// spreads is set once some script has outgrown the room in its wave.
	spreads bool

	simds           []simd
	pipes           []vectorPipe
	code, constants scalarCache
	// queues holds the entries of the SIMDs' queues.
	queues []int64

	residents
	news

	tick sampler.Tick
	// tickSlot is the issue slot in which the tick falls.
	tickSlot int64
	samples  []Sample
	traps    []trap
	timeline *Timeline
	usage    usage
}

// news is what a unit has for the rest of the chip.
type news struct {
	releases []release
	fault    *dispatch.Fault
	view     *memory.View
	wrote    bool
	// requests holds those of the instruction cache, of the scalar cache and of each vector pipe.
	requests [2 + maxCUs][]memsys.Request
}

func newUnit(r *run, room *room) *unit {
	c := r.Chip
	u := &unit{
		next: never, tickSlot: never, model: *r.model, run: r, room: room, chiplet: room.place.Chiplet, news: news{view: r.Space.NewView()},
		simds: make([]simd, c.Unit.SIMDs), pipes: make([]vectorPipe, c.Unit.CUs),
	}
	u.code = scalarCache{ScalarCache: &c.InstructionCache, unit: u, tags: *r.Memory.InstructionCache(room.index)}
	u.constants = scalarCache{
		ScalarCache: &c.ScalarCache, unit: u, tags: memsys.NewTags(c.ScalarCache.Bytes, c.ScalarCache.LineBytes, c.ScalarCache.Ways),
	}
	for i := range u.pipes {
		u.pipes[i] = newVectorPipe(u)
	}
	each := c.LDS.Queue + c.Address.Queue
	u.queues = make([]int64, len(u.simds)*each)
	for i := range u.simds {
		entries := u.queues[i*each:][:each]
		u.simds[i] = simd{
			next: never, nextWake: never, unit: u, id: uint8(i), pipe: &u.pipes[i*len(u.pipes)/len(u.simds)],
			ldsQueue: memsys.QueueIn(entries[:c.LDS.Queue]), vectorQueue: memsys.QueueIn(entries[c.LDS.Queue:]),
		}
	}
	if r.Timeline != nil && r.Timeline.Unit == room.index {
		u.timeline = r.Timeline
	}
	return u
}

// advance runs window after window, until the limit or until the unit has
// something for the rest of the chip.
func (u *unit) advance(w *worker, limit int64) {
	u.prefetch()
	u.worker, u.cold, u.next, u.stop = w, true, u.room.next, 0
	u.takeAnswers()
	for u.next < limit && u.stop == 0 {
		start := u.next - u.next%u.run.window
		u.windowEnd = start + u.run.window
		for i := range u.pipes {
			u.pipes[i].send()
		}
		u.runWindow()
		u.findNext()
		if u.hasNews() {
			u.stop = u.windowEnd
		}
		u.cold = false
	}
	u.room.next, u.room.stop, u.room.sampled = u.next, u.stop, len(u.samples) > 0
	u.makeForecast()
}

func (u *unit) runWindow() {
	now := u.nextIssue()
	for now < u.windowEnd && u.fault == nil {
		if now >= u.tickSlot {
			u.sampleBefore(now)
		}
		if len(u.arrivals) > 0 {
			u.admit(now)
		}
		if now >= u.tickSlot {
			u.sampleAt(now)
		}
		for i := range u.simds {
			if s := &u.simds[i]; s.next <= now {
				s.step(now)
			}
		}
		now = u.nextIssue()
	}
}

// nextIssue returns the next slot in which a wave starts or a SIMD has work.
func (u *unit) nextIssue() int64 {
	next := int64(never)
	if len(u.arrivals) > 0 {
		next = u.arrivals[0].at
	}
	for i := range u.simds {
		next = min(next, u.simds[i].next)
	}
	return next
}

func (u *unit) findNext() {
	u.next = u.nextIssue()
	for i := range u.pipes {
		u.next = min(u.next, u.pipes[i].resume)
	}
}

func (u *unit) hasNews() bool {
	u.requests[0], u.requests[1] = u.code.requests, u.constants.requests
	news := len(u.releases) + len(u.code.requests) + len(u.constants.requests)
	for i := range u.pipes {
		u.requests[2+i] = u.pipes[i].requests
		news += len(u.pipes[i].requests)
	}
	u.wrote = u.view.LogBytes() > 0
	return news > 0 || u.wrote || u.fault != nil
}

// handOver passes on the news of the window that begins at start.
func (u *unit) handOver(r *run, room *room, start int64) {
	for _, requests := range &u.requests {
		r.Memory.Add(requests, start)
	}
	room.hear(u.releases)
	u.releases = u.releases[:0]
	room.next, room.stop = room.stop, 0
}

func (u *unit) takeAnswers() {
	u.code.takeAnswers()
	u.constants.takeAnswers()
	for i := range u.pipes {
		u.pipes[i].takeAnswers()
	}
	// A wave whose last store is now done makes news in this very window.
	if len(u.releases) == 0 {
		u.findNext()
	}
}

// request adds a request to the shared caches to a list, and returns it.
func (u *unit) request(list *[]memsys.Request, addr uint64, cycle int64, bytes int) *memsys.Request {
	*list = append(*list, memsys.Request{})
	r := &(*list)[len(*list)-1]
	r.Cycle, r.Bytes, r.XCD = cycle, uint16(bytes), u.chiplet
	u.run.Memory.Route(r, addr)
	return r
}
