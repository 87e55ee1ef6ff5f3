package functional

import (
	"cmp"
	"context"
	"errors"
	"slices"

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
	// NewEarly and NewLate count, of a sample of the cache lines, those that each half of its accesses was the first to touch.
	NewEarly, NewLate int64
	// Polls counts the executions of ops that can see what other workgroups write.
	Polls int64
	// Dependent is set if the workgroup waits for others or for the clock, or shares out work.
	Dependent bool
	Fault     *dispatch.Fault
	// Runaway says that the Fault is a wave that passed the limit, or never can end.
	Runaway bool
}

// count takes consecutive ops, of which only the last can have touched memory.
func (g *group) count(first, ops int, touched *memory.Access) {
	const lineBytes, denseLines = 128, 8
	t := g.trial
	g.lines = touched.AppendLines(g.lines[:0], lineBytes)
	for op := first; op < first+ops; op++ {
		t.Counts[op]++
	}
	t.Scattered += int64(max(len(g.lines)-denseLines, 0))
	for _, line := range g.lines {
		g.footprint.add(line.Addr())
	}
}

// A footprint notes when each of a sample of the cache lines was first touched.
type footprint struct {
	accesses int64
	first    map[uint64]int64
}

func (f *footprint) add(addr uint64) {
	const golden, sampledBits, mostLines = 0x9e3779b97f4a7c15, 4, 1 << 16
	if addr*golden>>(64-sampledBits) != 0 || len(f.first) == mostLines {
		return
	}
	if f.accesses++; f.first[addr] == 0 {
		f.first[addr] = f.accesses
	}
}

func (f *footprint) halves() (early, late int64) {
	for _, access := range f.first {
		if 2*access <= f.accesses {
			early++
		}
	}
	return early, int64(len(f.first)) - early
}

// NewTrier returns a Trier for a dispatch.
func NewTrier(d *dispatch.Dispatch) *Trier {
	t := &Trier{Dispatch: d.Unwatched(), view: d.Space.NewView()}
	t.group = newGroup(t.Dispatch)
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
}

func (t *Trier) polls(counts []int64) (total int64) {
	for _, op := range t.polling {
		total += counts[op]
	}
	return total
}

func (t *Trier) run(ctx context.Context, number int64) (Trial, error) {
	g := t.group
	trial := Trial{Number: number, Counts: make([]int64, len(t.Ops))}
	g.trial, t.temps.Record = &trial, true
	g.footprint = footprint{first: map[uint64]int64{}}
	g.start(number, t.view)
	var pollsAtChange int64
	for round := 1; g.live > 0 && trial.Fault == nil && !trial.Dependent; round++ {
		if err := ctx.Err(); err != nil {
			return trial, err
		}
		if g.turn = 0; round&favouredStretches == 0 {
			g.turn = round / (favouredStretches + 1) % len(g.waves)
		}
		_, trial.Fault = g.run(stretch, t.temps, uint64(round)*stretch*t.clockRate)
		polls := t.polls(trial.Counts)
		if len(t.polling) > 0 && t.view.Changes() {
			pollsAtChange = polls
		}
		t.journal.Commit(t.view)
		if t.Between != nil {
			if err := t.Between(true); err != nil {
				return trial, err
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
		return trial, trial.Fault
	}
	for i := range g.waves {
		trial.Lengths = append(trial.Lengths, g.waves[i].executed)
		trial.Instructions += g.waves[i].executed
	}
	trial.NewEarly, trial.NewLate = g.footprint.halves()
	trial.Runaway = trial.Runaway || trial.Fault != nil && slices.Max(trial.Lengths) > t.WaveLimit
	return trial, nil
}
