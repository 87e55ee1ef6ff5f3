package dispatch

import (
	"errors"
	"fmt"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/hazard"
)

// A watcher steps a wave that is checked or traced.
type watcher struct {
	*Dispatch
	waits    waitCheck
	path     hazard.Tracker
	barriers barrierCount
	tracer   *tracer
}

// An ldsWatch tells a workgroup's LDS check of its barriers.
type ldsWatch struct {
	memory.LDSCheck
	loads           ldsLoads
	live, atBarrier int
}

// Unwatched returns the dispatch without its checks and its trace.
func (d *Dispatch) Unwatched() *Dispatch {
	plain := *d
	plain.CheckWaits, plain.CheckLDS, plain.Trace = false, false, nil
	plain.CheckHazards, plain.hazardLog, plain.Written = false, nil, nil
	return &plain
}

func (d *Dispatch) watchGroup(g *Group) {
	g.barriers = barrierCheck{}
	if !d.CheckLDS || d.LDSBytes == 0 {
		return
	}
	if g.lds == nil {
		g.lds = new(ldsWatch)
	}
	g.lds.Reset(d.LDSBytes)
	g.lds.loads.reset(d.WavesPerGroup())
	g.lds.live, g.lds.atBarrier = d.WavesPerGroup(), 0
}

func (d *Dispatch) watch(w *Wave) {
	w.LocalState = emu.LocalState{}
	w.LDS, w.LDSLog, w.WaveInGroup = w.Group.LDS, w.Group.log, w.Index
	w.Strays, w.Number = d.Strays, w.Group.Number*int64(d.WavesPerGroup())+int64(w.Index)
	if w.Group.lds != nil {
		w.LDSCheck = &w.Group.lds.LDSCheck
	}
	traced := d.Trace != nil && d.Trace.Group == w.Group.Number && d.Trace.Wave == w.Index
	switch {
	case traced:
		w.watcher = &watcher{Dispatch: d, tracer: &tracer{}}
	case !d.CheckWaits && !d.CheckLDS && !d.CheckHazards:
		w.watcher = nil
		return
	case w.watcher == nil || w.watcher.tracer != nil:
		w.watcher = &watcher{Dispatch: d}
	}
	w.watcher.waits.reset(d.CheckHazards)
	w.watcher.path.Reset()
	w.watcher.barriers = barrierCount{wave: w.Index}
}

func (v *watcher) step(w *Wave) emu.Status {
	op := w.Next()
	skipped := w.Skips(op)
	if v.CheckWaits {
		if err := v.waits.before(v.Code, op); err != nil && !skipped {
			w.Fault = &emu.Fault{Op: op, Err: err}
			return emu.Faulted
		}
		w.Temps.Record, w.Temps.Access.Spaces = true, 0
	}
	if v.hazardLog != nil {
		v.followHazards(w, op)
	}
	if v.tracer != nil {
		v.tracer.before(v.Dispatch, w)
	}
	status := w.Step()
	if v.tracer != nil {
		v.tracer.after(v.Dispatch, w, op)
	}
	if v.CheckWaits {
		v.waits.after(v.Code, op, w.Temps.Access.Spaces, skipped)
	}
	if v.CheckWaits && w.Group.lds != nil {
		if err := w.Group.lds.loads.follow(v.Code, w, op, status); err != nil {
			w.Fault, status = &emu.Fault{Op: op, Err: err}, emu.Faulted
		}
	}
	if v.CheckLDS && w.Index < len(w.Group.shape.ids) {
		if err := w.Group.barriers.follow(v.Dispatch, &v.barriers, op, status, w.Temps.Access.Spaces); err != nil {
			w.Fault, status = &emu.Fault{Op: op, Err: err}, emu.Faulted
		}
	}
	if w.Group.lds != nil && signalsBarrier(op) {
		w.Group.lds.Signal(w.Index)
	}
	if w.Group.lds != nil && status != emu.Running {
		v.followLDS(w, status)
	}
	return status
}

func signalsBarrier(op *emu.Op) bool { return op.Inst != nil && op.Inst.SignalsWorkgroup() }

func (v *watcher) followLDS(w *Wave, status emu.Status) {
	lds := w.Group.lds
	switch status {
	case emu.AtBarrier:
		lds.atBarrier++
	case emu.Ended:
		lds.live--
	case emu.Faulted:
		if race, ok := errors.AsType[*memory.LDSRace](w.Fault.Err); ok {
			w.Fault.Err = fmt.Errorf("%w\n  the other access is %s", race, v.Describe(v.At(race.Other.PC)))
		}
	}
	if lds.atBarrier == lds.live {
		lds.atBarrier = 0
		lds.Barrier()
	}
}
