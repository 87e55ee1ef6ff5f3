package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/study/batch"
)

type result = batch.Record[Point]

// An effect is what one axis does to the launch.
type effect struct {
	axis   int
	name   string
	levels []level
	factor float64 // the slowest level's time over the fastest's
}

// A level is one value of an axis. In a grid it stands for all settings of the other axes.
type level struct {
	label string
	time  float64 // the geometric mean, in nanoseconds
	mix   profile.Counts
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
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.Error != "" || s.points[r.Index][axis] == asGiven })
	ran, most := map[string]int{}, 0
	for i := range results {
		ran[others(&results[i])]++
		most = max(most, ran[others(&results[i])])
	}
	a := &s.axes[axis]
	levels, counts := make([]level, len(a.Values)), make([]float64, len(a.Values))
	for i := range results {
		if r := &results[i]; ran[others(r)] == most {
			value, mix := s.points[r.Index][axis], countsOf(&r.Result)
			counts[value]++
			levels[value].time += math.Log(float64(max(r.Result.TimeNS, 1)))
			levels[value].mix.Add(&mix)
		}
	}
	e := effect{axis: axis, name: a.Name()}
	for value, l := range levels {
		if counts[value] > 0 {
			e.levels = append(e.levels, level{a.Label(value), math.Exp(l.time / counts[value]), l.mix})
		}
	}
	if e.levels != nil {
		e.factor = e.slowest().time / e.fastest().time
	}
	return e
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
		e.name, e.factor, explain.Duration(best.time), best.label, explain.Duration(worst.time), worst.label)
}
