package timed

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// This file times the edits of chip.WhatIf. The emulator still executes every instruction, and the
// scheduler passes over some share of the executions, which a sequence of draws picks.

// A sparing says how often the scheduler passes over an op. The zero sparing never does.
type sparing struct {
	share float32
	// byLanes also spares the share of its lanes that are idle.
	byLanes bool
	// ifScratch spares the accesses that reach nothing else.
	ifScratch bool
}

func (m *model) planSparing(d *dispatch.Dispatch) {
	edit := m.WhatIf
	if edit == (chip.WhatIf{}) {
		return
	}
	ops := m.ops[:len(d.Ops)]
	if edit.LapsAhead > 0 {
		m.loadAhead(d, edit.LapsAhead)
	}
	// A wait also holds its wave until an atomic's value is there.
	needsWaits := slices.ContainsFunc(ops, func(o op) bool { return o.passesL1() })
	loopTop := len(ops)
	for i := len(ops) - 1; i >= 0; i-- {
		o := &ops[i]
		if o.action == branch && d.LoopTop(i) >= 0 {
			loopTop = min(loopTop, d.LoopTop(i))
		}
		if o.inTurn || o.source.Inst == nil {
			continue
		}
		switch name := o.source.Inst.Op.Name; o.action {
		case useVALU, useTranscendental:
			if o.sparing.byLanes = edit.Converged == 1; o.Rate != traits.Transcendental && o.Rate != traits.F64Transcendental {
				o.sparing.share = float32(edit.SparedVALU)
			}
		case useScalar, branch:
			if o.sparing.byLanes = edit.Converged == 1 && !strings.HasPrefix(name, "s_barrier"); loopTop <= i {
				o.sparing.share = float32(edit.SparedLoops)
			}
		case waitForCounters:
			o.sparing.byLanes = edit.Converged == 1 && !needsWaits
		case accessLDS:
			if o.sparing.byLanes = edit.Converged == 1; len(o.Writes) > 0 {
				o.sparing.share = float32(edit.SparedLDS)
			}
		case accessVector:
			o.sparing.ifScratch = edit.FreeScratch == 1
		}
	}
}

// loadAhead lets each wait in a loop that loads leave the accesses of some more laps unfinished, as in a software pipeline.
func (m *model) loadAhead(d *dispatch.Dispatch, laps int) {
	which := traits.CounterOf(d.Arch.Target, isa.VectorLoad)
	eased := make([]bool, len(d.Ops))
	for last := range d.Ops { // inner loops end first
		top := d.LoopTop(last)
		if top < 0 {
			continue
		}
		accesses, loads := 0, false
		for i := top; i <= last; i++ {
			if o := &m.ops[i]; o.Raises[which] && !eased[i] {
				accesses++
				loads = loads || len(o.Writes) > 0 && !o.passesL1()
			}
		}
		for i := top; i <= last && loads; i++ {
			if o := &m.ops[i]; o.Wait[which] != traits.NoWait && !eased[i] {
				o.limits[which] = uint8(min(int(o.Wait[which])+laps*accesses, m.waitCounters[which].Max))
			}
			eased[i] = true
		}
	}
}

// passOver takes a wave past the ops that it is spared, from the one that it has come to.
func (w *wave) passOver(o *op, since int64) *op {
	u := w.simd.unit
	for w.op = o; o.sparing != (sparing{}) && w.isSpared(); w.op = o {
		w.AtBarrier, w.Since = false, since
		u.events.Left(&w.Stay, &o.Op, since)
		w.use(o, observe.Spared, 1)
		for _, which := range o.raises {
			// It ends with those before it, and so keeps its place in the counts that waits name.
			c, done := &w.counters[which], int64(0)
			if c.latest < never {
				done = c.latest
			}
			c.raise(o, since, done)
		}
		following := o.next
		if o.action == branch {
			following = &u.ops[w.trace.take().next]
		} else if o.accesses() && !o.entryServesNext {
			w.trace.takeLines(w.trace.take())
		}
		if o = following; w.trace.ahead > 0 {
			w.trace.ahead--
		} else {
			o = u.emulator.resume(w)
		}
	}
	return o
}

func (w *wave) isSpared() bool {
	if w.op.sparing.ifScratch {
		return w.trace.peek().spaces == memory.Private
	}
	kept := 1 - w.op.sparing.share
	if w.op.sparing.byLanes {
		kept *= float32(bits.OnesCount64(w.exec())) / float32(w.simd.unit.lanes)
	}
	// Steps of the golden ratio fall evenly, and keep in step with no loop.
	const goldenRatio, precision = 0x9e3779b9, 24
	w.draws += goldenRatio
	return float32(w.draws>>(32-precision))/(1<<precision) >= kept
}

// editAccess tallies the spare and the scratch lines of a vector access, whose own start at first, and drops those that an edit spares it.
func (e *emulator) editAccess(w *wave, o *op, entry *traceEntry, a *memory.Access, first int) {
	t, c := &w.trace, e.unit.Chip
	lines := t.lines[first:]
	if a.Spaces == memory.Private {
		w.use(o, observe.ScratchLines, int64(len(lines)))
	}
	if spare := a.SpareLines(lines, c.L1.LineBytes); spare > 0 && c.WhatIf.Coalesced == 1 {
		a.Pack(lines, len(lines)-spare, c.L1.LineBytes)
		t.lines, entry.quadCycles = t.lines[:len(t.lines)-spare], 0
	} else if spare > 0 {
		w.use(o, observe.SpareLines, int64(spare))
	} else if c.WhatIf.NearAtomics == 1 && a.Kind == memory.Atomic && !a.Returns {
		t.lines, entry.quadCycles = t.lines[:first], 0
	}
}
