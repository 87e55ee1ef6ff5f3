package functional

import (
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

// A group runs the waves of one workgroup in turn, each as far as it can go.
type group struct {
	dispatch.Group
	d     *dispatch.Dispatch
	waves []wave

	live, atBarrier int
	turn            int
	// watch, if set, is told of consecutive ops, of which only the last can have touched memory, and how many the wave has then executed.
	watch func(first, ops int, executed int64)
	// toPoll is set if the code has polls.
	toPoll pollDistances
}

type wave struct {
	dispatch.Wave
	status   emu.Status
	executed int64
	spin     spinWatch
}

func newGroup(d *dispatch.Dispatch) *group {
	return &group{d: d, waves: make([]wave, d.WavesPerGroup())}
}

func (g *group) start(number int64, view *memory.View) {
	g.d.StartGroup(&g.Group, number)
	g.live, g.atBarrier, g.turn = len(g.waves), 0, 0
	for i := range g.waves {
		w := &g.waves[i]
		w.status, w.executed, w.spin = emu.Running, 0, spinWatch{}
		g.d.StartWave(&w.Wave, &g.Group, i, i, view)
	}
}

// run executes up to budget instructions. It stops sooner if the waves have
// all ended, or need a commit before they can go on.
func (g *group) run(budget int, temps *emu.Temps, clock uint64) (executed int, fault *dispatch.Fault) {
	for i := range g.waves {
		if w := &g.waves[i]; w.status == emu.Yielded {
			w.status = emu.Running
		}
	}
	for blocked := 0; blocked < len(g.waves) && executed < budget; {
		w := &g.waves[g.turn]
		if g.turn++; g.turn == len(g.waves) {
			g.turn = 0
		}
		if w.status != emu.Running {
			blocked++
			continue
		}
		blocked = 0
		w.Temps, w.Clock, w.RealTime = temps, clock, clock
		var ran int
		if g.toPoll != nil || g.watch != nil || w.IsWatched() {
			ran, w.status = g.runClosely(w, budget-executed)
		} else {
			ran, w.status = w.Wave.Wave.Run(budget - executed)
		}
		executed, w.executed = executed+ran, w.executed+int64(ran)
		switch w.status {
		case emu.Faulted:
			return executed, g.d.FaultOf(&w.Wave)
		case emu.Ended:
			g.live--
		case emu.AtBarrier:
			g.atBarrier++
		}
		if w.executed > g.d.WaveLimit {
			return executed, g.d.Runaway(&w.Wave)
		}
		if g.atBarrier == g.live {
			g.releaseBarrier()
		}
	}
	return executed, nil
}

// runClosely runs a wave that may spin, is on trial, or is watched.
func (g *group) runClosely(w *wave, budget int) (executed int, status emu.Status) {
	switch {
	case g.toPoll != nil:
		return g.runUntilSpinning(w, budget)
	case g.watch == nil:
		return w.Run(budget)
	}
	for executed < budget && status == emu.Running {
		first := w.Next().Index
		w.Temps.Access.Spaces = 0
		var ran int
		ran, status = w.Run(min(int(g.d.Straight[first]), budget-executed))
		executed += ran
		g.watch(first, ran, w.executed+int64(executed))
	}
	return executed, status
}

func (g *group) size() Size {
	var total, longest int64
	for i := range g.waves {
		total, longest = total+g.waves[i].executed, max(longest, g.waves[i].executed)
	}
	return Size{float32(total), float32(longest)}
}

func (g *group) releaseBarrier() {
	g.atBarrier = 0
	for i := range g.waves {
		if w := &g.waves[i]; w.status == emu.AtBarrier {
			w.status = emu.Running
		}
	}
}

func (g *group) appendResidents(waves []dispatch.Resident) []dispatch.Resident {
	for i := range g.waves {
		switch w := &g.waves[i]; w.status {
		case emu.Ended:
		case emu.AtBarrier:
			waves = append(waves, dispatch.Resident{Wave: &w.Wave, Executed: w.executed, Barrier: &g.d.Ops[w.Next().Index-1]})
		default:
			waves = append(waves, dispatch.Resident{Wave: &w.Wave, Executed: w.executed})
		}
	}
	return waves
}
