// Package extrapolate times part of a launch that is too big to time whole,
// and scales the result.
//
// A survey runs a few workgroups functionally to size the launch. A plan then
// leaves out whole chipfuls of workgroups and, if the budget still demands it,
// the later part of each wave. What is left runs on the whole chip.
package extrapolate

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/functional"
)

const (
	// firstTrials are enough to see that a launch is small.
	firstTrials = 3
	maxTrials   = 64
)

// A Survey is what some workgroups do when each runs alone.
type Survey struct {
	groups int64
	trials []functional.Trial // by number
	// Dependent is set if workgroups wait for each other or share out work,
	// so that none can be left out.
	Dependent bool
}

// NewSurvey tries workgroups all over the grid. It stops early if the launch
// is clearly within the budget, and returns a fault that a run might take long to reach.
func NewSurvey(ctx context.Context, d *dispatch.Dispatch, budget int64) (*Survey, error) {
	s := &Survey{groups: d.Groups()}
	var spent, largest int64
	small := func() bool { return float64(largest)*float64(s.groups) < float64(budget)/2 }
	for i := range min(s.groups, maxTrials) {
		if i >= firstTrials && small() || spent > max(budget, DefaultBudget)/2 {
			break
		}
		trial, err := functional.Try(ctx, d, s.place(i))
		spent, largest = spent+trial.Instructions, max(largest, trial.Instructions+trial.Scattered)
		switch {
		case err != nil:
			return nil, err
		case trial.Fault != nil && d.LDSOrder == dispatch.InTimeOrder:
			return &Survey{}, nil //nolint:nilerr // a trial knows no time, so it may have lost a race
		case trial.Runaway, trial.Fault != nil && !trial.Dependent && !small():
			return nil, trial.Fault
		case trial.Fault != nil || trial.Dependent:
			return &Survey{Dependent: trial.Dependent}, nil //nolint:nilerr // the run itself will soon meet its first fault
		}
		s.trials = append(s.trials, trial)
	}
	slices.SortFunc(s.trials, func(a, b functional.Trial) int { return cmp.Compare(a.Number, b.Number) })
	return s, nil
}

// Suspect returns a check for a runaway loop in a workgroup that the survey
// missed. It tries one, once, when live waves have far outrun all that were surveyed.
func (s *Survey) Suspect(ctx context.Context, d *dispatch.Dispatch) func([]dispatch.Resident) error {
	const outrun, worthATrial = 4, 1 << 23
	var longest int64
	for i := range s.trials {
		longest = max(longest, slices.Max(s.trials[i].Lengths))
	}
	done := len(s.trials) == 0
	return func(waves []dispatch.Resident) error {
		var beyond int64
		for _, w := range waves {
			beyond += max(w.Executed-outrun*longest, 0)
		}
		if done || beyond < worthATrial {
			return nil
		}
		done = true
		return functional.FindRunaway(ctx, d, waves)
	}
}

// place returns the i-th workgroup to try. Each prefix of the sequence is spread
// over the grid, and the odd step keeps it from following one column.
func (s *Survey) place(i int64) int64 {
	if s.groups <= firstTrials {
		return i
	}
	if s.groups <= maxTrials {
		order := make([]int64, s.groups)
		for n := range order {
			order[n] = int64(n)
		}
		slices.SortFunc(order, func(a, b int64) int { return cmp.Compare(bits.Reverse8(uint8(a)), bits.Reverse8(uint8(b))) })
		return order[i]
	}
	width := s.groups / maxTrials
	stratum := int64(bits.Reverse8(uint8(i))>>2+maxTrials/2) % maxTrials
	return int64(float64(stratum)/maxTrials*float64(s.groups)) + (i*7919+width/2)%width
}

// Instructions estimates the launch's wave-instructions. It is 0 if unknown.
func (s *Survey) Instructions() float64 {
	return s.mean(func(t *functional.Trial) int64 { return t.Instructions }) * float64(s.groups)
}

// Affordable returns the wave-instructions that a budget pays for. Timing a
// scattered cache line costs about as much as an instruction.
func (s *Survey) Affordable(budget int64) int64 {
	scattered := s.mean(func(t *functional.Trial) int64 { return t.Scattered }) * float64(s.groups)
	return int64(math.Ceil(float64(budget) / (1 + scattered/max(s.Instructions(), 1))))
}

func (s *Survey) mean(of func(*functional.Trial) int64) (mean float64) {
	for i := range s.trials {
		mean += float64(of(&s.trials[i])) / float64(len(s.trials))
	}
	return mean
}

// like returns the trial that stands for a workgroup. Picking among several
// neighbours keeps both a trend over the grid and the scatter about it.
func (s *Survey) like(number int64) *functional.Trial {
	const neighbours = 8
	i, _ := slices.BinarySearchFunc(s.trials, number, func(t functional.Trial, n int64) int { return cmp.Compare(t.Number, n) })
	if i < len(s.trials) && s.trials[i].Number == number {
		return &s.trials[i]
	}
	first, end := max(i-neighbours/2, 0), min(i+neighbours/2, len(s.trials))
	return &s.trials[first+int(rand.NewPCG(uint64(number), 0).Uint64()%uint64(end-first))]
}
