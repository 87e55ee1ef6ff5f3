package dispatch

import (
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// ldsLoads finds LDS that is used before a wait covers the load that fills it
// straight from memory. A barrier does not wait for such a load, so another
// wave can rely only on the waits that came before the barrier.
type ldsLoads struct {
	// last holds the latest load into each dword. It is empty until there is one.
	last  []ldsLoad
	waves []ldsLoader
}

type ldsLoad struct {
	op *emu.Op
	// position is its place in the wave's waitCheck.issued.
	wave, position int
}

type ldsLoader struct {
	barriers int
	// covered is what the wave had waited for at its last even and odd barriers.
	// Both are needed, as it may reach the next while others still run.
	covered [2]int
}

func (l *ldsLoads) reset(waves int) {
	l.last, l.waves = l.last[:0], slices.Grow(l.waves[:0], waves)[:waves]
	clear(l.waves)
}

// follow takes the instruction that a wave has just executed.
func (l *ldsLoads) follow(code *Code, w *Wave, op *emu.Op, status emu.Status) error {
	self, waits := &l.waves[w.Index], &w.watcher.waits
	// Of a split barrier, it is the signal that lets other waves go on.
	if signalsBarrier(op) || status == emu.AtBarrier && !code.Arch.Target.Has(isa.SplitBarriers) {
		self.covered[(self.barriers+1)%2] = waits.covered[w.watcher.transferCounter]
	}
	switch access := &w.Temps.Access; {
	case status == emu.AtBarrier:
		self.barriers++
	case status == emu.Faulted || access.Spaces&memory.LDS == 0:
	case op.Inst.LDS && access.Shared.Kind == memory.Store:
		l.fill(w, ldsLoad{op, w.Index, waits.issued[w.watcher.transferCounter]})
	case len(l.last) > 0:
		return l.use(code, w)
	}
	return nil
}

func (l *ldsLoads) fill(w *Wave, load ldsLoad) {
	if len(l.last) == 0 {
		l.last = append(l.last, make([]ldsLoad, (len(w.LDS)+3)/4)...)
	}
	for _, dword := range w.Temps.Access.Shared.Dwords() {
		if dword < len(l.last) {
			l.last[dword] = load
		}
	}
}

func (l *ldsLoads) use(code *Code, w *Wave) error {
	shared := &w.Temps.Access.Shared
	for lane, dword := range shared.Dwords() {
		if dword >= len(l.last) {
			continue
		}
		load := l.last[dword]
		if l.hasLanded(load, w) {
			continue
		}
		whose := ""
		if load.wave != w.Index {
			whose = fmt.Sprintf("\n  of wave %d, which must wait before a barrier", load.wave)
		}
		return fmt.Errorf("lane %d: missing wait: this %v at LDS offset %#x comes before %s covers the load to there\n  by %s%s",
			lane, shared.Kind, 4*dword, code.waitOn(code.transferCounter), code.Describe(load.op), whose)
	}
	return nil
}

// hasLanded reports whether w can be sure that a load is done.
func (l *ldsLoads) hasLanded(load ldsLoad, w *Wave) bool {
	if load.wave == w.Index {
		return load.position <= w.watcher.waits.covered[w.watcher.transferCounter]
	}
	return load.position <= l.waves[load.wave].covered[l.waves[w.Index].barriers%2]
}
