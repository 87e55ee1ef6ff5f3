package gpu_test

import (
	"slices"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
)

func TestARehearsalWarmsAsALaunchDoesAndLeavesNoOtherTrace(t *testing.T) {
	for _, mode := range []gpu.Mode{gpu.Exact, gpu.Extrapolated} {
		j, _ := fixture(t, loadChip(t, "mi210", "compute_units=8"), "saxpy", 1)
		j.Mode = mode
		cold := sample(t, j, gpu.Sampling{})
		j.Rehearsals = 2
		rehearsed := sample(t, j, gpu.Sampling{})
		j.Rehearsals, j.Warmup = 0, 2
		warm := sample(t, j, gpu.Sampling{})
		if !slices.EqualFunc(rehearsed.buffers, cold.buffers, slices.Equal) || slices.EqualFunc(warm.buffers, cold.buffers, slices.Equal) {
			t.Errorf("mode %d: the rehearsals changed the results, or the launches did not", mode)
		}
		if start := rehearsed.capture.Dispatches[0].Start; rehearsed.Cycles != warm.Cycles || warm.Cycles >= cold.Cycles || start != cold.capture.Dispatches[0].Start {
			t.Errorf("mode %d: %d cycles from %d ns; warm takes %d, and cold %d", mode, rehearsed.Cycles, start, warm.Cycles, cold.Cycles)
		}
	}
}
