package gpu

import (
	"cmp"
	"context"
	"slices"

	"github.com/wavesim/wavesim/internal/emu/memory"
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
	plan, notes := d.plan(l, survey)
	config := timed.Config{
		Chip: d.Chip, Occupancy: l.occupancy, Pool: l.pool, Clock: d.cycles, Timeline: l.Timeline, Lift: l.Lift,
		Groups:  l.dispatch.All(),
		Suspect: survey.Suspect(ctx, l.dispatch),
	}
	if plan != nil {
		plan.Apply(&config)
		if config.Rehearsal = plan.Cuts() && !l.SkipResults; config.Rehearsal {
			l.dispatch.Journal = new(memory.Journal)
		}
	}
	config.Memory = d.cachesFor(l)
	if l.Recorder != nil {
		if l.recording == nil {
			l.recording = l.Recorder.start(l)
		}
		config.Sampling = &l.recording.sampling
	}
	result, err := timed.Run(ctx, l.dispatch, config)
	if err != nil {
		return nil, err
	}
	timedInstructions := observe.Executed(result.Counts...)
	var extrapolation *truth.Extrapolation
	if plan != nil {
		extrapolation = plan.Scale(result)
		d.forgetIfOverrun(&result.Counters)
		if err := d.completeResults(ctx, l, plan); err != nil {
			return nil, err
		}
	}
	dispatch := d.summarise(l, result, extrapolation)
	dispatch.Notes = slices.Concat(dispatch.Notes, notes, l.notes())
	d.cycles += result.Cycles
	d.Overhead()
	if l.recording != nil {
		err = l.recording.finish(dispatch, uint64(timedInstructions))
	}
	return dispatch, err
}

func (l *launching) budget() int64 { return cmp.Or(l.Budget, extrapolate.DefaultBudget) }

// plan returns the part of the launch to time, or nil for all of it.
func (d *Device) plan(l *launching, survey *extrapolate.Survey) (plan *extrapolate.Plan, notes []string) {
	if l.Mode == Exact {
		return nil, nil
	}
	budget := l.budget()
	if budget = survey.Affordable(budget); l.Mode == Extrapolated {
		budget = min(budget, survey.ForcedBudget())
	}
	plan = survey.Plan(l.dispatch, d.Chip, l.occupancy, budget)
	switch {
	case l.Mode != Extrapolated || plan != nil:
	case survey.Dependent:
		notes = append(notes, "The launch was timed whole: its workgroups depend on each other, so none can be left out.")
	default:
		notes = append(notes, "The launch was timed whole: it is too small to leave anything out.")
	}
	return plan, notes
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
	caches.Evict(d.runtime.Base, uint64(len(d.runtime.Data)))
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

// completeResults runs what an extrapolated launch left out, unless nobody needs it.
func (d *Device) completeResults(ctx context.Context, l *launching, plan *extrapolate.Plan) error {
	if l.SkipResults {
		return nil
	}
	if plan.Cuts() {
		l.dispatch.Journal.Undo()
	}
	if !l.dispatch.LDSOrder.Proven() {
		l.dispatch.Journal = nil
	}
	_, err := d.runFunctional(ctx, l, plan.Rest())
	return err
}
