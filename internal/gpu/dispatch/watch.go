package dispatch

import (
	"github.com/wavesim/wavesim/internal/emu"
)

// A watcher steps a wave that is checked or traced.
type watcher struct {
	*Dispatch
	waits  waitCheck
	tracer *tracer
}

func (d *Dispatch) watch(w *Wave) {
	traced := d.Trace != nil && d.Trace.Group == w.Group.Number && d.Trace.Wave == w.Index
	switch {
	case traced:
		w.watcher = &watcher{Dispatch: d, tracer: &tracer{}}
	case !d.Check:
		w.watcher = nil
	case w.watcher == nil || w.watcher.tracer != nil:
		w.watcher = &watcher{Dispatch: d}
	default:
		w.watcher.waits.reset()
	}
}

func (v *watcher) step(w *Wave) emu.Status {
	op := w.Next()
	if v.Check {
		if err := v.waits.before(v.Code, op); err != nil {
			w.Fault = &emu.Fault{Op: op, Err: err}
			return emu.Faulted
		}
		w.Temps.Record, w.Temps.Access.Spaces = true, 0
	}
	if v.tracer != nil {
		v.tracer.before(v.Dispatch, w)
	}
	status := w.Wave.Step()
	if v.tracer != nil {
		v.tracer.after(v.Dispatch, w, op)
	}
	if v.Check {
		v.waits.after(v.Code, op, w.Temps.Access.Spaces)
	}
	return status
}
