package timed

import (
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/observe"
)

// A wave is the client of its memory instructions.
var _ memsys.Client = (*wave)(nil)

func (w *wave) accessScalar(now int64) {
	entry := w.trace.take()
	done, ticket := w.simd.unit.memory.Constants.Access(w, entry.kind, w.op.control, w.trace.takeLines(entry), now)
	number := w.counters[w.op.counter].raise(w.op, now, done)
	if ticket != nil {
		ticket.Op, ticket.Numbers[0] = w.op.Index, number
	}
}

// accessVector sends an instruction to the address unit. A load to LDS may have a landing.
func (w *wave) accessVector(now int64, arriving *landing) {
	s, o, entry := w.simd, w.op, w.trace.take()
	a := s.cu.Pipe.Add()
	a.Client, a.Ticket.Op, a.Control, a.Issued, a.Done, a.Returns = w, o.Index, o.control, now, now, len(o.Writes) > 0
	if entry.spaces&memory.LDS != 0 {
		a.Done = w.useLDS(entry, now)
		w.use(o, observe.ReachedLDS, 1)
		if entry.spaces == memory.LDS {
			w.use(o, observe.OnlyLDS, 1)
		}
	}
	if entry.spaces&^memory.LDS != 0 {
		a.Kind, a.Returns = entry.kind, entry.kind == memory.Load || entry.returns
	}
	a.Queued = s.vectorQueue.Take(never)
	s.watchVectorQueue()
	for i, which := range o.raises {
		a.Ticket.Numbers[i] = w.counters[which].raise(o, now, never)
	}
	if arriving != nil {
		arriving.wave, arriving.ticket = w, a.Ticket
	}
	s.cu.Pipe.Submit(w.trace.takeLines(entry), int(entry.lanes)*int(entry.laneBytes), int(entry.quadCycles))
}

// Started is called when the address unit takes one of the wave's accesses.
func (w *wave) Started(cycle, issued int64) {
	s := w.simd
	s.watchVectorQueue()
	if s.Wanted != 0 && cycle > issued {
		s.next = min(s.next, s.unit.onSlot(cycle))
	}
}

// Done is called when the end of one of the wave's accesses becomes known.
func (w *wave) Done(t memsys.Ticket, cycle int64) {
	u := w.simd.unit
	if u.landsLate {
		w.group.scheduleLanding(w, t, cycle)
	}
	raises := u.ops[t.Op].raises
	for i, which := range raises {
		w.counters[which].settle(t.Numbers[i], cycle)
	}
	if len(raises) > 0 {
		w.reconsider()
	}
}

// Arrived is called when the arrival of the wave's instruction becomes known.
func (w *wave) Arrived(cycle int64) {
	w.Fetched = w.simd.unit.onSlot(max(cycle+int64(w.simd.unit.WhatIf.FetchDelay), w.Since))
	w.reconsider()
}
