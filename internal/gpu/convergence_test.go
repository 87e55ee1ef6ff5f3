package gpu_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/observe"
)

// fourSmallDies has a CU on each, and memory to match.
func fourSmallDies(t *testing.T) *chip.Chip {
	return loadChip(t, "mi300x", "compute_units=4", "xcds=4", "shader_engines=1", "l2.bytes=131072", "l2.channels=2",
		"infinity_cache.bytes=4194304", "infinity_cache.bandwidth=70", "dram.bandwidth=50")
}

func TestOneDieStandsForAll(t *testing.T) {
	// A stream shares no line between dies, and a product nearly all.
	for name, scale := range map[string]int{"vector_add": 8, "gemm": 3} {
		j, host := fixture(t, fourSmallDies(t), name, scale)
		whole := run(t, j)
		j.Budget, j.Threads, j.Timeline = int64(whole.WaveInstructions*3/4), 1, &observe.Timeline{Unit: 3, Limit: 10}
		part := sample(t, j, gpu.Sampling{})
		if !part.Extrapolated || !strings.Contains(part.Extrapolation.Method, "one die of 4") {
			t.Fatalf("%s: the extrapolation is %+v", name, part.Extrapolation)
		}
		within(t, name+": the time's ratio", slowdown(part.Dispatch, whole), 0.96, 1.04)
		// A die's bursts cannot borrow the others' bandwidth, which matters far more with one CU on it than with 38.
		within(t, name+": the distance of shares", whole.WaveCycles.Distance(part.WaveCycles), 0, 0.05)
		within(t, name+": the instructions' ratio", float64(part.WaveInstructions)/float64(whole.WaveInstructions), 0.99, 1.01)
		within(t, name+": the ratio of DRAM's reads", float64(part.Counters.Memory["dram"].BytesRead)/float64(whole.Counters.Memory["dram"].BytesRead), 0.7, 1.4)
		if err := host.Check(part.buffers); err != nil || len(j.Timeline.Spans) == 0 {
			t.Errorf("%s: %v, with %d spans", name, err, len(j.Timeline.Spans))
		}
		checkSamples(t, part)
		var onDie [4]float64
		for _, s := range part.samples {
			if onDie[s.Hardware.Chiplet]++; (s.Workgroup.X+s.Workgroup.Y*uint32(j.Grid[0]))%4 != uint32(s.Hardware.Chiplet) {
				t.Fatalf("%s: workgroup %v is on die %d", name, s.Workgroup, s.Hardware.Chiplet)
			}
		}
		within(t, name+": the rarest die's share of samples", slices.Min(onDie[:])/float64(len(part.samples)), 0.2, 0.25)
		if j.Threads, j.Timeline = 3, nil; !slices.Equal(part.samples, sample(t, j, gpu.Sampling{}).samples) {
			t.Errorf("%s: the samples depend on the threads or on the timeline", name)
		}
	}
}

func TestDiesThatDifferOrMeetAreAllTimed(t *testing.T) {
	for name, body := range map[string]string{
		"a tenth more on one": "s_and_b32 s8, s2, 3\ns_cmp_eq_u32 s8, 2\ns_cselect_b32 s8, 33, 30" + spin,
		"an atomic":           "s_mov_b32 s8, 30" + spin + "global_atomic_add v5, v3, s[4:5]",
	} {
		j := assembled(t, fourSmallDies(t), prologue+body)
		j.Grid[0], j.Budget = 2000, 100_000
		if e := run(t, j).Extrapolation; e == nil || strings.Contains(e.Method, "one die") {
			t.Errorf("%s: the extrapolation is %+v", name, e)
		}
	}
}

func TestTimingStopsOnceTwoExcerptsAgree(t *testing.T) {
	// Each workgroup counts its runs, and works far longer in any but the first.
	j := assembled(t, loadChip(t, "mi210", "compute_units=1", "shader_engines=1"), prologue+`s_lshl_b32 s9, s2, 2
		v_mov_b32 v1, s9
		global_load_dword v4, v1, s[4:5]
		s_waitcnt vmcnt(0)
		v_readfirstlane_b32 s8, v4
		v_add_u32 v4, 1, v4
		global_store_dword v1, v4, s[4:5]
		s_mul_i32 s8, s8, 1000
		s_add_u32 s8, s8, 500`+spin)
	j.Grid[0], j.Mode = 1024, gpu.Exact
	whole := run(t, j)
	j.Mode, j.Budget = gpu.Budgeted, 2_000_000
	for _, j.SkipResults = range []bool{false, true} {
		part := sample(t, j, gpu.Sampling{})
		// The first two excerpts are 20,000 and 40,000 instructions on each of four SIMDs, and the budget allows 800,000.
		within(t, "the instructions timed", part.Extrapolation.SimulatedShare*float64(part.WaveInstructions), 120_000, 300_000)
		within(t, "the time's ratio", slowdown(part.Dispatch, whole), 0.98, 1.02)
		if counts := words(part.buffers[0])[:1024]; slices.Max(counts) != 1 || !j.SkipResults && slices.Min(counts) != 1 {
			t.Errorf("workgroups ran from %d to %d times", slices.Min(counts), slices.Max(counts))
		}
	}
}

func TestTheLastWorkgroupRunsThoughItsDieIsLeftOut(t *testing.T) {
	const last = 1<<22 - 1
	j := assembled(t, fourSmallDies(t), prologue+fmt.Sprintf("s_cmp_eq_u32 s2, %d\ns_cselect_b32 s8, 0x4000000, 0\n", last)+
		"v_add_u32 v1, s8, v1\nglobal_load_dword v3, v1, s[4:5]")
	j.Grid[0], j.Budget, j.SkipResults = last+1, 10_000, true
	if _, err := j.Run(t.Context()); !errors.As(err, new(*dispatch.Fault)) {
		t.Errorf("got %v, want a fault", err)
	}
}
