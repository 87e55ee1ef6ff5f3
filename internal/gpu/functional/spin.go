package functional

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// turnsPerLap is after how many turns in one spin a wave gets a further lap in
// each, so that one which counts its laps, or never ends, still gets far.
const turnsPerLap = 256

// A poll is a load that can see what other runners commit.
type poll struct {
	op      *emu.Op
	address uint64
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
		first := w.Next().Index
		last := min(first+min(int(g.d.Straight[first]), budget-executed), len(g.d.Ops)) - 1
		polls := g.d.Traits[last].Polls
		// Yielding just before the poll lets the next turn act on what it finds.
		if polls && laps <= 0 && &g.d.Ops[last] == watch.marked.op {
			if last == first {
				watch.polls, watch.turns = 0, watch.turns+1
				return executed, emu.Yielded
			}
			last, polls = last-1, false
		}
		w.Temps.Record, access.Spaces = polls, 0
		var ran int
		ran, status = w.Run(last + 1 - first)
		executed += ran
		if polls && access.Spaces != 0 && watch.repeats(poll{&g.d.Ops[last], firstAddress(access)}) {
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

func firstAddress(a *memory.Access) uint64 { return a.Addr[bits.TrailingZeros64(a.Starts)%64] }
