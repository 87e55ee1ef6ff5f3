package functional

import (
	"slices"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// turnsPerLap is after how many turns in one spin a wave gets a further lap in
// each, so that one which counts its laps, or never ends, still gets far.
const turnsPerLap = 256

// A poll is a load that can see what other runners commit.
type poll struct {
	op      *emu.Op
	address uint64
}

// pollDistances hold, for each op, how many instructions a wave can surely execute from there without one being a poll.
type pollDistances []int32

// findPolls returns nil if the code has none.
func findPolls(code *dispatch.Code) pollDistances {
	if !slices.ContainsFunc(code.Traits, func(t traits.Traits) bool { return t.Polls }) {
		return nil
	}
	// An op that a branch goes back to is still 0 when the branch is reached.
	distances := make(pollDistances, len(code.Ops)+1)
	for i := range slices.Backward(code.Ops) {
		switch t, target := &code.Traits[i], code.Target(i); {
		case t.Polls:
		case target >= 0:
			distances[i] = 1 + min(distances[i+1], distances[target])
		case t.Steers():
			distances[i] = 1
		default:
			distances[i] = 1 + distances[i+1]
		}
	}
	return distances
}

// A spinWatch notices that a wave repeats a poll, which can find nothing new before the next commit.
type spinWatch struct {
	// marked is the latest poll whose number is a power of two, so a loop of any length comes back to it.
	marked poll
	polls  int
	// turns counts those in a row that have ended in a spin.
	turns int
}

// runUntilSpinning is Wave.Run, but yields once the wave waits for memory to change.
func (g *group) runUntilSpinning(w *wave, budget int) (executed int, status emu.Status) {
	watch, access := &w.spin, &w.Temps.Access
	laps := 1 + watch.turns/turnsPerLap
	for executed < budget && status == emu.Running {
		op := w.Next()
		count := int(g.toPoll[op.Index])
		polls := count == 0
		// Yielding just before the poll lets the next turn act on what it finds.
		if polls && laps <= 0 && op == watch.marked.op {
			watch.polls, watch.turns = 0, watch.turns+1
			return executed, emu.Yielded
		}
		w.Temps.Record, access.Spaces = polls, 0
		var ran int
		ran, status = w.Run(min(max(count, 1), budget-executed))
		executed += ran
		if polls && access.Spaces != 0 && watch.repeats(poll{op, access.FirstAddress()}) {
			laps--
		}
	}
	if status != emu.Running {
		*watch = spinWatch{}
	}
	return executed, status
}

func (s *spinWatch) repeats(p poll) bool {
	if p == s.marked {
		return true
	}
	if s.polls++; s.polls&(s.polls-1) == 0 && s.polls > 1 {
		s.marked, s.turns = p, 0
	}
	return false
}
