package functional

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

const (
	// pollLimit is how often a workgroup may poll memory that it leaves
	// unchanged before it is taken to wait for another.
	pollLimit = 1 << 16
	// favouredStretches is how many stretches of each 64 start with the first
	// wave, so that a runaway reaches the limit without all its siblings doing so too.
	favouredStretches = 63
	fasterClock       = 64
)

// A Trial is what one workgroup does when it runs alone.
type Trial struct {
	Number int64
	// Counts holds the executions of each op, and Lengths of each wave.
	Counts, Lengths []int64
	Instructions    int64
	// Scattered counts the cache lines beyond those that whole waves of the widest access would touch.
	Scattered int64
	Footprint Footprint
	// Polls counts the executions of ops that can see what other workgroups write.
	Polls int64
	// Dependent is set if the workgroup waits for others or for the clock, or shares out work.
	Dependent bool
	Fault     *dispatch.Fault
	// Runaway says that the Fault is a wave that passed the limit, or never can end.
	Runaway bool
}

func (t *Trier) count(first, ops int, executed int64) {
	const denseLines = 8
	for op := first; op < first+ops; op++ {
		t.trial.Counts[op]++
	}
	if t.temps.Access.Spaces&^memory.LDS == 0 {
		return
	}
	t.lines, _ = t.coalescer.Coalesce(t.lines[:0], &t.temps.Access)
	t.trial.Scattered += int64(max(len(t.lines)-denseLines, 0))
	t.sample = appendSampled(t.sample[:0], t.lines)
	for _, addr := range t.sample {
		t.trial.Footprint.add(addr, executed)
	}
}

// NewTrier returns a Trier for a dispatch.
func NewTrier(d *dispatch.Dispatch) *Trier {
	t := &Trier{Dispatch: d.Unwatched(), view: d.Space.NewView(), coalescer: memory.Coalescer{LineBytes: SampledLineBytes}}
	t.group = newGroup(t.Dispatch)
	t.group.watch = t.count
	for i := range d.Traits {
		if d.Traits[i].Polls {
			t.polling = append(t.polling, i)
		}
	}
	return t
}

// Try runs one workgroup, unchecked and untraced, and restores memory afterwards.
func (t *Trier) Try(ctx context.Context, number int64) (Trial, error) {
	t.temps, t.clockRate = emu.BorrowTemps(), 1
	defer t.temps.Return()
	defer t.journal.Undo()
	trial, err := t.run(ctx, number)
	trial.Polls = t.polls(trial.Counts)
	if err != nil || trial.Dependent || trial.Runaway || trial.Polls == 0 && !t.readsClock(&trial) {
		return trial, err
	}
	// The second time, a workgroup finds a shared queue empty, and a wait for a faster clock over sooner.
	t.clockRate = fasterClock
	again, err := t.run(ctx, number)
	trial.Dependent = trial.Fault != nil || again.Instructions < trial.Instructions/2 ||
		trial.Polls == 0 && again.Instructions != trial.Instructions
	return trial, err
}

func (t *Trier) readsClock(trial *Trial) bool {
	for i, count := range trial.Counts {
		if in := t.Ops[i].Inst; count > 0 && in != nil && traits.MayReadClock(in) {
			return true
		}
	}
	return false
}

// FindRunaway tries the workgroup of the wave that has run longest again, alone.
// Only a runaway is believed: memory has changed since the group started.
func FindRunaway(ctx context.Context, d *dispatch.Dispatch, waves []dispatch.Resident) error {
	if len(waves) == 0 || d.LDSOrder == dispatch.InTimeOrder {
		return nil
	}
	longest := slices.MaxFunc(waves, func(a, b dispatch.Resident) int { return cmp.Compare(a.Executed, b.Executed) })
	trial, err := NewTrier(d).Try(ctx, longest.Group.Number)
	if err == nil && trial.Runaway {
		return trial.Fault
	}
	return err
}

// A Trier runs workgroups alone, one after another.
type Trier struct {
	*dispatch.Dispatch
	group   *group
	view    *memory.View
	temps   *emu.Temps
	journal memory.Journal
	polling []int
	// clockRate is the cycles that pass for each instruction.
	clockRate uint64

	trial     *Trial
	coalescer memory.Coalescer
	lines     []memory.Line
	sample    []uint64
}

func (t *Trier) polls(counts []int64) (total int64) {
	for _, op := range t.polling {
		total += counts[op]
	}
	return total
}

// TryApart runs workgroups on several threads, each on a view that is never committed.
// A trial is nil if that is not enough, and the workgroup is one for Try.
func TryApart(ctx context.Context, d *dispatch.Dispatch, pool *parallel.Pool, numbers []int64) []*Trial {
	trials := make([]*Trial, len(numbers))
	var failed atomic.Bool
	pool.Each(len(numbers), true, func(_, i int) {
		if !failed.Load() && ctx.Err() == nil {
			trials[i] = NewTrier(d).runApart(numbers[i])
			failed.CompareAndSwap(false, trials[i] == nil)
		}
	})
	return trials
}

func (t *Trier) runApart(number int64) *Trial {
	const mostRounds, mostLogBytes = 1024, 4 << 20
	t.temps, t.clockRate = emu.BorrowTemps(), 1
	defer t.temps.Return()
	trial := t.start(number)
	for round := 1; t.group.live > 0; round++ {
		t.runRound(round)
		if trial.Fault != nil || t.polls(trial.Counts) > 0 || t.view.AwaitsReplies() || round > mostRounds || t.view.LogBytes() > mostLogBytes {
			return nil
		}
	}
	if t.finish(); t.readsClock(trial) {
		return nil
	}
	return trial
}

func (t *Trier) start(number int64) *Trial {
	t.trial, t.temps.Record = &Trial{Number: number, Counts: make([]int64, len(t.Ops)), Footprint: Footprint{}}, true
	t.group.start(number, t.view)
	return t.trial
}

func (t *Trier) runRound(round int) {
	g := t.group
	if g.turn = 0; round&favouredStretches == 0 {
		g.turn = round / (favouredStretches + 1) % len(g.waves)
	}
	_, t.trial.Fault = g.run(stretch, t.temps, uint64(round)*stretch*t.clockRate)
}

func (t *Trier) finish() {
	for i := range t.group.waves {
		t.trial.Lengths = append(t.trial.Lengths, t.group.waves[i].executed)
		t.trial.Instructions += t.group.waves[i].executed
	}
}

func (t *Trier) run(ctx context.Context, number int64) (Trial, error) {
	g, trial := t.group, t.start(number)
	var pollsAtChange int64
	for round := 1; g.live > 0 && trial.Fault == nil && !trial.Dependent; round++ {
		if err := ctx.Err(); err != nil {
			return *trial, err
		}
		t.runRound(round)
		polls := t.polls(trial.Counts)
		if len(t.polling) > 0 && t.view.Changes() {
			pollsAtChange = polls
		}
		t.journal.Commit(t.view)
		if t.Between != nil {
			if err := t.Between(true); err != nil {
				return *trial, err
			}
		}
		trial.Dependent = trial.Fault == nil && polls-pollsAtChange > pollLimit
		if trial.Fault == nil && round >= firstDeadlockCheck && round&(round-1) == 0 {
			waves := g.appendResidents(nil)
			trial.Fault = t.Endless(waves)
			trial.Runaway = trial.Fault != nil
			trial.Dependent = !trial.Runaway && (trial.Dependent || t.Deadlock(waves, 0) != nil)
		}
	}
	if trial.Fault != nil && errors.Is(trial.Fault, memory.ErrLDSOrder) {
		return *trial, trial.Fault
	}
	t.finish()
	trial.Runaway = trial.Runaway || trial.Fault != nil && slices.Max(trial.Lengths) > t.WaveLimit
	return *trial, nil
}
