// Package functional runs a dispatch for its results alone.
//
// Workgroups are dealt to a fixed number of runners, whatever the number of
// threads. Each runner executes a stretch of instructions on its own view of
// memory, and then all commit in order, so the results never depend on the host.
package functional

import (
	"context"
	"slices"

	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

const (
	maxRunners = 64
	// stretch is the instructions that a runner executes between commits.
	stretch = 8192
	// patience is the stretches in which a runner may finish nothing before it
	// starts a further workgroup, in case the running ones wait for that.
	patience = 64
	// firstDeadlockCheck counts stretches in which no workgroup ended.
	firstDeadlockCheck = 16
	// runawayCheck is the instructions without an ended workgroup after which
	// one is run alone: many looping waves would take too long to reach the limit.
	// With fewer runners that costs more and gains less, so it comes later.
	runawayCheck = 1 << 25
	// sharedInstructions is the least work in a stretch that is worth a second thread.
	sharedInstructions = 2048
)

// Config says what to run, and on what.
type Config struct {
	// Resident is how many workgroups the chip holds at once. So many can wait for each other.
	Resident int64
	Pool     *parallel.Pool
	// Sizes, if set, has an entry for each workgroup, which is filled when that ends.
	Sizes []Size
	// Most, unless 0, is the wave-instructions past which the run is given up.
	Most int64
}

// A Size counts the instructions of a workgroup, and of its longest wave.
type Size struct{ Total, Longest float32 }

// Run runs the workgroups and returns their wave-instructions.
func Run(ctx context.Context, d *dispatch.Dispatch, config Config) (int64, error) {
	runners := newRunners(d, config)
	temps := make([]*emu.Temps, config.Pool.Threads())
	for i := range temps {
		temps[i] = emu.BorrowTemps()
		defer temps[i].Return()
	}
	var executed, ended, executedAtEnding int64
	idle, share, suspected := 0, false, false
	step := func(worker, i int) { runners[i].runStretch(temps[worker]) }
	for len(runners) > 0 && (config.Most == 0 || executed <= config.Most) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		config.Pool.Each(len(runners), share, step)
		before, endedBefore := executed, ended
		for _, r := range runners {
			if r.fault != nil {
				return 0, r.fault
			}
			d.Commit(r.view)
			executed, ended = executed+int64(r.executed), ended+int64(r.ended)
		}
		share = executed-before >= sharedInstructions
		runners = slices.DeleteFunc(runners, (*runner).done)
		if d.Between != nil {
			if err := d.Between(false); err != nil {
				return 0, err
			}
		}
		if idle++; ended > endedBefore {
			idle, executedAtEnding = 0, executed
			if d.Progress != nil {
				d.Progress(ended, d.Groups())
			}
		}
		if idle >= firstDeadlockCheck && idle&(idle-1) == 0 {
			if fault := hang(d, runners); fault != nil {
				return 0, fault
			}
		}
		if !suspected && executed-executedAtEnding > runawayCheck*maxRunners/int64(max(len(runners), 1)) {
			suspected = true
			if err := FindRunaway(ctx, d, residents(runners)); err != nil {
				return 0, err
			}
		}
	}
	return executed, nil
}

func newRunners(d *dispatch.Dispatch, config Config) []*runner {
	count := min(d.Groups(), config.Resident, maxRunners)
	wait, toPoll := patience, findPolls(d.Code)
	if toPoll != nil {
		wait = 1
	}
	runners := make([]*runner, count)
	for i := range count {
		runners[i] = &runner{
			Dispatch: d, view: d.Space.NewView(), groups: d.Groups(), sizes: config.Sizes, next: i, stride: count,
			room: int((config.Resident - i + count - 1) / count), patience: wait, toPoll: toPoll,
		}
	}
	return runners
}

// A runner executes every stride-th workgroup.
type runner struct {
	*dispatch.Dispatch
	view           *memory.View
	groups         int64
	sizes          []Size
	next, stride   int64
	room, patience int
	toPoll         pollDistances

	running, spare []*group
	fruitless      int
	clock          uint64

	// The outcome of the last stretch.
	executed, ended int
	fault           *dispatch.Fault
}

func (r *runner) done() bool { return len(r.running) == 0 && r.next >= r.groups }

func (r *runner) canStart() bool { return r.next < r.groups && len(r.running) < r.room }

func (r *runner) start() {
	var g *group
	if last := len(r.spare) - 1; last >= 0 {
		g, r.spare = r.spare[last], r.spare[:last]
	} else {
		g = newGroup(r.Dispatch)
		g.toPoll = r.toPoll
	}
	g.start(r.next, r.view)
	r.running = append(r.running, g)
	r.next += r.stride
}

func (r *runner) runStretch(temps *emu.Temps) {
	r.executed, r.ended = 0, 0
	r.clock += stretch
	if r.fruitless++; r.fruitless > r.patience && r.canStart() {
		r.fruitless = 0
		r.start()
	}
	for i := 0; r.executed < stretch; {
		if i == len(r.running) {
			if !r.canStart() {
				return
			}
			r.start()
			continue
		}
		g := r.running[i]
		var executed int
		if executed, r.fault = g.run(stretch-r.executed, temps, r.clock); r.fault != nil {
			return
		}
		r.executed += executed
		switch {
		case g.live == 0:
			r.running, r.spare = slices.Delete(r.running, i, i+1), append(r.spare, g)
			r.ended, r.fruitless = r.ended+1, 0
			if r.sizes != nil {
				r.sizes[g.Number] = g.size()
			}
		case r.executed >= stretch:
			r.running = append(slices.Delete(r.running, i, i+1), g)
		default:
			i++
		}
	}
}

func residents(runners []*runner) (waves []dispatch.Resident) {
	for _, r := range runners {
		for _, g := range r.running {
			waves = g.appendResidents(waves)
		}
	}
	return waves
}

func hang(d *dispatch.Dispatch, runners []*runner) *dispatch.Fault {
	waves := residents(runners)
	if fault := d.Endless(waves); fault != nil || slices.ContainsFunc(runners, (*runner).canStart) {
		return fault
	}
	var unstarted int64
	for _, r := range runners {
		unstarted += max(r.groups-r.next+r.stride-1, 0) / r.stride
	}
	return d.Deadlock(waves, unstarted)
}
