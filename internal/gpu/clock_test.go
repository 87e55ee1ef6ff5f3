package gpu_test

import (
	"fmt"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
)

// The times between two events are an MI300X's, from sarchlab/mgpusim.
func TestTheTimeAroundLaunches(t *testing.T) {
	c := loadChip(t, "mi300x")
	for _, want := range []struct{ launches, kernelNS, eventsNS int }{{0, 0, 0}, {1, 500, 5690}, {1, 70_450, 74_110}, {99_999, 1000, 245_000_000}} {
		d := gpu.NewDevice(c)
		start := d.Event()
		for range want.launches {
			d.Pass(c.Cycles(want.kernelNS))
		}
		within(t, fmt.Sprint(want), float64(d.Event()-start), 0.99*float64(want.eventsNS), 1.01*float64(want.eventsNS))
	}
}
