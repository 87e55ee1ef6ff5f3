package timed

import (
	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/sampler/record"
)

const maxSIMDs = 4

// A unit is a compute unit, or on RDNA a workgroup processor.
type unit struct {
	forecast hostcache.Forecast
	*model
	run *run
	// index counts the chip's units, and place is how a sample names this one.
	index  int
	place  record.HardwareID
	agenda *agenda

	// simds are the first of allSIMDs. The others never have work.
	simds    []simd
	allSIMDs [maxSIMDs]simd
	// queues holds the entries of the SIMDs' queues.
	queues    []int64
	ldsBuses  ldsBuses
	residents residents
	emulator  emulator
	memory    memsys.Unit
	events    observe.Stream
	outbox    outbox
}

// An agenda says when a unit has to run. Every window reads those of all units, so they lie side by side.
type agenda struct {
	unit *unit // nil until it has work
	// next is the first cycle at which something happens in the unit.
	next int64
	// exchangeAt, unless 0, is the end of the window whose outbox the unit waits to hand over.
	exchangeAt int64
	// sampled is set if the unit holds samples.
	sampled   bool
	resources *resources
}

// An outbox is what a unit has for the rest of the chip.
type outbox struct {
	releases []release
	fault    *dispatch.Fault
	// wrote is set if the unit's view of memory has writes to commit.
	wrote    bool
	requests memsys.Outbox
}

func newUnit(r *run, a *agenda, index int, place record.HardwareID) *unit {
	c := r.Chip
	u := &unit{model: r.model, run: r, index: index, place: place, agenda: a}
	u.simds = u.allSIMDs[:c.Unit.SIMDs]
	for i := range u.allSIMDs {
		u.allSIMDs[i].next = never
	}
	u.residents.unit, u.emulator = u, emulator{unit: u, view: r.Space.NewView()}
	u.memory.Init(r.Memory, index, place.Chiplet, r.Arch.Lanes())
	each := c.LDS.Queue + c.Address.Queue
	u.queues = make([]int64, len(u.simds)*each)
	for i := range u.simds {
		entries := u.queues[i*each:][:each]
		u.simds[i] = simd{
			next: never, nextWake: never, unit: u, id: uint8(i), cu: &u.memory.CUs[i*c.Unit.CUs/len(u.simds)],
			lds: u.newLDSPath(i, entries[:c.LDS.Queue]), vectorQueue: memsys.QueueIn(entries[c.LDS.Queue:]),
		}
	}
	u.events.Sampler = observe.NewSampler(r.Sampling, index, u.slot)
	if t := r.Timeline; t != nil && r.standIn(t.Unit) == index {
		t.SlotCycles, u.events.Timeline = u.slot, t
	}
	return u
}

// advance runs window after window, until the limit or until the outbox holds something.
func (u *unit) advance(w *worker, limit int64) {
	u.prefetch()
	u.emulator.worker, u.emulator.cold, u.events.Tally = w, true, &w.tally
	next, exchangeAt := u.agenda.next, int64(0)
	u.memory.TakeAnswers()
	// A wave whose last store is now done is released in this very window.
	if len(u.outbox.releases) == 0 {
		next = u.nextEvent()
	}
	for next < limit && exchangeAt == 0 {
		end := next - next%u.run.window + u.run.window
		u.runWindow(end)
		next, u.emulator.cold = u.nextEvent(), false
		if u.fillOutbox() {
			exchangeAt = end
		}
	}
	u.agenda.next, u.agenda.exchangeAt, u.agenda.sampled = next, exchangeAt, u.events.Sampler.Holds()
	u.makeForecast()
}

func (u *unit) runWindow(end int64) {
	u.memory.BeginWindow(end)
	ticks := &u.events.Sampler
	for now := u.nextIssue(); now < end && u.outbox.fault == nil; now = u.nextIssue() {
		if now >= ticks.Slot {
			u.tickBefore(now)
		}
		if arrivals := u.residents.arrivals; len(arrivals) > 0 && arrivals[0].at <= now {
			u.residents.admit(now)
		}
		if now >= ticks.Slot {
			u.tickAt(now)
		}
		for i := range &u.allSIMDs {
			if s := &u.allSIMDs[i]; s.next <= now {
				s.step(now)
			}
		}
	}
}

// nextIssue returns the next slot in which a wave starts or a SIMD has work.
func (u *unit) nextIssue() int64 {
	next := min(u.allSIMDs[0].next, u.allSIMDs[1].next, u.allSIMDs[2].next, u.allSIMDs[3].next)
	if arrivals := u.residents.arrivals; len(arrivals) > 0 {
		next = min(next, arrivals[0].at)
	}
	return next
}

func (u *unit) nextEvent() int64 { return min(u.nextIssue(), u.memory.Next()) }

// fillOutbox reports whether the window has left anything in it.
func (u *unit) fillOutbox() bool {
	o := &u.outbox
	requests := u.memory.Post(&o.requests)
	o.wrote = u.emulator.view.LogBytes() > 0
	return requests || o.wrote || len(o.releases) > 0 || o.fault != nil
}

// report ends the run with a fault, unless there is one already.
func (o *outbox) report(fault func() *dispatch.Fault) {
	if o.fault == nil {
		o.fault = fault()
	}
}
