package gpu_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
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

func TestLongLoopsAreCutAndTheirResultsAreWhole(t *testing.T) {
	j := assembled(t, loadChip(t, "mi300x"), countingLoop)
	j.Grid[0] = 4
	whole := run(t, j)
	j.Budget = 20_000
	part := sample(t, j, gpu.Sampling{})
	within(t, "the share timed", part.Extrapolation.SimulatedShare, 0.03, 0.05)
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
