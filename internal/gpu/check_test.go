package gpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
)

const (
	loadV3, loadV4 = "global_load_dword v3, v1, s[4:5];", "global_load_dword v4, v1, s[4:5];"
	readV3, readV4 = "ds_read_b32 v3, v1;", "ds_read_b32 v4, v1;"
	store          = "global_store_dword v1, v0, s[4:5];"
	scalar         = "s_load_dword s8, s[0:1], 0;"
	useV3          = "v_mov_b32 v5, v3"
)

func TestMissingWaits(t *testing.T) {
	for _, c := range []struct{ chip, lines, want string }{
		{"mi300x", loadV3 + useV3, "v3 is read before an s_waitcnt on vmcnt"},
		{"mi300x", loadV3 + "s_waitcnt lgkmcnt(0);" + useV3, "v3 is read"},
		{"mi300x", loadV3 + "v_mov_b32 v3, 0", "v3 is overwritten"},
		{"mi300x", loadV3 + "v_fmac_f32 v3, v0, v0", "v3 is read"},
		{"mi300x", loadV3 + "global_store_dword v1, v3, s[4:5]", "v3 is read"},
		{"mi300x", loadV3 + loadV4 + "s_waitcnt vmcnt(1);" + useV3, ""},
		{"mi300x", loadV4 + loadV3 + "s_waitcnt vmcnt(1);" + useV3, "v3 is read"},
		{"mi300x", loadV3 + strings.Repeat(store, 63) + useV3, ""},
		// A store counts in vmcnt on gfx9, and not on gfx11.
		{"mi300x", loadV3 + store + "s_waitcnt vmcnt(1);" + useV3, ""},
		{"rx7900xtx", loadV3 + store + "s_waitcnt vmcnt(1);" + useV3, "v3 is read"},
		// A scalar load may finish at any time, so it neither covers nor is covered by a count.
		{"mi300x", readV3 + readV4 + "s_waitcnt lgkmcnt(1);" + useV3, ""},
		{"mi300x", readV3 + scalar + "s_waitcnt lgkmcnt(1);" + useV3, "v3 is read before an s_waitcnt on lgkmcnt"},
		{"mi300x", scalar + readV3 + "s_waitcnt lgkmcnt(1); s_mov_b32 s9, s8", "s8 is read"},
		{"mi300x", loadV3 + "v_swap_b32 v3, v5", "v3 is read"},
		// As clang 22 writes it.
		{"mi300x", "s_mov_b32 m0, 0;" + readV3 + "global_load_lds_dword v1, s[4:5]; s_waitcnt lgkmcnt(1);" + useV3, ""},
		// What VSKIP passes over uses nothing.
		{"mi300x", loadV3 + "s_setvskip 1, 0;" + useV3, ""},
	} {
		for _, strict := range []bool{false, true} {
			expectFault(t, c.chip, c.lines, strict, c.want)
		}
	}
}

// expectFault runs a wave with the checks that assembly gets, or if strict with those of --check.
func expectFault(t *testing.T, chip, lines string, strict bool, want string) {
	t.Helper()
	c := loadChip(t, chip)
	j := assembled(t, c, waitsOn(c, prologue)+strings.ReplaceAll(lines, ";", "\n"), "group_segment_fixed_size 256")
	j.CheckWaits, j.CheckHazards, j.Mode = true, strict, gpu.Functional
	_, err := j.Run(t.Context())
	expectError(t, fmt.Sprintf("%s, strict %v: %s", chip, strict, lines), err, want)
}

func expectError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && (!gpu.IsKernelFault(err) || !strings.Contains(err.Error(), want)) {
		t.Errorf("%s: got %v, want %q", what, err, want)
	}
}

// The expected verdicts are those of LLVM's SIInsertWaitcnts and of the manuals.
func TestOrderThatIsNotPromised(t *testing.T) {
	const (
		pointers = "s_mov_b64 s[6:7], src_shared_base; v_mov_b32 v6, s4; v_mov_b32 v7, s5; v_mov_b32 v8, 0; v_mov_b32 v9, s7;"
		// Loads to v3 and v4, from global memory and from LDS.
		globalV3, globalV4 = "flat_load_dword v3, v[6:7];", "flat_load_dword v4, v[6:7];"
		sharedV3, sharedV4 = "flat_load_dword v3, v[8:9];", "flat_load_dword v4, v[8:9];"
		waitForOne         = "s_waitcnt vmcnt(1) lgkmcnt(1);"
	)
	pause := func(n int) string { return strings.Repeat("s_mov_b32 s9, 0;", n) }
	for _, c := range []struct{ chip, lines, want string }{
		{"mi300x", globalV3 + sharedV4 + waitForOne + useV3, "it can return out of order, so wait for vmcnt(0)"},
		{"mi210", sharedV3 + globalV4 + waitForOne + useV3, "wait for lgkmcnt(0)"},
		{"mi355x", globalV3 + loadV4 + waitForOne + useV3, "wait for vmcnt(0)"},
		{"mi300x", loadV3 + sharedV4 + waitForOne + useV3, "wait for vmcnt(0)"},
		{"mi300x", readV3 + "flat_store_dword v[6:7], v0;" + waitForOne + useV3, "wait for lgkmcnt(0)"},
		{"mi300x", globalV3 + sharedV4 + "s_waitcnt vmcnt(0);" + useV3, ""},
		{"rx7900xtx", globalV3 + sharedV4 + waitForOne + useV3, ""},
		// Of two loads to one register, the second must be sure to land last.
		{"mi300x", loadV3 + loadV3, ""},
		{"mi300x", readV3 + readV3, ""},
		{"mi300x", loadV3 + readV3, "v3 is overwritten before an s_waitcnt on vmcnt"},
		{"rx7900xtx", readV3 + loadV3, "v3 is overwritten before an s_waitcnt on lgkmcnt"},
		{"mi300x", loadV3 + sharedV3, "v3 is overwritten"},
		{"mi300x", scalar + scalar, "s8 is overwritten"},
		// What VSKIP passes over raises no counter.
		{"mi300x", loadV3 + "s_setvskip 1, 0;" + store + "s_setvskip 0, 0;" + waitForOne + useV3, "wait for vmcnt(0)"},
		// A load that has had time to arrive.
		{"mi300x", readV3 + readV4 + pause(32) + useV3, "wait for lgkmcnt(1)"},
		{"mi300x", loadV3 + waitForOne + pause(200) + useV3, "wait for vmcnt(0)"},
	} {
		expectFault(t, c.chip, pointers+c.lines, false, "")
		expectFault(t, c.chip, pointers+c.lines, true, c.want)
	}
	for _, lines := range []string{readV3 + pause(20), loadV3 + waitForOne + pause(100), loadV3 + pause(1000)} {
		expectFault(t, "mi300x", lines+useV3, false, "v3 is read")
	}
}

func TestVGPRsBeyondAccumOffsetAreAGPRs(t *testing.T) {
	for lines, want := range map[string]string{
		"global_load_dwordx4 v[6:9], v1, s[4:5]\n v_accvgpr_read_b32 v2, a1": "a1 is read",
		"global_load_dwordx4 v[6:9], v1, s[4:5]\n v_accvgpr_read_b32 v2, a2": "",
		"v_mfma_f32_4x4x1_16b_f32 a[0:3], v4, v4, 0\n v_mov_b32 v2, v11":     "0 of 4 for a3",
	} {
		j := assembled(t, loadChip(t, "mi300x"), prologue+lines, "accum_offset 8", "next_free_vgpr 16")
		j.CheckWaits, j.CheckHazards = true, true
		_, err := j.Run(t.Context())
		expectError(t, lines, err, want)
	}
}

func TestLoadsStraightToLDS(t *testing.T) {
	const (
		// Each of two waves fills 256 bytes, and then 256 more from 512 on. v1 is a lane's own dword, and v2 the other wave's.
		setUp = "v_readfirstlane_b32 s8, v1; v_xor_b32 v2, 256, v1; s_mov_b32 m0, s8; s_nop 0;"
		fill  = "global_load_lds_dword v1, s[4:5]; global_load_lds_dword v1, s[4:5] offset:512;"
		own   = "ds_read_b32 v3, v1"
		other = "ds_read_b32 v3, v2"
	)
	for lines, want := range map[string]string{
		own:                         "this load at LDS offset 0x0 comes before an s_waitcnt on vmcnt",
		"ds_write_b32 v1, v0":       "this store at LDS offset 0x0",
		"s_waitcnt vmcnt(1);" + own: "",
		"s_waitcnt vmcnt(1);" + own + " offset:512":               "offset 0x200",
		"s_waitcnt vmcnt(1); ds_read2_b32 v[4:5], v1 offset1:128": "offset 0x200",
		"s_waitcnt vmcnt(1); s_barrier;" + other:                  "",
		"s_barrier;" + other:                                      "which must wait before a barrier",
		"s_barrier; s_waitcnt vmcnt(0);" + other:                  "which must wait before a barrier",
		"s_barrier; s_waitcnt vmcnt(0); s_barrier;" + other:       "",
		// The first wave is at its next barrier by the time that the second reads.
		"s_barrier; s_waitcnt vmcnt(0); s_cmp_eq_u32 s8, 0; s_cbranch_scc1 on;" + other + "; on: s_barrier": "of wave 0",
	} {
		for _, mode := range []gpu.Mode{gpu.Functional, gpu.Exact} {
			j := assembled(t, loadChip(t, "mi300x"), prologue+strings.ReplaceAll(setUp+fill+lines, ";", "\n"), "group_segment_fixed_size 1024")
			j.Block[0], j.Mode, j.CheckWaits, j.CheckLDS = 128, mode, true, true
			_, err := j.Run(t.Context())
			expectError(t, lines, err, want)
		}
	}
}
