package timed

// join makes a wave that has issued s_barrier wait for its workgroup.
func (g *group) join(w *wave, now int64) {
	u := w.simd.unit
	w.AtBarrier, w.Since, w.Ready = true, now+u.slot, never
	w.simd.sleep(w)
	g.atBarrier = append(g.atBarrier, w)
	g.openBarrier(u, now)
}

// openBarrier lets the waves go if all that have not ended have arrived.
func (g *group) openBarrier(u *unit, now int64) {
	if len(g.atBarrier) < g.live {
		return
	}
	skipped := g.pick != nil && g.pick.Shortening > 1 && !g.cut && u.emulator.skipTogether(g.atBarrier)
	if !u.polls && !g.cut && !skipped {
		u.emulator.executeTogether(g.atBarrier)
	}
	for _, w := range g.atBarrier {
		w.Ready = u.onSlot(now + int64(u.Issue.Barrier))
		w.simd.sleep(w)
	}
	g.atBarrier = g.atBarrier[:0]
}
