package gpu_test

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/sampler/record"
)

// exchanging passes values between its waves through LDS, for as many rounds as
// each wave's number says. Only the second v_xor_b32 runs with the lower half of its lanes.
const exchanging = `s_load_dwordx2 s[4:5], s[0:1], 0
	v_lshlrev_b32 v1, 2, v0
	v_xor_b32 v2, 256, v1
	v_readfirstlane_b32 s6, v0
	s_add_u32 s6, s6, 2000
	s_waitcnt lgkmcnt(0)
round:	global_load_dword v3, v1, s[4:5]
	s_waitcnt vmcnt(0)
	v_add3_u32 v3, v3, v4, v0
	ds_write_b32 v1, v3
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b32 v4, v2
	ds_read_b32 v5, v2 offset:4
	s_mov_b32 exec_hi, 0
	s_waitcnt lgkmcnt(0)
	v_xor_b32_e32 v4, v4, v5
	s_mov_b32 exec_hi, -1
	global_store_dword v1, v4, s[4:5]
	s_barrier
	s_sub_i32 s6, s6, 64
	s_cmp_gt_i32 s6, 0
	s_cbranch_scc1 round
	s_endpgm
`

func TestRunningAheadChangesNothing(t *testing.T) {
	c := loadChip(t, "mi300x")
	// A load that could poll, though it is never reached, keeps every access in its turn.
	var runs []*sampled
	for _, bits := range []string{"", "sc0 sc1"} {
		j := assembled(t, c, exchanging+"global_load_dword v3, v1, s[4:5] "+bits, "group_segment_fixed_size 1100")
		j.Block[0] = 256
		s := sample(t, j, gpu.Sampling{Interval: 256, EveryWave: true})
		slices.SortFunc(s.samples, func(a, b record.Sample) int {
			return cmp.Or(cmp.Compare(a.Timestamp, b.Timestamp), cmp.Compare(a.WaveInGroup, b.WaveInGroup))
		})
		runs = append(runs, s)
	}
	ahead, inTurn := runs[0], runs[1]
	if !reflect.DeepEqual(ahead.Dispatch, inTurn.Dispatch) || !slices.Equal(ahead.samples, inTurn.samples) {
		t.Errorf("%d cycles and %d samples ahead; %d and %d in turn, or they differ", ahead.Cycles, len(ahead.samples), inTurn.Cycles, len(inTurn.samples))
	}
	if !slices.Equal(ahead.buffers[0], inTurn.buffers[0]) {
		t.Error("the results differ")
	}
	halves := 0
	for i := range ahead.samples {
		s := &ahead.samples[i]
		text, half := ahead.capture.InstructionOf(s).Text, s.ExecMask == 1<<32-1
		if half {
			halves++
		}
		if want := strings.HasPrefix(text, "v_xor_b32_e32 v4") || text == "s_mov_b32 exec_hi, -1"; half != want && !strings.HasPrefix(text, "s_waitcnt lgkm") {
			t.Fatalf("%s was sampled with EXEC %#x", text, s.ExecMask)
		}
	}
	if halves == 0 {
		t.Error("no sample has half of the lanes")
	}
}

func TestASignalIsNotSeenBeforeItsTime(t *testing.T) {
	// The first wave works and then signals. The second polls and then works.
	const relay = `s_load_dwordx2 s[4:5], s[0:1], 0
	v_readfirstlane_b32 s6, v0
	v_mov_b32 v1, 0
	v_mov_b32 v2, 1
	s_waitcnt lgkmcnt(0)
	s_cmp_eq_u32 s6, 0
	s_cbranch_scc1 work
poll:	%s
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_cmp_eq_u32 vcc, 0, v3
	s_cbranch_vccnz poll
work:	.rept 200
	s_nop 15
	.endr
	%s`
	const workCycles = 200 * 16 * 4
	for _, way := range [][2]string{
		{"ds_read_b32 v3, v1", "ds_write_b32 v1, v2"},
		{"global_load_dword v3, v1, s[4:5] glc", "global_store_dword v1, v2, s[4:5]"},
	} {
		j := assembled(t, loadChip(t, "mi210"), fmt.Sprintf(relay, way[0], way[1]), "group_segment_fixed_size 4")
		j.Block[0] = 128
		within(t, "the relay by "+way[1], float64(run(t, j).Cycles), 2*workCycles, 2.5*workCycles)
	}
}

func TestLongerRunsAllocateNoMore(t *testing.T) {
	c := loadChip(t, "mi300x", "compute_units=8")
	for _, mode := range []gpu.Mode{gpu.Exact, gpu.Functional} {
		allocations := func(groups int) float64 {
			j := assembled(t, c, exchanging, "group_segment_fixed_size 1100")
			j.Grid[0], j.Block[0], j.Mode, j.Threads, j.Args = groups, 256, mode, 1, []launch.Arg{zeros(4096)}
			return testing.AllocsPerRun(1, func() { run(t, j) })
		}
		// Each workgroup executes over two thousand instructions.
		if short, long := allocations(128), allocations(512); long-short > 512-128 {
			t.Errorf("mode %d: %v allocations for 128 workgroups, and %v for 512", mode, short, long)
		}
	}
}
