package gpu

import (
	"context"

	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/sampler/truth"
)

// simulateTimed runs a launch after its rehearsals.
func (d *Device) simulateTimed(ctx context.Context, l *launching) (*truth.Dispatch, error) {
	l.cold = !d.timedCode[l.dispatch.Code] && l.Rehearsals == 0
	d.timedCode[l.dispatch.Code] = true
	for range l.Rehearsals {
		if _, err := d.rehearse(ctx, l); err != nil {
			break // the launch itself will say what is wrong, with all that it prints
		}
	}
	if !l.Lift.Barriers || l.SkipResults {
		return d.simulate(ctx, l)
	}
	// Without barriers the results are wrong, so they come from a second run, which has them.
	result, err := d.rehearse(ctx, l)
	if err != nil {
		return nil, err
	}
	functional, options := *l, *l.Launch
	functional.Launch, options.Mode, options.Lift.Barriers = &options, Functional, false
	_, err = d.simulate(ctx, &functional)
	d.passThrottled(&result.Summary)
	return result, err
}

// rehearse times a launch, and then takes back all that it did but to the caches.
func (d *Device) rehearse(ctx context.Context, l *launching) (*truth.Dispatch, error) {
	options := *l.Launch
	options.SkipResults, options.Recorder, options.Timeline = true, nil, nil
	rehearsal := &launching{Launch: &options, dispatch: l.dispatch.Unwatched(), occupancy: l.occupancy, pool: parallel.NewPool(d.threads())}
	defer rehearsal.pool.Close()
	rehearsal.dispatch.Original, rehearsal.dispatch.Between = new(memory.Journal), func(bool) error { return d.hostcall.Serve(true) }
	defer rehearsal.dispatch.Original.Undo()
	defer func(cycles int64, queued queue) { d.cycles, d.queued = cycles, queued }(d.cycles, d.queued)
	return d.runInLDSOrder(ctx, rehearsal)
}
