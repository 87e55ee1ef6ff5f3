package extrapolate

import "math"

// A regular launch seldom needs all of its budget. It is timed in excerpts that
// double in length, until two agree. The scatter within one excerpt cannot tell
// that: all its parts suffer alike from being short.

const (
	// The first excerpt times so many instructions on each SIMD. A budget above the default raises that in proportion.
	firstOnSIMD = 20_000
	// One die gets so much of the whole chip's allowance, and so is still timed for longer.
	dieShare = 1. / 3
	// An excerpt that would cost more than this share of the longest is not worth a run of its own.
	worthARun = 0.5
	// Two excerpts agree if their times and their shares of wave time differ by no more than these.
	agreeingTimes, agreeingShares = 0.02, 0.02
)

// Ladder returns the plans to try in place of this one, shortest first.
func (p *Plan) Ladder(budget int64) (plans []*Plan) {
	s, a := p.survey, p.allowance
	if s.Uneven() || s.Polls() || p.Complete() {
		return []*Plan{p}
	}
	longest := p
	if a.OneDie = p.diesAreAlike(); a.OneDie {
		a.Timed = dieShare * max(a.Timed, p.expected)
		longest = s.Plan(p.chip, p.occupancy, a)
	}
	simds := float64(p.chip.Units()*p.chip.Unit.SIMDs) / longest.copies
	a.Timed = s.Affordable(int64(firstOnSIMD * simds * max(float64(budget)/DefaultBudget, 1)))
	for a.Timed <= worthARun*longest.expected {
		next := s.Plan(p.chip, p.occupancy, a)
		if next == nil || next.effort > worthARun*longest.effort {
			break
		}
		plans, a.Timed = append(plans, next), 2*max(a.Timed, next.expected)
	}
	if len(plans) == 1 {
		plans = nil // it has none to agree with
	}
	return append(plans, longest)
}

// Follow compares the estimate with that of a shorter excerpt, and reports whether they agree.
// What the time has changed by is added to its bound.
func (e *Estimate) Follow(shorter *Estimate) bool {
	change, distance := math.Abs(shorter.cycles/e.cycles-1), 0.0
	for reason := range e.reasons {
		distance += math.Abs(e.reasons[reason]-shorter.reasons[reason]) / 2
	}
	e.TimeError += change
	return change <= agreeingTimes && distance <= agreeingShares
}
