package timed

// join makes a wave that has issued s_barrier wait for its workgroup.
func (u *unit) join(w *wave, now int64) {
	w.state, w.since, w.ready = atBarrier, now+u.slot, never
	w.simd.sleep(w)
	w.group.atBarrier = append(w.group.atBarrier, w)
	u.openBarrier(w.group, now)
}

// openBarrier lets the waves go if all that have not ended have arrived.
func (u *unit) openBarrier(g *group, now int64) {
	if len(g.atBarrier) < g.live {
		return
	}
	if !u.polls && !g.cut {
		u.executeTogether(g.atBarrier)
	}
	for _, w := range g.atBarrier {
		w.ready = u.onSlot(now + int64(u.Issue.Barrier))
		w.simd.sleep(w)
	}
	g.atBarrier = g.atBarrier[:0]
}
