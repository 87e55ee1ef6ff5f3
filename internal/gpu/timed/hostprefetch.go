package timed

import (
	"iter"
	"math/bits"

	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/internal/host"
	"github.com/wavesim/wavesim/internal/isa"
	"github.com/wavesim/wavesim/internal/memory"
)

// A forecast lists the state that a unit's next window will use. By then the
// other units will have pushed it out of the host's cache, and one miss after
// another would take most of the run. Nothing here changes a result.
type forecast struct {
	count int
	spans [63]host.Span
}

func (f *forecast) add(spans ...host.Span) { f.count += copy(f.spans[f.count:], spans) }

func (u *unit) makeForecast() {
	f := &u.forecast
	f.count = 0
	f.add(host.OfSlice(u.simds), host.Of(u), host.OfSlice(u.pipes), host.OfSlice(u.queues),
		u.constants.lastSet, host.OfGrown(u.releases, 4), host.OfGrown(u.spareWaves, 4), host.Of(u.view), u.view.Log())
	for i := range u.pipes {
		u.pipes[i].addTo(f)
	}
	for w := range u.wavesDue(max(u.next, u.stop)) {
		f.add(host.Of(w))
	}
	if u.room.expected+len(u.releases)+len(u.arrivals) > 0 {
		for _, w := range u.spareWaves[max(len(u.spareWaves)-u.run.WavesPerGroup(), 0):] {
			f.add(host.Of(w))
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
	host.Prefetch(u.forecast.spans[:u.forecast.count]...)
	if !u.spreads {
		return
	}
	for w := range u.wavesDue(u.room.next) {
		host.Prefetch(host.OfGrown(w.notes[w.nextNote:w.nextNote], soon), host.OfGrown(w.lines[w.nextLine:w.nextLine], soon),
			host.OfGrown(w.counters[traits.LGKM].pending, soon), host.OfGrown(w.counters[traits.VM].pending, soon))
	}
}

func (p *vectorPipe) addTo(f *forecast) {
	const usualGrowth = 8
	if p.traffic.Accesses == 0 {
		return
	}
	f.add(p.tags.All(), p.inFlight.Around(len(p.requests), 2*usualGrowth), host.OfGrown(p.accesses, usualGrowth),
		host.OfGrown(p.lines, usualGrowth), host.OfGrown(p.requests, usualGrowth), host.OfGrown(p.owners, usualGrowth))
	var last *wave
	for i := range p.accesses[:p.head] {
		if a := &p.accesses[i]; !a.closed && a.wave != last {
			last = a.wave
			f.add(host.Of(last))
		}
	}
}

// prefetchNews readies what the units after the i-th will hand over, a pointer at a time.
func (r *run) prefetchNews(i int) {
	if i+4 < len(r.synced) {
		u := r.synced[i+4].unit
		host.Prefetch(host.Of(&u.news))
	}
	if i+2 < len(r.synced) {
		u := r.synced[i+2].unit
		host.Prefetch(host.OfSlice(u.releases), host.OfSlice(u.requests[2]))
	}
}

// prefetchWrites is prefetchNews for the views after the first.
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

// findRegisters gives each op the registers that a script which starts there will use.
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

// prefetchBody starts to load the registers that a script will use.
func (w *wave) prefetchBody(o *op) {
	body := w.body
	var room [16]host.Span
	spans := append(room[:0], host.OfSlice(body.SGPR[:32]), host.Of(&body.SGPR[isa.ExecLo]), host.Of(&body.MemoryState))
	for i, set := range &o.registers {
		for set != 0 && len(spans) < len(room) {
			first := bits.TrailingZeros64(set)
			count := bits.TrailingZeros64(^(set >> first))
			spans = append(spans, host.OfSlice(body.VGPR[64*i+first:][:count]))
			set &= set + set&-set
		}
	}
	host.Prefetch(spans...)
}
