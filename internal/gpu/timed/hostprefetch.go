package timed

import (
	"iter"
	"math/bits"

	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/internal/host"
	"github.com/wavesim/wavesim/internal/isa"
	"github.com/wavesim/wavesim/internal/memory"
)

// makeForecast lists the state that the unit's next window will use. By then the
// other units will have pushed it out of the host's cache, and one miss after
// another would take most of the run.
func (u *unit) makeForecast() {
	f, view, spare := &u.forecast, u.emulator.view, u.residents.spareWaves
	f.Reset()
	f.Add(host.OfSlice(u.simds), host.Of(u), host.OfSlice(u.queues),
		host.OfGrown(u.outbox.releases, 4), host.OfGrown(spare, 4), host.Of(view), view.Log())
	var last *wave
	u.memory.Forecast(f, func(client memsys.Client) {
		if w := client.(*wave); w != last {
			last = w
			f.Add(host.Of(w))
		}
	})
	for w := range u.wavesDue(max(u.agenda.next, u.agenda.exchangeAt)) {
		f.Add(host.Of(w))
	}
	if u.agenda.resources.expected+len(u.outbox.releases)+len(u.residents.arrivals) > 0 {
		for _, w := range spare[max(len(spare)-u.run.WavesPerGroup(), 0):] {
			f.Add(host.Of(w))
		}
	}
}

// wavesDue yields the waves that are known to move in the window from a cycle.
func (u *unit) wavesDue(from int64) iter.Seq[*wave] {
	return func(yield func(*wave) bool) {
		for i := range u.simds {
			s := &u.simds[i]
			for age, w := range s.waves[:s.count] {
				if (s.asleep>>age&1 == 0 || s.wakeTimes[age] < from+u.run.window) && !yield(w) {
					return
				}
			}
		}
	}
}

// prefetch loads the forecast, and then what the waves keep apart from themselves.
func (u *unit) prefetch() {
	const soon = 8
	u.forecast.Prefetch()
	if !u.emulator.spilled {
		return
	}
	for w := range u.wavesDue(u.agenda.next) {
		t := &w.trace
		spans := [2 + traits.NumCounters]host.Span{
			host.OfGrown(t.entries[t.nextEntry:t.nextEntry], soon), host.OfGrown(t.lines[t.nextLine:t.nextLine], soon),
		}
		for i := range w.counters {
			spans[2+i] = host.OfGrown(w.counters[i].pending, soon)
		}
		host.Prefetch(spans[:]...)
	}
}

// prefetchOutboxes readies what the units after the first will hand over, a pointer at a time.
func prefetchOutboxes(agendas []*agenda) {
	if len(agendas) > 4 {
		host.Prefetch(host.Of(&agendas[4].unit.outbox))
	}
	if len(agendas) > 2 {
		o := &agendas[2].unit.outbox
		host.Prefetch(host.OfSlice(o.releases), host.OfSlice(o.requests[2]))
	}
}

// prefetchWrites is prefetchOutboxes for the views after the first.
func prefetchWrites(views []*memory.View) {
	if len(views) > 6 {
		host.Prefetch(host.Of(views[6]))
	}
	if len(views) > 4 {
		views[4].PrefetchLog()
	}
	if len(views) > 2 {
		views[2].PrefetchTargets()
	}
}

// A registerSet has a bit for each of a wave's vector registers.
type registerSet [8]uint64

// findRegisters gives each op the registers that a trace which starts there will use.
func (m *model) findRegisters(vgprs, agprs int) {
	for i := len(m.ops) - 2; i >= 0; i-- {
		o := &m.ops[i]
		if !o.next.inTurn && o.action != joinBarrier && o.action != end && o.action != branch {
			o.registers = o.next.registers
		}
		for _, ranges := range [][]traits.Range{o.Reads, o.Writes} {
			for _, r := range ranges {
				first, end := r.VectorPlaces(vgprs)
				for place := first; place < min(end, vgprs+agprs); place++ {
					o.registers[place/64] |= 1 << (place % 64)
				}
			}
		}
	}
}

// prefetchRegisters starts to load the registers that a trace will use.
func prefetchRegisters(w *dispatch.Wave, o *op) {
	var storage [16]host.Span
	spans := append(storage[:0], host.OfSlice(w.SGPR[:32]), host.Of(&w.SGPR[isa.ExecLo]), host.Of(&w.MemoryState))
	for i, set := range &o.registers {
		for set != 0 && len(spans) < len(storage) {
			first := bits.TrailingZeros64(set)
			count := bits.TrailingZeros64(^(set >> first))
			spans = append(spans, host.OfSlice(w.VGPR[64*i+first:][:count]))
			set &= set + set&-set
		}
	}
	host.Prefetch(spans...)
}
