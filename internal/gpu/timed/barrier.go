package timed

// A barrier is the state of a workgroup's. Where signal and wait are apart, it
// is complete once all waves have signalled, and a wave that waits later is not held.
type barrier struct {
	atBarrier []*wave
	signals   int
	// complete is set from the last signal until the barrier opens, and opensAt is the soonest that waves go on.
	complete bool
	opensAt  int64
	// opened counts the times that it has let waves go.
	opened uint32
}

// join makes a wave wait for its workgroup from a cycle on.
func (g *group) join(w *wave, now, since int64) {
	u := w.simd.unit
	w.AtBarrier, w.Since, w.Ready = true, since, never
	if w.barriers++; w.barriers <= g.opened {
		g.letGo(u, w, now)
		return
	}
	w.simd.sleep(w)
	g.atBarrier = append(g.atBarrier, w)
	g.openBarrier(u, now)
}

// signal counts a wave as arrived. The last may have work to do before it waits, and the others then go ahead.
func (g *group) signal(w *wave, now int64) {
	u := w.simd.unit
	if g.signals++; g.signals < g.live {
		return
	}
	g.complete, g.opensAt = true, now+int64(u.Issue.Barrier)
	if !w.op.next.AwaitsGroup && !g.isShortened() && g.isEmulatedToBarrier(u) {
		g.open(u, now)
	}
}

func (g *group) isShortened() bool { return g.pick != nil && g.pick.Shortening > 1 }

// isEmulatedToBarrier reports whether the emulator, for which waves meet at the wait, has brought them all there.
func (g *group) isEmulatedToBarrier(u *unit) bool {
	for i := range u.simds {
		for _, w := range u.simds[i].waves[:u.simds[i].count] {
			if w.group == g && w.emulated != nil && w.emulated.Barriers <= g.opened {
				return false
			}
		}
	}
	return true
}

// openBarrier lets the waves go if all that have not ended have arrived.
func (g *group) openBarrier(u *unit, now int64) {
	if len(g.atBarrier) < g.live {
		return
	}
	skipped := g.isShortened() && !g.cut && u.emulator.skipTogether(g.atBarrier)
	if !u.polls && !g.cut && !skipped {
		u.emulator.executeTogether(g.atBarrier)
	}
	if !g.complete {
		g.opensAt = now + int64(u.Issue.Barrier)
	}
	g.open(u, now)
}

func (g *group) open(u *unit, now int64) {
	for _, w := range g.atBarrier {
		g.letGo(u, w, now)
	}
	g.atBarrier, g.signals, g.complete = g.atBarrier[:0], 0, false
	g.opened++
}

func (g *group) letGo(u *unit, w *wave, now int64) {
	w.Ready = u.onSlot(max(g.opensAt, now+1))
	w.simd.sleep(w)
}
