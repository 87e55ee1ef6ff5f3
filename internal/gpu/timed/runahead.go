package timed

import (
	"math/bits"
	"sync"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/observe"
)

// An emulator executes one unit's waves ahead of the scheduler, and writes their traces.
type emulator struct {
	unit   *unit
	worker *worker
	view   *memory.View
	// cold is set while the unit's registers are unlikely to be in the host's cache.
	cold bool
	// spilled is set once some trace has outgrown the storage in its wave.
	spilled bool
}

// resume returns the op that follows a wave's trace, and executes on if it may.
func (e *emulator) resume(w *wave) *op {
	u := e.unit
	if w.left == 0 && w.lateLeft > 0 {
		w.left, w.lateLeft = w.lateLeft, 0
		w.becomeLate()
	}
	if w.left < w.skipBelow {
		e.skipAlone(w)
	}
	if w.left > 0 {
		if o := e.nextOf(w); o.inTurn || e.execute(w, o) {
			return o
		}
	}
	if !w.isCut() {
		u.outbox.report(func() *dispatch.Fault { return u.run.Runaway(w.emulated) })
	}
	w.takeTraps(observe.AllInstructions)
	w.group.cut = true
	w.group.Abandon()
	return u.cutOp()
}

func (e *emulator) nextOf(w *wave) *op { return &e.unit.ops[w.emulated.Next().Index] }

// execute writes a new trace from an op on, and reports whether that op went well.
func (e *emulator) execute(w *wave, o *op) bool {
	e.beginTrace(w, o)
	e.extend(w, o)
	w.trace.ahead = max(w.trace.length-1, 0)
	return w.trace.length > 0
}

// executeTogether writes new traces for waves that all leave a barrier, and
// takes them through further barriers while their registers are at hand.
func (e *emulator) executeTogether(waves []*wave) {
	for _, w := range waves {
		if w.trace.ahead > 0 {
			return
		}
	}
	for _, w := range waves {
		e.beginTrace(w, e.nextOf(w))
	}
	for together := true; together; {
		running := 0
		for _, w := range waves {
			if w.emulated == nil {
				continue
			}
			o := e.nextOf(w)
			running++
			together = w.left > 0 && !o.inTurn && !w.trace.isFull() && e.extend(w, o) && together
			w.trace.ahead = w.trace.length
		}
		together = together && running > 0
	}
}

func (e *emulator) beginTrace(w *wave, o *op) {
	if e.cold && w.trace.length > 0 {
		prefetchRegisters(w.emulated, o)
	}
	w.trace.reset(w.emulated.Exec())
}

// extend executes from an op on, and reports whether it got to a barrier or to the wave's end.
func (e *emulator) extend(w *wave, o *op) bool {
	u, emulated, t := e.unit, w.emulated, &w.trace
	temps, exec := e.worker.temps, emulated.Exec()
	emulated.Temps = temps
	// An s_waitcnt must not be passed before an atomic's value is there.
	awaiting := e.view.AwaitsReplies()
	for {
		count := min(int64(o.straight), w.left)
		if awaiting {
			count = 1
		}
		temps.Access.Spaces = 0
		ran, status := emulated.Run(int(count))
		if status == emu.Faulted {
			t.length += int32(ran - 1)
			e.fail(w)
			return false
		}
		t.length, w.left = t.length+int32(ran), w.left-int64(ran)
		if idle := u.lanes - bits.OnesCount64(exec); idle > 0 {
			u.events.Tally.Idle(&w.Stay, o.Index, ran, idle)
		}
		last := &u.ops[int(o.Index)+ran-1]
		o = &u.ops[emulated.Next().Index]
		if last.action == branch {
			entry := e.addEntry(t)
			entry.next, entry.taken = o.Index, last.jumps(&emulated.Wave)
		} else if last.accesses() {
			e.traceAccess(w, last, &temps.Access)
		}
		if now := emulated.Exec(); now != exec {
			exec, t.masks = now, append(t.masks, execMask{now, t.length})
		}
		if status == emu.Ended && !e.view.AwaitsReplies() {
			e.release(w)
		}
		onward := o == last.next || last.action == branch && (o.Index > last.Index || !u.polls)
		if status != emu.Running || !onward || o.inTurn || awaiting || w.left == 0 || t.isFull() {
			return status == emu.AtBarrier || w.emulated == nil
		}
	}
}

// fail has the wave end at the instruction that faulted.
func (e *emulator) fail(w *wave) {
	// A wave may compute nonsense once a sibling has been cut short.
	if u := e.unit; !w.group.cut {
		u.outbox.report(func() *dispatch.Fault { return u.run.FaultOf(w.emulated) })
	}
	w.left, w.lateLeft = 0, 0
	e.addEntry(&w.trace) // for the ops that would have reused its entry
}

func (e *emulator) addEntry(t *trace) *traceEntry {
	if len(t.entries) == len(inlineTrace{}.entries) && cap(t.entries) < fullEntries {
		t.entries = append(e.worker.entries.Take(fullEntries + 2)[:0], t.entries...)
		t.lines = append(e.worker.lines.Take(fullLines + 16)[:0], t.lines...)
		e.spilled = true
	}
	t.entries = append(t.entries, traceEntry{})
	return &t.entries[len(t.entries)-1]
}

func (e *emulator) traceAccess(w *wave, o *op, a *memory.Access) {
	c, t := e.unit.Chip, &w.trace
	entry, before := e.addEntry(t), len(t.lines)
	entry.spaces, entry.kind, entry.returns = a.Spaces, a.Kind, a.Returns
	if a.Spaces&memory.LDS != 0 {
		banks := c.LDS.Banks
		if a.Shared.Kind != memory.Load {
			banks = min(banks, c.LDS.WriteBanks)
		}
		entry.banks = a.BankCost(banks)
	}
	switch {
	case a.Spaces&^memory.LDS == 0:
		return
	case o.action == accessScalar:
		t.lines = a.AppendLines(t.lines, c.ScalarCache.LineBytes)
	default:
		var cost memory.QuadCost
		t.lines, cost = e.worker.coalescer.Coalesce(t.lines, a)
		entry.lanes, entry.laneBytes = uint8(bits.OnesCount64(a.Lanes)), uint8(a.Size)
		entry.quadCycles = uint8(cost.Cycles)
		uses, weight := e.unit.events.Tally.Uses(&w.Stay, o.Index), int64(w.Weight)
		uses[observe.Requests] += weight * int64(cost.Requests)
		uses[observe.LookUps] += weight * int64(max(cost.LookUps, len(t.lines)-before))
		if cost.Requests < int(entry.lanes) {
			uses[observe.Coalesced] += weight
		}
		e.editAccess(w, o, entry, a, before)
	}
	entry.lines = uint16(len(t.lines) - before)
	w.use(o, observe.Lines, int64(entry.lines))
}

// spareWaves are the registers of waves that the emulator is done with. A worker
// keeps the last it had, which is still in the host's cache, and shares the rest.
type spareWaves struct {
	sync.Mutex
	waves []*dispatch.Wave
}

// acquire returns the registers for a new wave.
func (e *emulator) acquire() *dispatch.Wave {
	own, r := e.worker, e.unit.run
	emulated := own.spare
	if emulated != nil {
		own.spare = nil
		return emulated
	}
	r.spare.Lock()
	if last := len(r.spare.waves) - 1; last >= 0 {
		emulated, r.spare.waves = r.spare.waves[last], r.spare.waves[:last]
	}
	r.spare.Unlock()
	if emulated == nil {
		emulated = &own.emulated.Take(1)[0]
		emulated.VGPR = own.vgprs.Take(r.Code.VGPRs + r.AGPRs)
	}
	return emulated
}

func (e *emulator) release(w *wave) {
	if older := e.worker.spare; older != nil {
		shared := &e.unit.run.spare
		shared.Lock()
		shared.waves = append(shared.waves, older)
		shared.Unlock()
	}
	e.worker.spare, w.emulated = w.emulated, nil
}
