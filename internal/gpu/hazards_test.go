package gpu_test

import (
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
)

const writeV3, shiftV3 = "v_mov_b32 v3, v0;", "v_mov_b32_dpp v4, v3 row_shr:1;"

func TestHazardsFollowThePathTaken(t *testing.T) {
	const found = "missing wait states: 1 of 2 for v3"
	for lines, want := range map[string]string{
		"s_cmp_eq_u32 0, 0;" + writeV3 + "s_cbranch_scc1 on; s_nop 7; on:" + shiftV3: found,
		"s_cmp_eq_u32 0, 1;" + writeV3 + "s_cbranch_scc1 on; s_nop 7; on:" + shiftV3: "",
		// Only a second trip has the write before the read.
		"s_mov_b32 s8, 1; loop:" + shiftV3 + "s_sub_u32 s8, s8, 1;" + writeV3 + "s_cbranch_scc0 loop": found,
		"s_mov_b32 s8, 0; loop:" + shiftV3 + "s_sub_u32 s8, s8, 1;" + writeV3 + "s_cbranch_scc0 loop": "",
	} {
		expectFault(t, "mi210", lines, true, want)
		expectFault(t, "mi210", lines, false, "")
		expectFault(t, "rx7900xtx", lines, true, "")
	}
}

func TestAllHazardsAreListedOnce(t *testing.T) {
	report := func(lines string, mode gpu.Mode, threads int) string {
		j := assembled(t, loadChip(t, "mi300x"), strings.ReplaceAll(lines, ";", "\n"))
		j.Grid[0], j.Block[0], j.CheckHazards, j.Mode, j.Threads = 400, 128, true, mode, threads
		_, err := j.Run(t.Context())
		if !gpu.IsKernelFault(err) {
			t.Fatalf("got %v, want a fault", err)
		}
		return err.Error()
	}
	const two = writeV3 + shiftV3 + "v_exp_f32 v5, v0; v_mov_b32 v6, v5"
	want := report(two, gpu.Functional, 1)
	if strings.Count(want, "missing wait states") != 2 || strings.Count(want, "wave 0 of workgroup (0,0,0)") != 2 {
		t.Errorf("want two hazards of the first wave, got\n%s", want)
	}
	if got := report(two, gpu.Exact, 4); got != want {
		t.Errorf("a timed run reports\n%s\nand a functional one\n%s", got, want)
	}
	if got := report(strings.Repeat(writeV3+shiftV3, 25), gpu.Functional, 1); !strings.HasSuffix(got, "\n5 more instructions lack wait states") {
		t.Errorf("of 25 hazards, got\n%s", got)
	}
}
