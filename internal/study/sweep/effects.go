package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/study/batch"
)

type result = batch.Record[Point]

// An effect is what one axis does to the launch.
type effect struct {
	axis   int
	name   string
	unit   string // of its values, or empty
	levels []level
	factor float64 // the slowest level's time over the fastest's
}

// A level is one value of an axis. In a grid it stands for all settings of the other axes.
type level struct {
	label string
	time  float64 // the geometric mean, in nanoseconds
	mix   profile.Counts
	// isGiven marks the value that the launch has by itself.
	isGiven bool
}

func countsOf(p *Point) (counts profile.Counts) {
	for name, cycles := range p.WaveCycles {
		counts[profile.ParseState(name)] += cycles
	}
	return counts
}

// effects returns the axes that have a point that ran, the one that matters most first.
func (s *Study) effects(results []result) (effects []effect) {
	for axis := range s.axes {
		if e := s.effectOf(axis, results); e.levels != nil {
			effects = append(effects, e)
		}
	}
	slices.SortStableFunc(effects, func(a, b effect) int { return cmp.Compare(b.factor, a.factor) })
	return effects
}

// effectOf compares like with like: it leaves out a setting of the other axes
// at which one of the values failed, unless that would leave out all.
func (s *Study) effectOf(axis int, results []result) effect {
	others := func(r *result) string { return fmt.Sprint(s.points[r.Index][:axis], s.points[r.Index][axis+1:]) }
	// One at a time, the first point is the launch as it is, and belongs to every axis.
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool {
		return r.Error != "" || s.points[r.Index][axis] == asGiven && r.Index > 0
	})
	ran, most := map[string]int{}, 0
	for i := range results {
		ran[others(&results[i])]++
		most = max(most, ran[others(&results[i])])
	}
	a := &s.axes[axis]
	e := effect{axis: axis, name: a.Name(), unit: s.unit(a)}
	for value := asGiven; value < len(a.Values); value++ {
		l, count := level{label: s.label(a, value)}, 0.0
		for i := range results {
			if r := &results[i]; s.points[r.Index][axis] == value && ran[others(r)] == most {
				mix := countsOf(&r.Result)
				l.mix.Add(&mix)
				l.time += math.Log(float64(max(r.Result.TimeNS, 1)))
				count++
			}
		}
		// A value may repeat the launch's own.
		if count > 0 && (e.levels == nil || e.levels[0].label != l.label) {
			l.time, l.isGiven = math.Exp(l.time/count), value == asGiven
			e.levels = append(e.levels, l)
		}
	}
	if e.levels != nil {
		e.factor = e.slowest().time / e.fastest().time
	}
	return e
}

// nameOf writes a level's value with its unit.
func (e *effect) nameOf(l level) string {
	name := strings.TrimSpace(l.label + " " + e.unit)
	if l.label == unknownValue {
		return "the value given"
	} else if l.isGiven {
		name += " (as given)"
	}
	return name
}

func byTime(a, b level) int { return cmp.Compare(a.time, b.time) }

func (e *effect) fastest() level { return slices.MinFunc(e.levels, byTime) }

func (e *effect) slowest() level { return slices.MaxFunc(e.levels, byTime) }

// negligible is the factor below which an axis is said not to matter.
const negligible = 1.02

// sentence says what the axis does.
func (e *effect) sentence() string {
	switch {
	case len(e.levels) == 1:
		return e.name + " ran at only one value."
	case e.factor < negligible:
		return fmt.Sprintf("%s hardly matters: the time changes by %.1f%%.", e.name, 100*(e.factor-1))
	}
	best, worst := e.fastest(), e.slowest()
	return fmt.Sprintf("%s changes the time %.2f times: from %s at %s to %s at %s.",
		e.name, e.factor, explain.Duration(best.time), e.nameOf(best), explain.Duration(worst.time), e.nameOf(worst))
}
