// Package extrapolate times part of a launch that is too big to time whole,
// and scales the result.
//
// A Survey runs a few workgroups alone to size the launch. Where that is
// affordable, a census then runs them all functionally and gives each one's true
// size. A Plan compresses the launch's time by one ratio: it thins the stream of
// short workgroups, and shortens the loops of long ones. That excerpt runs on the
// whole chip, or on one die for all, and Scale stretches what it measured back into
// an Estimate. A regular launch first tries a Ladder of shorter plans.
package extrapolate

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/functional"
)

type trial = functional.Trial

const (
	// firstTrials are enough to see that a launch is small. If it has loops, trials go on for trialShare of its size.
	firstTrials, trialShare = 3, 0.02
	// The next spread over the grid, and up to refiningTrials more go between neighbours that differ.
	spreadTrials, refiningTrials = 64, 448
	// alike is the relative difference up to which two sizes count as the same.
	alike = 0.25
)

// A Survey is what is known of a launch before it is timed.
type Survey struct {
	d      *dispatch.Dispatch
	groups int64
	trials []trial // by number
	// sizes is nil without a census, and counted is their sum.
	sizes   []functional.Size
	counted float64
	// Dependent is set if workgroups wait for each other or for the clock, or
	// share out work, so that none can be left out.
	Dependent bool
}

// NewSurvey tries workgroups all over the grid. It stops early if the launch
// is clearly within the budget, and returns a fault that a run might take long to reach.
func NewSurvey(ctx context.Context, d *dispatch.Dispatch, pool *parallel.Pool, budget int64) (*Survey, error) {
	s := &Survey{d: d, groups: d.Groups()}
	var spent, largest int64
	loops, trier := hasLoop(d), functional.NewTrier(d)
	small := func() bool { return float64(largest)*float64(s.groups) < float64(budget)/2 }
	count, allowed := min(s.groups, spreadTrials), max(budget, DefaultBudget)/2
	apart := make([]*trial, count)
	for i := range count {
		enough := !loops || float64(spent) > trialShare*float64(largest)*float64(s.groups)
		if i >= firstTrials && small() && enough || spent > allowed {
			break
		}
		if i == firstTrials && !small() {
			var numbers []int64
			for later := i; later < count && spent*later/i <= allowed; later++ {
				numbers = append(numbers, s.place(later))
			}
			copy(apart[i:], functional.TryApart(ctx, d, pool, numbers))
		}
		var t trial
		var err error
		if apart[i] != nil {
			t = *apart[i]
		} else {
			t, err = trier.Try(ctx, s.place(i))
		}
		spent, largest = spent+t.Instructions, max(largest, t.Instructions+t.Scattered)
		switch {
		case err != nil:
			return nil, err
		case t.Fault != nil && d.LDSOrder == dispatch.InTimeOrder:
			return &Survey{}, nil //nolint:nilerr // a trial knows no time, so it may have lost a race
		case t.Runaway, t.Fault != nil && !t.Dependent && !small():
			return nil, t.Fault
		case t.Fault != nil || t.Dependent:
			return &Survey{Dependent: t.Dependent}, nil //nolint:nilerr // the run itself will soon meet its first fault
		}
		s.add(t)
	}
	return s, nil
}

// Of returns a copy of the survey for another run of the same launch.
func (s *Survey) Of(d *dispatch.Dispatch) *Survey {
	other := *s
	other.d, other.trials = d, slices.Clone(s.trials)
	return &other
}

func hasLoop(d *dispatch.Dispatch) bool {
	for i := range d.Ops {
		if d.LoopTop(i) >= 0 {
			return true
		}
	}
	return false
}

func (s *Survey) add(t trial) { s.trials = slices.Insert(s.trials, s.after(t.Number), t) }

// after returns the place of the first trial at or after a workgroup.
func (s *Survey) after(number int64) int {
	i, _ := slices.BinarySearchFunc(s.trials, number, func(t trial, n int64) int { return cmp.Compare(t.Number, n) })
	return i
}

// Refine tries further workgroups, for so many wave-instructions, where the sizes are least sure.
func (s *Survey) Refine(ctx context.Context, allowance int64) error {
	trier := functional.NewTrier(s.d)
	for range refiningTrials {
		var doubt float64
		var number int64
		for i := 1; i < len(s.trials); i++ {
			a, b := &s.trials[i-1], &s.trials[i]
			difference := math.Abs(float64(a.Instructions - b.Instructions))
			if gap := b.Number - a.Number; gap > 1 && difference > alike*float64(min(a.Instructions, b.Instructions)) && difference*float64(gap) > doubt {
				doubt, number = difference*float64(gap), a.Number+gap/2
			}
		}
		if doubt == 0 || allowance <= 0 {
			break
		}
		t, err := trier.Try(ctx, number)
		if err != nil || t.Fault != nil || t.Dependent {
			s.Dependent = t.Dependent
			return err
		}
		t.Footprint = nil // the first trials show enough, and these are many
		s.add(t)
		allowance -= t.Instructions
	}
	return nil
}

// TryLast returns the fault of the last workgroup, which is the likeliest to run off a buffer's end.
func (s *Survey) TryLast(ctx context.Context) error {
	t, err := functional.NewTrier(s.d).Try(ctx, s.groups-1)
	if err == nil && t.Fault != nil && !t.Dependent && s.d.LDSOrder != dispatch.InTimeOrder {
		return t.Fault
	}
	return err
}

// Suspect returns a check for a runaway loop in a workgroup that the survey
// missed. It tries one, once, when live waves have far outrun all that were surveyed.
func (s *Survey) Suspect(ctx context.Context, d *dispatch.Dispatch) func([]dispatch.Resident) error {
	const outrun, worthATrial = 4, 1 << 23
	var longest int64
	for i := range s.trials {
		longest = max(longest, slices.Max(s.trials[i].Lengths))
	}
	done := len(s.trials) == 0 || s.sizes != nil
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

// place returns the i-th workgroup to try. Steps of the golden ratio spread each
// prefix of the sequence over the grid, and over every period that its work may have.
func (s *Survey) place(i int64) int64 {
	step := big.NewInt(int64(float64(s.groups) / math.Phi))
	for groups, one := big.NewInt(s.groups), big.NewInt(1); new(big.Int).GCD(nil, nil, step, groups).Cmp(one) != 0; {
		step.Add(step, one)
	}
	high, low := bits.Mul64(uint64(i), step.Uint64())
	return (s.groups/2 + int64(bits.Rem64(high, low, uint64(s.groups)))) % s.groups
}

// Instructions returns the launch's wave-instructions: an estimate without a census, and 0 if unknown.
func (s *Survey) Instructions() float64 {
	if s.sizes == nil {
		return s.mean(func(t *trial) int64 { return t.Instructions }) * float64(s.groups)
	}
	return s.counted
}

// Affordable returns the wave-instructions that a budget pays for. Timing a
// scattered cache line costs about as much as an instruction.
func (s *Survey) Affordable(budget int64) float64 {
	scattered, all := s.mean(func(t *trial) int64 { return t.Scattered }), s.mean(func(t *trial) int64 { return t.Instructions })
	return float64(budget) / (1 + scattered/max(all, 1))
}

// Polls reports whether workgroups read what others may have just written.
func (s *Survey) Polls() bool {
	return slices.ContainsFunc(s.trials, func(t trial) bool { return t.Polls > 0 })
}

// canSkip reports whether waves can skip laps, which calls and polls interrupt.
func (s *Survey) canSkip() bool {
	const mostForAWave = 8
	interruptions := s.mean(func(t *trial) int64 {
		total := t.Polls
		for i, count := range t.Counts {
			if s.d.Traits[i].Class == arbiter.Jump {
				total += count
			}
		}
		return total
	})
	return s.d.LDSOrder != dispatch.InTimeOrder && interruptions <= float64(mostForAWave*s.d.WavesPerGroup())
}

// mean averages over the grid, in which each trial stands for the workgroups nearest to it.
func (s *Survey) mean(of func(*trial) int64) (mean float64) {
	for i := range s.trials {
		mean += float64(of(&s.trials[i])) * float64(s.border(i+1)-s.border(i))
	}
	return mean / float64(max(s.groups, 1))
}

// border returns the first workgroup that the i-th trial stands for.
func (s *Survey) border(i int) int64 {
	switch i {
	case 0:
		return 0
	case len(s.trials):
		return s.groups
	}
	return (s.trials[i-1].Number + s.trials[i].Number + 1) / 2
}

// nearest returns the trial that stands for a workgroup.
func (s *Survey) nearest(number int64) *trial {
	i := s.after(number)
	if i == len(s.trials) || number < s.border(i) {
		i--
	}
	return &s.trials[i]
}

// variance returns the relative variance of Instructions, from how far neighbouring trials differ.
func (s *Survey) variance() (variance float64) {
	if s.sizes != nil {
		return 0
	}
	for i := 1; i < len(s.trials); i++ {
		a, b := &s.trials[i-1], &s.trials[i]
		variance += square(float64(a.Instructions-b.Instructions)*float64(b.Number-a.Number-1)) / 2
	}
	return variance / square(s.Instructions())
}

func square(x float64) float64 { return x * x }
