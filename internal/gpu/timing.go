package gpu

import (
	"cmp"
	"context"
	"slices"

	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/extrapolate"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/timed"
	"github.com/wavesim/wavesim/sampler/truth"
)

func (d *Device) runTimed(ctx context.Context, l *launching) (*truth.Dispatch, error) {
	survey, err := l.survey(ctx)
	if err != nil {
		return nil, err
	}
	t := &timing{Device: d, launching: l, survey: survey, run: l.dispatch}
	if l.Mode == Exact || t.withinBudget() {
		return t.time(ctx, nil)
	}
	return t.extrapolate(ctx)
}

// survey tries workgroups, unless another run of the launch has. An exact run does too: that finds a runaway loop in seconds.
func (l *launching) survey(ctx context.Context) (*extrapolate.Survey, error) {
	if l.Census != nil && l.Census.survey != nil {
		return l.Census.survey.Of(l.dispatch), nil
	}
	budget := l.budget()
	if l.Mode == Extrapolated {
		budget = 0
	}
	s, err := extrapolate.NewSurvey(ctx, l.dispatch, l.pool, budget)
	if err == nil && l.Census != nil {
		l.Census.survey = s.Of(nil)
	}
	return s, err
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
	if l.Recorder != nil && l.recording == nil {
		l.recording = l.Recorder.start(l)
	}
	m, err := t.measureUntilConverged(ctx, t.ladder(plan))
	if err != nil {
		return nil, err
	}
	var extrapolation *truth.Extrapolation
	if plan != nil {
		extrapolation = new(m.estimate.Extrapolation)
		d.forgetIfOverrun(&m.Counters)
	}
	dispatch := d.summarise(l, m.Result, extrapolation)
	dispatch.Notes = slices.Concat(dispatch.Notes, t.planNotes(plan), l.notes())
	d.passThrottled(&dispatch.Summary)
	if l.recording != nil {
		err = l.recording.finish(dispatch, observe.Executed(m.Counts...), m.estimate)
	}
	return dispatch, err
}

// A measurement is a run's result, scaled to the whole launch if it has an estimate.
type measurement struct {
	*timed.Result
	estimate *extrapolate.Estimate
}

// measure runs the scheduler once.
func (t *timing) measure(ctx context.Context, run *dispatch.Dispatch, plan *extrapolate.Plan, config timed.Config) (m measurement, err error) {
	d, l := t.Device, t.launching
	config.Chip, config.Memory, config.Occupancy, config.Pool, config.Clock = d.Chip, d.cachesFor(l), l.occupancy, l.pool, d.cycles
	config.Lift, config.Suspect = l.Lift, t.survey.Suspect(ctx, run)
	if plan != nil {
		caches, err := plan.Caches(ctx, l.pool)
		if err != nil {
			return m, err
		}
		config.Excerpt = &plan.Excerpt
		config.Memory.Narrow(caches.L2)
		defer config.Memory.Narrow(1)
		if plan.OneDie {
			config.Memory.Divide(timed.Dies(d.Chip), caches.FirstReads)
			defer config.Memory.Divide(1, 1)
		}
	}
	if m.Result, err = timed.Run(ctx, run, config); err == nil && plan != nil {
		m.estimate = plan.Scale(m.Result)
	}
	return m, err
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
