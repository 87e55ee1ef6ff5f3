package functional

import (
	"context"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/memory"
)

const (
	// pollLimit is how often a workgroup may poll memory that it leaves
	// unchanged before it is taken to wait for another.
	pollLimit = 1 << 16
	// favouredStretches is how many stretches in a row go to one wave, so that
	// a runaway reaches the limit without all of its siblings doing so too.
	favouredStretches = 64
)

// A Trial is what one workgroup does when it runs alone.
type Trial struct {
	// Counts holds the executions of each op, and Lengths of each wave.
	Counts, Lengths []int64
	// Finished is false if the workgroup faulted, or waits for another.
	Finished bool
	Runaway  *dispatch.Fault
}

// Try runs one workgroup, unchecked and untraced, and restores memory afterwards.
func Try(ctx context.Context, d *dispatch.Dispatch, number int64) (Trial, error) {
	var journal memory.Journal
	defer journal.Undo()
	g, view, temps := newGroup(d), d.Space.NewView(), new(emu.Temps)
	g.counts = make([]int64, len(d.Ops))
	g.start(number, view)
	var pollsAtChange int64
	polling := pollingOps(d)
	for round := 1; g.live > 0; round++ {
		if err := ctx.Err(); err != nil {
			return Trial{}, err
		}
		if round%favouredStretches != 0 {
			g.turn = 0
		} else {
			g.turn = round / favouredStretches % len(g.waves)
		}
		if _, fault := g.run(stretch, temps, uint64(round)*stretch); fault != nil {
			return g.failedTrial(fault), nil
		}
		var polls int64
		for _, op := range polling {
			polls += g.counts[op]
		}
		if journal.Commit(view) {
			pollsAtChange = polls
		}
		if polls-pollsAtChange > pollLimit {
			return Trial{}, nil
		}
		if round >= firstDeadlockCheck && round&(round-1) == 0 && d.Deadlock(g.appendResidents(nil), 0) != nil {
			return Trial{}, nil
		}
	}
	trial := Trial{Counts: g.counts, Finished: true}
	for i := range g.waves {
		trial.Lengths = append(trial.Lengths, g.waves[i].executed)
	}
	return trial, nil
}

func (g *group) failedTrial(fault *dispatch.Fault) Trial {
	for i := range g.waves {
		if g.waves[i].executed > g.d.WaveLimit {
			return Trial{Runaway: fault}
		}
	}
	return Trial{}
}

func pollingOps(d *dispatch.Dispatch) (ops []int) {
	for i := range d.Traits {
		if d.Traits[i].Polls {
			ops = append(ops, i)
		}
	}
	return ops
}
