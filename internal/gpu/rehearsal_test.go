package gpu_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/timed"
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

func TestALaunchWithoutBarriersTakesItsThrottledTime(t *testing.T) {
	p := newProgram(t, gpu.Options{Lift: timed.Lift{Barriers: true}})
	p.Device = gpu.NewDevice(loadChip(t, "mi300x", "compute_units=1", "matrix.full_clock_load=0.02"))
	buffer := p.allocate(256)
	result := p.launch(strings.Repeat("v_mfma_f32_32x32x8_f16 v[0:15], v[0:1], v[0:1], 0\n", 2000), buffer, buffer)
	within(t, "the slowdown", float64(result.TimeNS)/float64(p.Chip.Nanoseconds(int64(result.Cycles))), 2, 5)
	within(t, "the time that passed, in launches", float64(p.Nanoseconds())/float64(result.TimeNS), 1, 1.05)
}
