package cases

import (
	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
)

// steadyCycles returns the cycles of one more unit of work in a launch too long to simulate.
// The difference of two short launches is free of the start and the end, which the long one hides.
func steadyCycles(h *host.Host, few, many int, launch func(work int) *truth.Dispatch) float64 {
	h.Whole()
	launch(few) // warms the caches
	short, long := launch(few), launch(many)
	return (float64(long.Cycles) - float64(short.Cycles)) / float64(many-few)
}

func gbPerSecond(h *host.Host, bytes int, cycles float64) float64 {
	return float64(bytes) / cycles * float64(h.Device.Chip.ClockMHz) / 1000
}
