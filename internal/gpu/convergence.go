package gpu

import (
	"context"

	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/extrapolate"
	"github.com/wavesim/wavesim/internal/gpu/timed"
)

// ladder returns the plans to try in place of one, which is nil for the whole launch.
func (t *timing) ladder(plan *extrapolate.Plan) []*extrapolate.Plan {
	if plan == nil || t.Mode == Extrapolated {
		return []*extrapolate.Plan{plan}
	}
	plans := plan.Ladder(t.budget())
	if t.Thrifty {
		return plans[len(plans)-1:] // what is compared must be timed alike
	}
	return plans
}

// measureUntilConverged times plans until two agree, each from the memory and
// the caches that the launch began with. Only the first prints, and is checked.
func (t *timing) measureUntilConverged(ctx context.Context, plans []*extrapolate.Plan) (m measurement, err error) {
	if plans[0] != nil && plans[0].OneDie && !t.executed {
		if err := t.survey.TryLast(ctx); err != nil {
			return m, err
		}
	}
	caches, run := t.caches, t.run
	for i, plan := range plans {
		config, last := timed.Config{Rehearsal: t.executed || i > 0}, i == len(plans)-1
		if i > 0 || last { // the first of several is never the answer
			config.Timeline = t.Timeline
			if t.recording != nil {
				config.Sampling = t.recording.arm(plan != nil)
			}
		}
		if t.caches = caches; !last {
			t.caches, run.Tentative = caches.Clone(), new(memory.Journal)
		}
		shorter := m.estimate
		m, err = t.measure(ctx, run, plan, config)
		writes := run.Tentative
		run.Tentative = nil
		if err != nil || i > 0 && m.estimate.Follow(shorter) || last {
			break
		}
		writes.Undo()
		t.clearTimeline()
		run = run.Unwatched()
	}
	return m, err
}
