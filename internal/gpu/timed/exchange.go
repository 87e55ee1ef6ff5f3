package timed

import "github.com/wavesim/wavesim/internal/gpu/dispatch"

// exchange ends the window that begins at start.
func (r *run) exchange(start int64) error {
	r.exchanging, r.written = r.exchanging[:0], r.written[:0]
	r.fruitless++
	for _, a := range r.used {
		if a.exchangeAt != 0 && a.exchangeAt <= start+r.window {
			r.exchanging = append(r.exchanging, a)
		}
	}
	for i, a := range r.exchanging {
		prefetchOutboxes(r.exchanging[i:])
		if fault := r.collect(a, start); fault != nil {
			return fault
		}
	}
	channels := 0
	requests := r.Memory.Sort()
	if requests > 0 {
		channels = r.Memory.Channels()
	}
	r.Pool.Each(1+channels, requests >= sharedRequests, r.tasks.settle)
	if r.err == nil && r.fruitless >= firstDeadlockCheck && r.fruitless&(r.fruitless-1) == 0 {
		return r.checkDeadlock()
	}
	return r.err
}

// collect empties a unit's outbox.
func (r *run) collect(a *agenda, start int64) *dispatch.Fault {
	o := &a.unit.outbox
	if len(o.releases) > 0 {
		r.fruitless = 0
	}
	if o.wrote {
		r.written = append(r.written, a.unit.emulator.view)
	}
	r.Memory.Add(&o.requests, start)
	a.resources.hear(o.releases)
	o.releases = o.releases[:0]
	a.next, a.exchangeAt = a.exchangeAt, 0
	return o.fault
}

// settle commits the window's writes as its first task, and serves a channel as each other.
func (r *run) settle(_, task int) {
	if task > 0 {
		r.Memory.Serve(task - 1)
	} else {
		r.err = r.commit()
	}
}

func (r *run) commit() error {
	for i, view := range r.written {
		prefetchWrites(r.written[i:])
		r.Commit(view)
	}
	if r.Progress != nil {
		r.Progress(r.dispatcher.finished, r.groups)
	}
	if r.Between != nil {
		if err := r.Between(r.Rehearsal); err != nil {
			return err
		}
	}
	for _, a := range r.due {
		if a.sampled {
			if err := a.unit.events.Sampler.Deliver(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) checkDeadlock() error {
	var waves []dispatch.Resident
	live := 0
	for _, a := range r.used {
		u := a.unit
		if u.emulator.view.LogBytes() > 0 || len(u.residents.arrivals) > 0 || a.resources.mayReceive() {
			r.fruitless-- // look again after the next window
			return nil
		}
		waves, live = u.residents.appendTo(waves), live+u.residents.live
	}
	if len(waves) == live {
		if fault := r.Deadlock(waves, r.groups-r.dispatcher.started); fault != nil {
			return fault
		}
	}
	if fault := r.Endless(waves); fault != nil {
		return fault
	}
	if r.Suspect != nil {
		return r.Suspect(waves)
	}
	return nil
}
