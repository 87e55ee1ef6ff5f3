package gpu

import (
	"cmp"
	"context"
	"math"

	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/extrapolate"
	"github.com/wavesim/wavesim/internal/gpu/functional"
	"github.com/wavesim/wavesim/sampler/truth"
)

// So many budgets may be executed functionally, and always leastExecuted wave-instructions.
const executedBudgets, leastExecuted = 4, 20_000_000

// A Census is what executing a launch has shown, whatever the chip. The zero Census is empty, and a copy can serve another thread.
type Census struct {
	survey *extrapolate.Survey
	// sizes is nil unless all workgroups have run.
	sizes []functional.Size
}

// timing is a launch that is about to be timed.
type timing struct {
	*Device
	*launching
	survey *extrapolate.Survey
	// run is what the scheduler runs. It is a rehearsal if the launch has been executed for its results.
	run      *dispatch.Dispatch
	executed bool
}

// withinBudget reports whether the budget decides, and pays for all that the launch is known to have.
func (t *timing) withinBudget() bool {
	return t.Mode == Budgeted && t.survey.Instructions() <= t.survey.Affordable(t.budget())
}

// extrapolate learns as much of the launch as it can afford to, and times a part that stands for it.
func (t *timing) extrapolate(ctx context.Context) (*truth.Dispatch, error) {
	s, inTimeOrder := t.survey, t.dispatch.LDSOrder == dispatch.InTimeOrder
	// Results in time order cost as much as timing it all.
	if s.Instructions() == 0 || inTimeOrder && !t.SkipResults && t.Mode == Budgeted {
		return t.time(ctx, nil)
	}
	executable := max(executedBudgets*float64(t.fullBudget()), leastExecuted)
	affordable := !t.SkipResults || s.Instructions() <= executable && !inTimeOrder
	if affordable && !s.Polls() && !s.Thinnable(t.Chip, t.occupancy) {
		// The excerpt has every workgroup, and so may be its own census.
		if plan := t.plan(s.Instructions(), math.Inf(1)); plan == nil || plan.Complete() {
			return t.time(ctx, plan)
		}
	}
	if sizes := t.knownSizes(); sizes != nil && !inTimeOrder {
		return t.rehearseKnown(ctx, sizes, executable)
	}
	if affordable {
		return t.executeAndRehearse(ctx, 0, executable)
	}
	if s.Polls() && !inTimeOrder {
		// Together, the workgroups may do far less than each alone.
		return t.executeAndRehearse(ctx, int64(executable), executable)
	}
	if err := s.Refine(ctx, t.budget()/executedBudgets); err != nil {
		return nil, err
	}
	return t.time(ctx, t.plan(0, executable))
}

// plan returns the part to time, given the wave-instructions that were or will be executed only for that.
func (t *timing) plan(executed, executable float64) *extrapolate.Plan {
	s, budget := t.survey, float64(t.budget())
	if t.withinBudget() {
		return nil
	}
	if !t.SkipResults || t.Census != nil {
		executed = 0
	}
	planFor := func(budget float64) *extrapolate.Plan {
		timed := s.Affordable(int64(math.Ceil(budget)))
		if t.Mode == Extrapolated {
			timed = min(timed, s.Forced())
		}
		return s.Plan(t.Chip, t.occupancy, extrapolate.Allowance{Timed: timed, Executed: executable, Tight: t.Thrifty})
	}
	if s.Uneven() {
		return planFor(budget)
	}
	// A regular launch needs less timed, and pays from the budget for what it executes. A cut executes nothing more.
	left := max(budget-executed/extrapolate.FunctionalGain, budget/4)
	if plan := planFor(min(left, budget/2)); plan == nil || plan.Cut == nil {
		return plan
	}
	return planFor(left)
}

// executeAndRehearse takes a census, which gives the results, and then times a
// part from the memory that the launch began with. Unless most is 0, it gives up
// the census after so many wave-instructions.
func (t *timing) executeAndRehearse(ctx context.Context, most int64, executable float64) (result *truth.Dispatch, err error) {
	prepared, sizes := t.dispatch, extrapolate.NewCensus(t.dispatch.Groups())
	prepared.Journal = new(memory.Journal)
	free := t.hostcall.HoldFrees()
	defer func() { err = cmp.Or(err, free()) }()
	executed, err := t.runFunctional(ctx, t.launching, functional.Config{Sizes: sizes, Most: most})
	if err != nil {
		return nil, err
	}
	t.executed = most == 0 || executed <= most
	if prepared.LDSOrder != dispatch.InTimeOrder {
		t.survey.Learn(sizes, t.executed)
	}
	if !t.executed || t.survey.Dependent {
		prepared.Journal.Undo()
		t.startOver(t.launching, false)
		t.executed = false
		return t.time(ctx, t.plan(float64(executed), executable))
	}

	if t.census = sizes; t.Census != nil && t.Census.sizes == nil {
		t.Census.sizes = sizes
	}
	t.becomeRehearsal()
	if t.SkipResults {
		prepared.Journal.Undo()
		t.run.Journal = nil
	} else {
		t.run.Journal = prepared.Journal.Rewind()
		defer t.run.Journal.Undo()
	}
	return t.time(ctx, t.plan(float64(executed), executable))
}

// repeatsKnown reports whether an earlier launch has left this one's results and census.
func (t *timing) repeatsKnown() bool { return t.known != nil && t.known.Census != nil }

// knownSizes returns the census that an earlier run on the same input has taken, or nil.
func (t *timing) knownSizes() []functional.Size {
	switch {
	case t.repeatsKnown():
		return t.known.Census
	case t.Census != nil:
		return t.Census.sizes
	}
	return nil
}

// rehearseKnown times a part of a launch whose results are known too, or not needed.
func (t *timing) rehearseKnown(ctx context.Context, sizes []functional.Size, executable float64) (*truth.Dispatch, error) {
	if t.survey.Learn(sizes, true); t.survey.Dependent {
		return t.time(ctx, nil)
	}
	t.becomeRehearsal()
	if t.repeatsKnown() {
		t.run.Journal = new(memory.Journal)
		defer t.known.Replay()
		defer t.run.Journal.Undo()
	}
	return t.time(ctx, t.plan(0, executable))
}

// becomeRehearsal drops the checks that executing the launch has made.
func (t *timing) becomeRehearsal() {
	t.run, t.executed = t.dispatch.Unwatched(), true
	if t.run.LDSOrder.Proven() {
		t.run.LDSOrder = dispatch.Unordered
	}
}

func (t *timing) planNotes(plan *extrapolate.Plan) []string {
	switch {
	case plan != nil && !t.executed && !plan.Complete():
		return []string{"The work that was left out was not checked for faults."}
	case plan != nil || t.Mode != Extrapolated:
		return nil
	case t.survey.Dependent:
		return []string{"The launch was timed whole: its workgroups depend on each other or on the clock, so none can be left out."}
	}
	return []string{"The launch was timed whole: it is too small to leave anything out."}
}
