package gpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
)

func TestLoopsThatNeverEndAreToldFromThoseThatDo(t *testing.T) {
	const (
		endless, limit, deadlock = "nothing that decides its branches", "still running after", "deadlock"
		count                    = "s_add_u32 s8, s8, 1;"
		load                     = "global_load_dword v3, v1, s[4:5] glc; s_waitcnt vmcnt(0);"
		untilV3                  = "v_cmp_gt_u32 vcc, 100000, v3; s_cbranch_vccnz again"
		untilS9                  = "s_cmp_lt_u32 s9, 100000; s_cbranch_scc1 again"
	)
	for _, c := range []struct{ lines, want string }{
		{count + "s_branch again", endless},
		{count + "s_and_b32 s9, 1, 1; s_cbranch_scc1 again", endless},
		{count + "s_barrier;" + untilS9, endless},
		{load + "v_add_u32 v3, 1, v3; global_store_dword v1, v3, s[4:5];" + untilS9, endless},
		{count + "s_mov_b32 s10, 0; inner: s_add_u32 s10, s10, 1; s_cmp_lt_u32 s10, 8; s_cbranch_scc1 inner; s_branch again", endless},
		{"s_cmp_lg_u32 s2, 5; s_cbranch_scc1 done;" + count + "s_branch again; done:", endless},
		{"s_add_u32 s8, s8, 2; s_cmp_lg_u32 s8, 1; s_cbranch_scc1 again", limit},
		{load + untilV3, deadlock},
		{count + load + untilV3, deadlock},
		// Each of these ends, by a way that one lap does not show.
		{count + "s_lshr_b32 s9, s8, 17; s_cmp_eq_u32 s9, 0; s_cbranch_scc1 again", ""},
		{"s_cmp_eq_u32 s10, 0; s_cbranch_scc0 done; s_mov_b32 s10, s9; s_lshr_b32 s9, s8, 16;" + count + "s_branch again; done:", ""},
		{"s_add_u32 s8, s8, 0x8000; s_addc_u32 s9, s9, 0; s_cmp_eq_u32 s9, 0; s_cbranch_scc1 again", ""},
		{"s_add_u32 s8, s8, 0x8000; s_mov_b32 s9, src_scc; s_cmp_eq_u32 s9, 0; s_cbranch_scc1 again", ""},
		{count + "s_lshr_b32 m0, s8, 17; s_mov_b32 s11, 100000; s_movrels_b32 s9, s10;" + untilS9, ""},
		{"v_add_u32 v4, 1, v4; v_mov_b32 v5, v4; v_swap_b32 v5, v3;" + untilV3, ""},
		{"ds_read_b32 v3, v1; s_waitcnt lgkmcnt(0); v_add_u32 v3, 1, v3; ds_write_b32 v1, v3;" + untilV3, ""},
		{count + load + "s_cmp_lt_u32 s8, 40000; s_cbranch_scc1 again", ""},
	} {
		for _, mode := range []gpu.Mode{gpu.Budgeted, gpu.Functional} {
			lines := strings.ReplaceAll(c.lines, ";", "\n")
			j := assembled(t, loadChip(t, "mi210"), prologue+"again: "+lines, "group_segment_fixed_size 256")
			if j.Mode, j.WaveLimit = mode, 1_000_000; c.want != "" {
				j.Grid[0] = 8
			}
			if _, err := j.Run(t.Context()); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("%s: got %v, want %q", c.lines, err, c.want)
			}
		}
	}
}

func TestAFunctionalWaveThatWaitsDoesNotSpinThroughItsTurn(t *testing.T) {
	const groups, lap = 200, 4
	// Each workgroup waits until the counter reaches its number, and then raises it.
	j := assembled(t, loadChip(t, "mi210"), prologue+`v_mov_b32 v1, 0
		again: global_load_dword v3, v1, s[4:5] glc
		s_waitcnt vmcnt(0)
		v_cmp_ne_u32 vcc, s2, v3
		s_cbranch_vccnz again
		v_add_u32 v3, 1, v3
		global_store_dword v1, v3, s[4:5]`)
	j.Mode, j.Grid[0] = gpu.Functional, groups
	loaded, err := j.Load()
	if err != nil {
		t.Fatal(err)
	}
	d, err := loaded.Run(t.Context(), nil)
	// Workgroup n needs a lap for each of the n before it.
	if needed := uint64(lap * groups * groups / 2); err != nil || words(loaded.Buffers[0])[0] != groups || d.WaveInstructions > 2*needed {
		t.Errorf("got %+v, %v and the count %d; want about %d instructions", d, err, words(loaded.Buffers[0])[0], needed)
	}
}
