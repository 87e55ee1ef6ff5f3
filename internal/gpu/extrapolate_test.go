package gpu_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

func TestExtrapolationAgreesWithTimingWhole(t *testing.T) {
	// A sixteenth of an MI210 makes large launches of the small ones.
	c := loadChip(t, "mi210", "compute_units=6", "l2.bytes=524288", "dram.bandwidth=80")
	for _, launch := range []struct {
		name  string
		scale int
	}{
		{"vector_add", 2}, {"saxpy", 1}, {"strided_copy", 8}, {"gemm", 2}, {"divergent", 4}, {"unbalanced", 2},
		{"fma_loop", 1}, {"histogram", 2},
	} {
		j, host := fixture(t, c, launch.name, launch.scale)
		whole := run(t, j)
		j.Mode = gpu.Extrapolated
		part := sample(t, j, gpu.Sampling{})
		if whole.Extrapolated || !part.Extrapolated {
			t.Fatalf("%s: extrapolated is %v by default and %v when forced", launch.name, whole.Extrapolated, part.Extrapolated)
		}
		within(t, launch.name+": the time's ratio", slowdown(part.Dispatch, whole), 0.95, 1.05)
		within(t, launch.name+": the distance of shares", whole.WaveCycles.Distance(part.WaveCycles), 0, 0.03)
		within(t, launch.name+": the instructions' ratio", float64(part.WaveInstructions)/float64(whole.WaveInstructions), 0.95, 1.05)
		if err := host.Check(part.buffers); err != nil {
			t.Errorf("%s: %v", launch.name, err)
		}
		checkSamples(t, part)
	}
}

func TestScatteredLinesCountAgainstTheBudget(t *testing.T) {
	c := loadChip(t, "mi210", "compute_units=2")
	for name, want := range map[string]bool{"vector_add": false, "strided_copy": true} {
		j, _ := fixture(t, c, name, 1)
		j.Budget = 2 * int64(run(t, j).WaveInstructions)
		if got := run(t, j).Extrapolated; got != want {
			t.Errorf("%s at half the budget: extrapolated is %v", name, got)
		}
	}
}

// countingLoop adds 1 to each lane's word of its workgroup 20,000 times.
const countingLoop = prologue + `v_lshl_add_u32 v1, s2, 8, v1
	s_movk_i32 s8, 19999
again:
	global_load_dword v3, v1, s[4:5]
	s_waitcnt vmcnt(0)
	v_add_u32 v3, 1, v3
	global_store_dword v1, v3, s[4:5]
	s_sub_u32 s8, s8, 1
	s_cbranch_scc0 again`

func TestLongLoopsAreShortenedAndTheirResultsAreWhole(t *testing.T) {
	j := assembled(t, loadChip(t, "mi300x"), countingLoop)
	j.Grid[0] = 4
	whole := run(t, j)
	j.Budget = 20_000
	part := sample(t, j, gpu.Sampling{})
	within(t, "the share timed", part.Extrapolation.SimulatedShare, 0.015, 0.05)
	within(t, "the time's ratio", slowdown(part.Dispatch, whole), 0.99, 1.01)
	if last := words(part.buffers[0])[255]; last != 20_000 || part.WaveInstructions != whole.WaveInstructions {
		t.Errorf("a lane counted to %d in %d instructions, want 20000 in %d", last, part.WaveInstructions, whole.WaveInstructions)
	}
}

func TestWorkgroupsThatDependOnEachOtherAreTimedWhole(t *testing.T) {
	j, _ := fixture(t, loadChip(t, "mi300x"), "grid_barrier", 1)
	queue := assembled(t, loadChip(t, "mi300x", "compute_units=1"), prologue+`v_mov_b32 v3, 1
	again:
		global_atomic_add v4, v5, v3, s[4:5] sc0
		s_waitcnt vmcnt(0)
		v_cmp_gt_u32 vcc, 100000, v4
		s_cbranch_vccnz again`)
	queue.Grid[0] = 256
	j.Mode, queue.Mode = gpu.Extrapolated, gpu.Extrapolated
	for _, d := range []string{strings.Join(run(t, j).Notes, " "), strings.Join(run(t, queue).Notes, " ")} {
		if !strings.Contains(d, "depend on each other") {
			t.Errorf("the notes are %q", d)
		}
	}
}

func TestAFaultLateInAHugeLaunchIsFoundAtOnce(t *testing.T) {
	j := assembled(t, loadChip(t, "mi300x"), prologue+"s_lshr_b32 s8, s2, 29\nv_lshl_add_u32 v1, s8, 12, v1\nglobal_load_dword v3, v1, s[4:5]")
	j.Grid[0], j.Block[0], j.Mode = 1<<30+1<<20, 1, gpu.Exact
	if _, err := j.Run(t.Context()); !errors.As(err, new(*dispatch.Fault)) {
		t.Errorf("got %v, want a fault", err)
	}
}

// spin loops s8 times.
const spin = `
again:
	v_add_f32 v3, 1.0, v3
	v_mul_f32 v3, 0.5, v3
	s_sub_u32 s8, s8, 1
	s_cbranch_scc0 again
`

func TestUnevenLaunchesAreExtrapolatedWithinTheirBound(t *testing.T) {
	c := loadChip(t, "mi300x", "compute_units=4", "xcds=2")
	for name, body := range map[string]string{
		"one long workgroup": "s_cmp_eq_u32 s2, 5001\ns_cselect_b32 s8, 60000, 20" + spin,
		"shrinking work":     "s_sub_u32 s8, 8000, s2\ns_lshr_b32 s8, s8, 7" + spin,
		"a narrow band":      "s_sub_u32 s8, s2, 5600\ns_cmp_lt_u32 s8, 96\ns_cselect_b32 s8, 1500, 30" + spin,
		"a heavy end":        "s_cmp_gt_u32 s2, 7000\ns_cselect_b32 s8, 200, 5" + spin,
	} {
		j := assembled(t, c, prologue+body)
		j.Grid[0] = 8000
		whole := run(t, j)
		j.Budget = int64(whole.WaveInstructions / 3)
		part := sample(t, j, gpu.Sampling{})
		if !part.Extrapolated || !*part.Extrapolation.TimeErrorKnown {
			t.Fatalf("%s: the extrapolation is %+v", name, part.Extrapolation)
		}
		bound := min(part.Extrapolation.TimeError, 0.05)
		within(t, name+": the time's ratio", slowdown(part.Dispatch, whole), 1-bound, 1+bound)
		within(t, name+": the distance of shares", whole.WaveCycles.Distance(part.WaveCycles), 0, 0.03)
	}
}

func TestAWaitForTheClockIsTimedWhole(t *testing.T) {
	j := assembled(t, loadChip(t, "mi300x"), prologue+`s_memtime s[10:11]
	again:
		s_memtime s[12:13]
		s_waitcnt lgkmcnt(0)
		s_sub_u32 s12, s12, s10
		s_cmp_lt_u32 s12, 100000
		s_cbranch_scc1 again`)
	j.Grid[0], j.Budget = 16, 100_000
	if d := run(t, j); d.Extrapolated || d.Cycles < 100_000 || d.Cycles > 105_000 {
		t.Errorf("it took %d cycles, and extrapolated is %v", d.Cycles, d.Extrapolated)
	}
}

func TestAnExtrapolatedLaunchGivesItsWholeCapture(t *testing.T) {
	j, _ := fixture(t, loadChip(t, "mi210", "compute_units=6"), "divergent", 4)
	for _, sampling := range []gpu.Sampling{{Interval: 256}, {Method: record.HostTrap, Interval: 1, EveryWave: true}} {
		j.Mode = gpu.Exact
		whole := sample(t, j, sampling)
		j.Mode, j.Threads = gpu.Extrapolated, 1
		part := sample(t, j, sampling)
		checkSamples(t, part)
		within(t, "the ratio of samples", float64(len(part.samples))/float64(len(whole.samples)), 0.93, 1.07)
		late := func(of *sampled) (inTime, inGrid float64) {
			d, each := of.capture.Dispatches[0], 1/float64(len(of.samples))
			for _, s := range of.samples {
				if s.Timestamp > (d.Start+d.End)/2 {
					inTime += each
				}
				if int(s.Workgroup.X) >= j.Grid[0]/2 {
					inGrid += each
				}
			}
			return inTime, inGrid
		}
		inTime, inGrid := late(part)
		wantInTime, wantInGrid := late(whole)
		within(t, "the share in the later half", inTime, wantInTime-0.04, wantInTime+0.04)
		within(t, "the share in the grid's second half", inGrid, wantInGrid-0.04, wantInGrid+0.04)
		shares := truth.WaveCycles{}
		for _, s := range part.samples {
			shares[map[bool]string{true: truth.Issued, false: s.Reason.String()}[s.Issued]]++
		}
		if sampling.Method == record.Stochastic {
			within(t, "the distance from the truth", part.WaveCycles.Distance(shares), 0, 0.03)
		}
		if j.Threads = 3; !slices.Equal(part.samples, sample(t, j, sampling).samples) {
			t.Error("the samples depend on the threads")
		}
	}
}

func TestEveryFixtureKeepsItsResultsOnATinyBudget(t *testing.T) {
	for _, name := range []string{"mi300x", "rx7900xtx"} {
		for _, f := range fixtures.All() {
			j, host := fixture(t, loadChip(t, name), f.Name, 1)
			j.Budget, j.CheckWaits, j.CheckLDS = 1000, true, true
			part := sample(t, j, gpu.Sampling{})
			if err := host.Check(part.buffers); err != nil {
				t.Errorf("%s on %s: %v", f.Name, name, err)
			}
			checkSamples(t, part)
		}
	}
}

func TestWavesSkipABarrierOnlyTogether(t *testing.T) {
	// Each lap, a wave adds what its neighbour has left in LDS. Arithmetic follows both barriers.
	j := assembled(t, loadChip(t, "mi300x"), prologue+`v_xor_b32 v2, 256, v1
		v_mov_b32 v3, 1
		s_movk_i32 s8, 2999
	again:
		ds_write_b32 v1, v3
		s_waitcnt lgkmcnt(0)
		s_barrier
		ds_read_b32 v4, v2
		s_waitcnt lgkmcnt(0)
		s_barrier
		v_add_u32 v3, v4, v3
		s_sub_u32 s8, s8, 1
		s_cbranch_scc0 again`, "group_segment_fixed_size 512")
	j.Block[0] = 128
	whole := run(t, j)
	j.Budget = int64(whole.WaveInstructions / 4)
	part := run(t, j)
	if !part.Extrapolated || !*part.Extrapolation.TimeErrorKnown {
		t.Fatalf("the extrapolation is %+v", part.Extrapolation)
	}
	within(t, "the distance of shares", whole.WaveCycles.Distance(part.WaveCycles), 0, 0.01)
}

func TestASharedCensusGivesTheSameEstimate(t *testing.T) {
	j, _ := fixture(t, loadChip(t, "mi210", "compute_units=4", "shader_engines=1"), "vector_add", 1)
	j.Budget, j.SkipResults, j.Census = 20_000, true, new(gpu.Census)
	var executed int
	j.Progress = func(done, total int64) {
		if done == int64(j.Grid[0]) {
			executed++
		}
	}
	first := run(t, j)
	if !first.Extrapolated || executed == 0 {
		t.Fatalf("no census was taken; extrapolated is %v", first.Extrapolated)
	}
	executed = 0
	if second := run(t, j); second.Cycles != first.Cycles || executed > 0 {
		t.Errorf("%d cycles, then %d; the whole grid ran again: %v", first.Cycles, second.Cycles, executed > 0)
	}
}

func TestThereIsNoBoundIfTheTimedLapsPassOverTheMisses(t *testing.T) {
	// Of 4,000 laps, some read new lines. About twenty in each 800 are timed.
	for _, phase := range [][2]int{{0, 4000}, {200, 400}} {
		first, laps := phase[0], phase[1]
		j := assembled(t, loadChip(t, "mi210", "compute_units=1", "l1.bytes=1024", "l1.ways=4"), prologue+fmt.Sprintf(`s_mov_b32 s8, 0
		again:
			s_sub_u32 s9, s8, %d
			s_cmp_lt_u32 s9, %d
			s_cselect_b32 s9, s8, 0
			v_lshl_add_u32 v2, s9, 8, v1
			global_load_dword v3, v2, s[4:5]
			s_waitcnt vmcnt(0)
			s_add_u32 s8, s8, 1
			s_cmp_lt_u32 s8, 4000
			s_cbranch_scc1 again`, first, laps))
		j.Args[0], j.Budget = zeros(4000*256), 2000
		if e := run(t, j).Extrapolation; *e.TimeErrorKnown != (laps == 4000) {
			t.Errorf("with new lines in %d laps, the extrapolation is %+v", laps, e)
		}
	}
}
