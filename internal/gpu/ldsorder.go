package gpu

import (
	"context"
	"errors"
	"fmt"

	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/timed"
	"github.com/wavesim/wavesim/sampler/truth"
)

// runInLDSOrder runs a launch in the fastest way that keeps its LDS accesses
// in order. If that fails, it undoes the run and starts again in the next way.
func (d *Device) runInLDSOrder(ctx context.Context, l *launching) (*truth.Dispatch, error) {
	prepared := l.dispatch
	if !prepared.MayRaceInLDS() || l.Lift.Barriers {
		return d.run(ctx, l)
	}
	startedCold := d.caches == nil
	for prepared.LDSOrder = max(l.Module.ldsOrders[l.Kernel], dispatch.ProvenBySpans); ; prepared.LDSOrder++ {
		l.Module.ldsOrders[l.Kernel], prepared.Journal = prepared.LDSOrder, nil
		if prepared.LDSOrder.Proven() {
			prepared.Journal = new(memory.Journal)
		}
		result, err := d.run(ctx, l)
		if !errors.Is(err, memory.ErrLDSOrder) {
			return result, err
		}
		prepared.Journal.Undo()
		d.startOver(l, startedCold)
	}
}

// startOver takes back what a run has left outside memory.
func (d *Device) startOver(l *launching, cold bool) {
	if cold {
		d.caches = nil
	}
	d.hostcall.StartOver()
	l.dispatch.ForgetFindings()
	if l.recording != nil {
		l.recording.startOver()
	}
	l.clearTimeline()
	if l.Trace != nil {
		fmt.Fprintln(l.Trace.To, "the launch starts again, since the order of its LDS accesses may matter")
	}
}

func (l *launching) clearTimeline() {
	if l.Timeline != nil {
		l.Timeline.Spans, l.Timeline.Truncated = nil, false
	}
}

// runInTimeOrder runs a launch under the scheduler for its results alone, and returns its wave-instructions.
func (d *Device) runInTimeOrder(ctx context.Context, l *launching) (int64, error) {
	result, err := timed.Run(ctx, l.dispatch, timed.Config{
		Chip: d.Chip, Memory: d.cachesFor(l), Occupancy: l.occupancy, Pool: l.pool, Clock: d.cycles,
	})
	if err != nil {
		return 0, err
	}
	return int64(observe.Executed(result.Counts...)), nil
}
