package timed

import (
	"iter"
	"math/bits"

	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// makeForecast lists the state that the unit's next window will use. By then the
// other units will have pushed it out of the host's cache, and one miss after
// another would take most of the run.
func (u *unit) makeForecast() {
	f, view, spare := &u.forecast, u.emulator.view, u.residents.spareWaves
	f.Reset()
	f.Add(hostcache.Of(u), hostcache.OfSlice(u.queues),
		hostcache.OfGrown(u.outbox.releases, 4), hostcache.OfGrown(spare, 4), hostcache.Of(view), view.Log())
	var last *wave
	u.memory.Forecast(f, func(client memsys.Client) {
		if w := client.(*wave); w != last {
			last = w
			f.Add(hostcache.Of(w))
		}
	})
	for w := range u.wavesDue(max(u.agenda.next, u.agenda.exchangeAt)) {
		f.Add(hostcache.Of(w))
	}
	if u.agenda.resources.expected+len(u.outbox.releases)+len(u.residents.arrivals) > 0 {
		for _, w := range spare[max(len(spare)-u.run.WavesPerGroup(), 0):] {
			f.Add(hostcache.Of(w))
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
		spans := [2 + traits.NumCounters]hostcache.Span{
			hostcache.OfGrown(t.entries[t.nextEntry:t.nextEntry], soon), hostcache.OfGrown(t.lines[t.nextLine:t.nextLine], soon),
		}
		for i := range u.countersUsed {
			spans[2+i] = hostcache.OfGrown(w.counters[i].pending, soon)
		}
		hostcache.Prefetch(spans[:2+u.countersUsed]...)
	}
}

// prefetchOutboxes readies what the units after the first will hand over, a pointer at a time.
func prefetchOutboxes(agendas []*agenda) {
	if len(agendas) > 4 {
		hostcache.Prefetch(hostcache.Of(&agendas[4].unit.outbox))
	}
	if len(agendas) > 2 {
		o := &agendas[2].unit.outbox
		hostcache.Prefetch(hostcache.OfSlice(o.releases), hostcache.OfSlice(o.requests[2]))
	}
}

// prefetchWrites is prefetchOutboxes for the views after the first.
func prefetchWrites(views []*memory.View) {
	if len(views) > 6 {
		hostcache.Prefetch(hostcache.Of(views[6]))
	}
	if len(views) > 4 {
		views[4].PrefetchLog()
	}
	if len(views) > 2 {
		views[2].PrefetchTargets()
	}
}

// A registerSet has a bit for each of a wave's first 512 vector registers.
type registerSet [8]uint64

// findRegisters gives each op the registers that a trace which starts there will use.
func (m *model) findRegisters(vgprs, agprs int) {
	for i := len(m.ops) - 2; i >= 0; i-- {
		o := &m.ops[i]
		if !o.next.inTurn && !o.AwaitsGroup && o.action != end && o.action != branch {
			o.registers = o.next.registers
		}
		for _, ranges := range [][]traits.Range{o.Reads, o.Writes} {
			for _, r := range ranges {
				first, end := r.VectorPlaces(vgprs)
				for place := first; place < min(end, vgprs+agprs, 64*len(o.registers)); place++ {
					o.registers[place/64] |= 1 << (place % 64)
				}
			}
		}
	}
}

// prefetchRegisters starts to load the registers that a trace will use.
func prefetchRegisters(w *dispatch.Wave, o *op) {
	var storage [16]hostcache.Span
	spans := append(storage[:0], hostcache.OfSlice(w.SGPR[:32]), hostcache.Of(&w.SGPR[isa.ExecLo]), hostcache.Of(&w.MemoryState))
	for i, set := range &o.registers {
		for set != 0 && len(spans) < len(storage) {
			first := bits.TrailingZeros64(set)
			count := bits.TrailingZeros64(^(set >> first))
			spans = append(spans, hostcache.OfSlice(w.VGPR[64*i+first:][:count]))
			set &= set + set&-set
		}
	}
	hostcache.Prefetch(spans...)
}
