package dispatch

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

const (
	// longestSpin bounds the loops in which a wave is seen to wait. A longer
	// one ends as a runaway.
	longestSpin = 1024
	listedWaits = 6
)

// A Resident is a live wave, and the barrier at which it waits, if any.
type Resident struct {
	*Wave
	Barrier *emu.Op
	// Executed counts its instructions, or is 0 if they are not counted.
	Executed int64
}

// Deadlock returns a fault if none of the live waves can ever change anything
// again. All of their writes must have been committed. Unstarted is how many
// workgroups wait for room.
func (d *Dispatch) Deadlock(waves []Resident, unstarted int64) *Fault {
	loops := make([]spin, len(waves))
	temps := new(emu.Temps)
	barrierBlocked := map[*Group]bool{}
	for i, w := range waves {
		if w.Barrier == nil {
			if loops[i] = d.spinOf(w.Wave, temps); loops[i].at == nil {
				return nil
			}
			barrierBlocked[w.Group] = barrierBlocked[w.Group] || !loops[i].hasBarrier
		}
	}
	for i, w := range waves {
		if w.Barrier != nil && !barrierBlocked[w.Group] {
			if loops[i] = d.spinOf(w.Wave, temps); loops[i].at == nil {
				return nil
			}
		}
	}
	if len(waves) == 0 {
		return nil
	}
	return d.describeDeadlock(waves, loops, unstarted)
}

// A spin is a loop that brings a wave back to the same state, but for a count of its laps.
type spin struct {
	at         *emu.Op // nil if the wave gets on
	reads      bool    // at is the memory instruction whose value keeps the wave there
	hasBarrier bool
}

// spinOf runs a copy of the wave, and compares it with itself after ever longer runs.
func (d *Dispatch) spinOf(original *Wave, temps *emu.Temps) spin {
	w := clone(&original.Wave)
	w.LDS, w.View, w.Temps = slices.Clone(w.LDS[:cap(w.LDS)])[:len(w.LDS):cap(w.LDS)], d.Space.NewView(), temps
	var journal memory.Journal
	defer journal.Undo()
	for length := 16; length <= longestSpin; length *= 4 {
		earlier, loop := clone(w), spin{at: w.Next()}
		path, laps := make([]*emu.Op, 0, length), 0
		for range length {
			op := w.Next()
			path = append(path, op)
			if t := &d.Traits[op.Index]; len(t.Writes) > 0 && t.UsesMemory() {
				loop.at, loop.reads = op, true
			}
			w.Clock++
			w.RealTime++
			status := w.Step()
			if status == emu.Ended || status == emu.Faulted || w.View.Changes() {
				return spin{}
			}
			journal.Commit(w.View)
			loop.hasBarrier = loop.hasBarrier || status == emu.AtBarrier
			if w.Next() != earlier.Next() || !bytes.Equal(w.LDS, original.LDS) || !bytes.Equal(w.Scratch.Rows(0), earlier.Scratch.Rows(0)) {
				continue
			}
			if laps++; sameRegisters(w, earlier) ||
				laps <= examinedLaps && d.repeats(path, earlier, w, true) && !d.repeats(path, earlier, w, false) {
				return loop
			}
		}
	}
	return spin{}
}

func clone(w *emu.Wave) *emu.Wave {
	c := *w
	c.VGPR, c.Scratch = slices.Clone(w.VGPR), w.Scratch.Clone()
	c.LocalState = emu.LocalState{LDS: w.LDS}
	return &c
}

func sameRegisters(a, b *emu.Wave) bool {
	return a.SCC == b.SCC && a.Mode == b.Mode && slices.Equal(a.SGPR[:tracedSGPRs], b.SGPR[:tracedSGPRs]) && slices.Equal(a.VGPR, b.VGPR)
}

func (d *Dispatch) describeDeadlock(waves []Resident, loops []spin, unstarted int64) *Fault {
	type wait struct {
		at    *emu.Op
		what  string
		first *Wave
		count int
	}
	var waits []wait
	for i, w := range waves {
		next := wait{at: loops[i].at, what: "looping without changing anything", first: w.Wave}
		if next.at == nil {
			next.at, next.what = w.Barrier, "waiting at a barrier for the waves that loop"
		} else if loops[i].reads {
			next.what = "waiting for memory to change"
		}
		place := slices.IndexFunc(waits, func(known wait) bool { return known.at == next.at })
		if place < 0 {
			place, waits = len(waits), append(waits, next)
		}
		waits[place].count++
	}
	var places []string
	for _, w := range waits[:min(len(waits), listedWaits)] {
		others := ""
		if w.count > 1 {
			others = fmt.Sprintf(" and %d more", w.count-1)
		}
		places = append(places, fmt.Sprintf("%s\n     %s: %v%s", d.Describe(w.at), w.what, w.first, others))
	}
	cause := "deadlock: no wave can make progress"
	if unstarted > 0 {
		cause += fmt.Sprintf(", and %d workgroups cannot start until a running one ends", unstarted)
	}
	return &Fault{Place: strings.Join(places, "\n  at "), Err: blameOrder(errors.New(cause), waves...)}
}
