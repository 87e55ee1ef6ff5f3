package gpu

import (
	"fmt"
	"math"
	"slices"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/sampler/truth"
)

// throttling returns how many times longer a cycle lasts under the power limit.
// Power is taken to grow with the matrix pipes' load and the square of the clock.
func (d *Device) throttling(c *truth.Counters) float64 {
	return math.Sqrt(max(c.Utilisation["matrix"]/d.Chip.Matrix.FullClockLoad, 1))
}

// passThrottled lets the time of a timed launch pass, at the clock that it ran at.
func (d *Device) passThrottled(s *truth.Summary) {
	d.Pass(stretched(int64(s.Cycles), d.throttling(&s.Counters)))
}

func (d *Device) mayThrottle(l *launching) bool {
	return d.Chip.Matrix.FullClockLoad < 1 && slices.ContainsFunc(l.dispatch.Traits, func(t traits.Traits) bool { return t.Class == arbiter.Matrix })
}

func (d *Device) powerNotes(throttling float64) []string {
	if throttling == 1 {
		return nil
	}
	return []string{fmt.Sprintf("The time is for a clock of %.0f MHz, to which the power limit holds a long run of such matrix work on real data. "+
		"matrix.full_clock_load=1 lifts that limit.", float64(d.Chip.ClockMHz)/throttling)}
}

// stretched returns as many cycles of the full clock as some throttled ones last.
func stretched(cycles int64, throttling float64) int64 { return int64(float64(cycles) * throttling) }
