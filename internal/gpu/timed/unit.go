package timed

import (
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/memory"
	"github.com/wavesim/wavesim/sampler"
)

const maxSIMDs = 4

// A unit is a compute unit, or on RDNA a workgroup processor.
type unit struct {
	// next is the first cycle at which something happens here, and limit the
	// cycle up to which the unit may run by itself.
	next, limit int64
	// stop, unless 0, is the end of the window after which the unit waits for an exchange.
	stop int64

	model
	run    *run
	room   *room
	worker *worker
	// windowEnd ends the window being run.
	windowEnd int64

	simds           []simd
	pipes           []vectorPipe
	code, constants scalarCache
	view            *memory.View

	residents
	releases []release
	fault    *dispatch.Fault

	tick sampler.Tick
	// tickSlot is the issue slot in which the tick falls.
	tickSlot int64
	samples  []Sample
	traps    []trap
	timeline *Timeline
	usage    usage
}

func newUnit(r *run, room *room) *unit {
	c := r.Chip
	u := &unit{
		next: never, tickSlot: never, model: *r.model, run: r, room: room, view: r.Space.NewView(),
		simds: make([]simd, c.Unit.SIMDs), pipes: make([]vectorPipe, c.Unit.CUs),
	}
	u.code = scalarCache{ScalarCache: &c.InstructionCache, unit: u, tags: *r.Memory.InstructionCache(room.index)}
	u.constants = scalarCache{
		ScalarCache: &c.ScalarCache, unit: u, tags: memsys.NewTags(c.ScalarCache.Bytes, c.ScalarCache.LineBytes, c.ScalarCache.Ways),
	}
	for i := range u.pipes {
		u.pipes[i] = newVectorPipe(u)
	}
	for i := range u.simds {
		u.simds[i] = simd{
			next: never, nextWake: never, unit: u, id: uint8(i), pipe: &u.pipes[i*len(u.pipes)/len(u.simds)],
			ldsQueue: memsys.NewQueue(c.LDS.Queue), vectorQueue: memsys.NewQueue(c.Address.Queue),
		}
	}
	if r.Timeline != nil && r.Timeline.Unit == room.index {
		u.timeline = r.Timeline
	}
	return u
}

// advance runs window after window, until the limit or until the unit has
// something for the rest of the chip.
func (u *unit) advance(w *worker) {
	u.worker = w
	u.prefetch()
	u.takeAnswers()
	for u.next < u.limit {
		start := u.next - u.next%u.run.window
		u.windowEnd = start + u.run.window
		for i := range u.pipes {
			u.pipes[i].send()
		}
		u.runWindow()
		u.findNext()
		if u.hasNews() {
			u.stop = u.windowEnd
			return
		}
	}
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
	news := len(u.releases) + len(u.code.requests) + len(u.constants.requests) + u.view.LogBytes()
	for i := range u.pipes {
		news += len(u.pipes[i].requests)
	}
	return news > 0 || u.fault != nil
}

// handOver passes on the news of the window that begins at start.
func (u *unit) handOver(start int64) {
	memory := u.run.Memory
	memory.Add(u.code.requests, start)
	memory.Add(u.constants.requests, start)
	for i := range u.pipes {
		memory.Add(u.pipes[i].requests, start)
	}
	u.room.hear(u.releases)
	u.releases = u.releases[:0]
	u.next, u.stop = u.stop, 0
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

// request prepares a request to the shared caches.
func (u *unit) request(addr uint64, cycle int64, bytes int) memsys.Request {
	r := memsys.Request{Cycle: cycle, Bytes: uint16(bytes), XCD: u.room.place.Chiplet}
	u.run.Memory.Route(&r, addr)
	return r
}
