package results

import (
	"math"
	"slices"
)

// A Score sums up the errors of some rows.
type Score struct {
	// Mean, Median and Worst are of their sizes. Bias is their mean with signs.
	Mean, Median, Worst, Bias float64
}

// Score returns zeros for no rows.
func (rows Rows) Score() (s Score) {
	if len(rows) == 0 {
		return s
	}
	var sizes []float64
	for _, r := range rows {
		sizes = append(sizes, math.Abs(r.Error()))
		s.Mean += math.Abs(r.Error()) / float64(len(rows))
		s.Bias += r.Error() / float64(len(rows))
	}
	slices.Sort(sizes)
	s.Median, s.Worst = (sizes[(len(sizes)-1)/2]+sizes[len(sizes)/2])/2, sizes[len(sizes)-1]
	return s
}

func (rows Rows) past(limit float64) Rows {
	return rows.Where(func(r Row) bool { return math.Abs(r.Error()) > limit })
}
