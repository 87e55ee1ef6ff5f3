package dispatch

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu/hazard"
)

// mostHazards is how many are listed. One wrong macro can make hundreds.
const mostHazards = 20

// A hazardLog gathers a launch's hazards. The emulator computes as if the wait
// states were there, so the launch goes on and all are reported at its end.
type hazardLog struct {
	code []hazard.Inst

	mutex sync.Mutex
	// worst is by the instruction that needs padding before it.
	worst map[int]sighting
}

type sighting struct {
	hazard.Hazard
	number int64
	wave   string
}

func (c *Code) hazardInsts() []hazard.Inst {
	c.describeHazards.Do(func() {
		c.hazards = make([]hazard.Inst, len(c.Ops))
		for i := range c.Ops {
			c.hazards[i] = hazard.Of(c.Ops[i].Inst, c.VGPRs)
		}
	})
	return c.hazards
}

func (d *Dispatch) startHazardLog() {
	if d.CheckHazards && hazard.Applies(d.Arch.Target) {
		d.hazardLog = &hazardLog{code: d.hazardInsts(), worst: map[int]sighting{}}
	}
}

func (v *watcher) followHazards(w *Wave, op *emu.Op) {
	if h, found := v.path.Step(v.hazardLog.code, op.Index); found {
		v.hazardLog.add(h, w)
	}
}

// add breaks ties by the wave's number, so that the log does not depend on threads.
func (l *hazardLog) add(h hazard.Hazard, w *Wave) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	known := l.worst[h.Second]
	if h.Missing() > known.Missing() || h.Missing() == known.Missing() && w.Number < known.number {
		l.worst[h.Second] = sighting{h, w.Number, w.String()}
	}
}

// Hazards returns, once the launch has run, a Fault for each instruction that lacked wait states.
func (d *Dispatch) Hazards() error {
	if d.hazardLog == nil {
		return nil
	}
	var faults []error
	for _, index := range slices.Sorted(maps.Keys(d.hazardLog.worst)) {
		if len(faults) == mostHazards {
			faults = append(faults, fmt.Errorf("%d more instructions lack wait states", len(d.hazardLog.worst)-mostHazards))
			break
		}
		s := d.hazardLog.worst[index]
		faults = append(faults, &Fault{
			Err:   fmt.Errorf("missing wait states: %v\n  after %s", s.Hazard, d.Describe(&d.Ops[s.First])),
			Place: fmt.Sprintf("%s\n  in %s", d.Describe(&d.Ops[s.Second]), s.wave),
		})
	}
	return errors.Join(faults...)
}
