package timed

import "github.com/wavesim/wavesim/internal/gpu/dispatch"

// exchange ends the window that begins at start.
func (r *run) exchange(start int64) error {
	r.synced, r.written = r.synced[:0], r.written[:0]
	r.fruitless++
	for _, room := range r.used {
		if room.stop != 0 && room.stop <= start+r.window {
			r.synced = append(r.synced, room)
		}
	}
	for i, room := range r.synced {
		r.prefetchNews(i)
		u := room.unit
		if u.fault != nil {
			return u.fault
		}
		if len(u.releases) > 0 {
			r.fruitless = 0
		}
		if u.wrote {
			r.written = append(r.written, u.view)
		}
		u.handOver(r, room, start)
	}
	channels := 0
	requests := r.Memory.Sort()
	if requests > 0 {
		channels = r.Memory.Channels()
	}
	if r.Pool.Each(1+channels, requests >= sharedRequests, r.tasks.settle); r.err != nil {
		return r.err
	}
	if r.fruitless >= firstDeadlockCheck && r.fruitless&(r.fruitless-1) == 0 {
		return r.checkDeadlock()
	}
	return nil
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
		r.Progress(r.dispatcher.finished, r.Config.Groups.Count)
	}
	if r.Between != nil {
		if err := r.Between(r.Rehearsal); err != nil {
			return err
		}
	}
	return r.deliverSamples()
}

func (r *run) checkDeadlock() error {
	var waves []dispatch.Resident
	live := 0
	for _, room := range r.used {
		u := room.unit
		if u.view.LogBytes() > 0 || len(u.arrivals) > 0 || u.room.mayReceive() {
			r.fruitless-- // look again after the next window
			return nil
		}
		waves, live = u.appendResidents(waves), live+u.live
	}
	if len(waves) == live {
		if fault := r.Deadlock(waves, r.Config.Groups.Count-r.dispatcher.started); fault != nil {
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
