package timed

import (
	"context"
	"errors"

	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/observe"
)

// never is the time of what is not yet known, or will not happen.
const never = memsys.Never

const (
	// windowsAtOnce is how many windows a unit that needs nothing from outside may
	// run at once, which keeps its registers in the host's cache.
	windowsAtOnce = 32
	// Less work than this in one window is not worth a second thread.
	sharedUnits, sharedRequests = 4, 256
	// firstDeadlockCheck counts windows in which no wave ended.
	firstDeadlockCheck = 256
)

// Config says what to run, and on what.
type Config struct {
	Chip      *chip.Chip
	Memory    *memsys.System
	Occupancy dispatch.Occupancy
	Pool      *parallel.Pool
	// Clock is the device's cycle count at the start.
	Clock int64

	Sampling *observe.Sampling // nil for none
	Timeline *observe.Timeline // nil for none
	Lift     Lift

	// Excerpt, if set, is run in place of the whole launch.
	Excerpt *Excerpt
	// Rehearsal says that what the run writes will be undone.
	Rehearsal bool
	// Suspect, if set, is shown the live waves when none has ended for long. Its error ends the run.
	Suspect func([]dispatch.Resident) error
}

// Lift removes limits that no chip parameter stands for.
type Lift struct {
	// Barriers lets waves pass barriers, which can change the results.
	Barriers bool
	// Fetch has every instruction ready when its wave wants it.
	Fetch bool
	// VALU has vector arithmetic, but for transcendentals, take neither a pipe nor time.
	VALU bool
	// Hits, if set, picks the loads that always hit in the nearest cache.
	Hits func(*emu.Op) bool
}

// parts returns how many Parts the run can tally.
func (c *Config) parts() int {
	if c.Excerpt == nil {
		return 1
	}
	return observe.NumParts
}

type run struct {
	*dispatch.Dispatch
	Config
	model  *model
	window int64
	// groups counts the workgroups to run.
	groups     int64
	weightUnit float64
	skippable  []int32
	dispatcher *dispatcher
	workers    []worker
	spare      spareWaves
	// used holds the units that have had work, in the order they first did.
	used, due, exchanging []*agenda
	written               []*memory.View
	// fruitless counts the windows since a wave last ended.
	fruitless int

	// tasks holds two methods, which would otherwise be allocated for every window.
	tasks struct{ advance, settle func(worker, task int) }
	// end is that of the window being run, and err what its commit met.
	end int64
	err error
}

// A worker holds what one thread's units share.
type worker struct {
	temps     *emu.Temps
	tally     observe.Tally
	coalescer memory.Coalescer
	chunks    [MaxChunks]Chunk
	spare     *dispatch.Wave
	waves     hostcache.Arena[wave]
	emulated  hostcache.Arena[dispatch.Wave]
	entries   hostcache.Arena[traceEntry]
	lines     hostcache.Arena[memory.Line]
	vgprs     hostcache.Arena[lanes.Vec]
	_         [128]byte // keeps the workers out of each other's cache lines
}

// Run times a launch.
func Run(ctx context.Context, d *dispatch.Dispatch, config Config) (*Result, error) {
	model, err := newModel(d, &config)
	if err != nil {
		return nil, err
	}
	r := &run{Dispatch: d, Config: config, model: model, workers: make([]worker, config.Pool.Threads())}
	r.window = max(int64(min(config.Memory.Lookahead(), config.Chip.Dispatch.ReleaseLatency))/r.model.slot, 1) * r.model.slot
	r.groups, r.weightUnit = d.Groups(), config.Excerpt.weightUnit()
	if config.Excerpt != nil {
		r.groups = int64(len(config.Excerpt.Picks))
		model.findLoops(d)
		r.skippable = model.skippable(d)
	}
	r.dispatcher = newDispatcher(r)
	r.tasks.advance, r.tasks.settle = r.advance, r.settle
	for i := range r.workers {
		r.workers[i].temps = emu.BorrowTemps()
		defer r.workers[i].temps.Return()
		r.workers[i].temps.Record = true
		r.workers[i].coalescer = memory.Coalescer{LineBytes: r.Chip.L1.LineBytes, TagBanks: r.Chip.Address.Quads * r.Chip.Address.LookupsPerCycle}
		r.workers[i].tally = observe.NewTally(len(r.model.ops) * config.parts())
	}
	for windows := 0; ; windows++ {
		start := r.nextEvent()
		if start >= never && r.dispatcher.finished < r.groups {
			return nil, errors.New("the scheduler has lost track of a wave; this is a bug in wavesim")
		} else if start >= never {
			return r.result(), nil
		}
		if windows%16 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		start -= start % r.window
		r.runUnits(start + r.window)
		if err := r.exchange(start); err != nil {
			r.Memory.Abandon(r.end)
			return nil, err
		}
	}
}

func (r *run) nextEvent() int64 {
	next := r.dispatcher.next()
	for _, a := range r.used {
		if a.exchangeAt > 0 {
			next = min(next, a.exchangeAt-1)
		} else {
			next = min(next, a.next)
		}
	}
	return next
}

func (r *run) runUnits(end int64) {
	r.dispatcher.place(end)
	r.due = r.due[:0]
	for _, a := range r.used {
		if a.exchangeAt == 0 && a.next < end {
			r.due = append(r.due, a)
		}
	}
	r.end = end
	r.Pool.Each(len(r.due), len(r.due) >= sharedUnits, r.tasks.advance)
}

func (r *run) advance(worker, i int) {
	if ahead := i + len(r.workers); ahead < len(r.due) {
		hostcache.Prefetch(hostcache.Of(&r.due[ahead].unit.forecast))
	}
	a, limit := r.due[i], r.end
	if !a.resources.mayReceive() {
		limit += windowsAtOnce * r.window
	}
	a.unit.advance(&r.workers[worker], limit)
}
