package gpu

import (
	"cmp"
	"context"
	"slices"

	"github.com/wavesim/wavesim/internal/gpu/extrapolate"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/timed"
	"github.com/wavesim/wavesim/sampler/truth"
)

func (d *Device) runTimed(ctx context.Context, l *launching) (*truth.Dispatch, error) {
	surveyBudget := l.budget()
	if l.Mode == Extrapolated {
		surveyBudget = 0
	}
	// An exact run is surveyed too: that finds a runaway loop in seconds.
	survey, err := extrapolate.NewSurvey(ctx, l.dispatch, surveyBudget)
	if err != nil {
		return nil, err
	}
	t := &timing{Device: d, launching: l, survey: survey, run: l.dispatch}
	if l.Mode == Exact || t.withinBudget() {
		return t.time(ctx, nil)
	}
	return t.extrapolate(ctx)
}

// thrift divides the budget of a Thrifty launch.
const thrift = 5

func (l *launching) fullBudget() int64 { return cmp.Or(l.Budget, extrapolate.DefaultBudget) }

func (l *launching) budget() int64 {
	if l.Thrifty {
		return max(l.fullBudget()/thrift, 1)
	}
	return l.fullBudget()
}

// time runs a plan, or for nil the whole launch, under the scheduler.
func (t *timing) time(ctx context.Context, plan *extrapolate.Plan) (*truth.Dispatch, error) {
	d, l := t.Device, t.launching
	config := timed.Config{
		Chip: d.Chip, Memory: d.cachesFor(l), Occupancy: l.occupancy, Pool: l.pool, Clock: d.cycles, Timeline: l.Timeline, Lift: l.Lift,
		Rehearsal: t.executed, Suspect: t.survey.Suspect(ctx, t.run),
	}
	if plan != nil {
		config.Excerpt = &plan.Excerpt
	}
	if plan != nil && l.Thrifty {
		// So short an excerpt would fit in L2 where the launch does not.
		config.Memory.Narrow(plan.Footprint())
		defer config.Memory.Narrow(1)
	}
	if l.Recorder != nil {
		if l.recording == nil {
			l.recording = l.Recorder.start(l)
		}
		config.Sampling = l.recording.arm(plan != nil)
	}
	result, err := timed.Run(ctx, t.run, config)
	if err != nil {
		return nil, err
	}
	var estimate *extrapolate.Estimate
	var extrapolation *truth.Extrapolation
	if plan != nil {
		estimate = plan.Scale(result)
		extrapolation = new(estimate.Extrapolation)
		d.forgetIfOverrun(&result.Counters)
	}
	dispatch := d.summarise(l, result, extrapolation)
	dispatch.Notes = slices.Concat(dispatch.Notes, t.planNotes(plan), l.notes())
	d.passThrottled(&dispatch.Summary)
	if l.recording != nil {
		err = l.recording.finish(dispatch, observe.Executed(result.Counts...), estimate)
	}
	return dispatch, err
}

// cachesFor readies the caches for a launch: its code may be in L2, and its arguments are in DRAM.
func (d *Device) cachesFor(l *launching) *memsys.System {
	if d.caches == nil {
		d.caches = memsys.New(d.Chip)
	}
	caches, ops := d.caches, l.dispatch.Ops
	if d.Chip.L2.HoldsCode == 1 {
		caches.Preload(ops[0].Addr, ops[len(ops)-1].Addr-ops[0].Addr)
	}
	caches.Evict(d.runtime.Stable(d.runtime.Base), uint64(len(d.runtime.Data)))
	return caches
}

// forgetIfOverrun empties the caches if the whole launch would have overrun
// them. The part that was timed may fit, and must not make the next launch look warm.
func (d *Device) forgetIfOverrun(whole *truth.Counters) {
	last, capacity := whole.Memory["l2"], d.Chip.L2.Bytes*d.Chip.XCDs
	if d.Chip.InfinityCache.Bytes > 0 {
		last, capacity = whole.Memory["infinity_cache"], d.Chip.InfinityCache.Bytes
	}
	if (last.Accesses-last.Hits)*uint64(d.Chip.L2.LineBytes) > uint64(capacity) {
		d.caches = nil
	}
}
