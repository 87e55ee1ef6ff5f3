package timed

import (
	"cmp"
	"slices"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
)

// A landing is a load to LDS whose data has not been written yet.
type landing struct {
	emu.LDSWrite
	// at is when the data returns, or never until that is known.
	at     int64
	wave   *wave
	ticket memsys.Ticket
}

// orderLDS readies the group's LDS for an access that issues now. For a load
// to LDS it returns the landing that takes the data.
func (w *wave) orderLDS(now int64) *landing {
	g := w.group
	g.land(now)
	w.emulated.Arriving = nil
	if !w.op.source.Inst.LDS {
		return nil
	}
	// Those that have landed are kept past the end for their storage.
	g.landings = slices.Grow(g.landings, 1)[:len(g.landings)+1]
	last := &g.landings[len(g.landings)-1]
	if *last == nil {
		*last = new(landing)
	}
	(*last).at, w.emulated.Arriving = never, &(*last).LDSWrite
	return *last
}

// scheduleLanding gives a wave's access, if it is a load to LDS, the cycle at which its data returns.
func (g *group) scheduleLanding(w *wave, t memsys.Ticket, cycle int64) {
	for _, l := range g.landings {
		if l.wave == w && l.ticket == t && l.at == never {
			l.at = cycle
		}
	}
}

// land writes the data that has returned by a cycle, the earliest first.
func (g *group) land(now int64) {
	if !slices.ContainsFunc(g.landings, func(l *landing) bool { return l.at <= now }) {
		return
	}
	slices.SortStableFunc(g.landings, func(a, b *landing) int { return cmp.Compare(a.at, b.at) })
	waiting := 0
	for i, l := range g.landings {
		if l.at <= now {
			l.Land(g.LDS)
			continue
		}
		g.landings[waiting], g.landings[i] = l, g.landings[waiting]
		waiting++
	}
	g.landings = g.landings[:waiting]
}
