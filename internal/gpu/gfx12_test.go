package gpu_test

import (
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
)

func TestMissingWaitsOnSplitCounters(t *testing.T) {
	for lines, want := range map[string]string{
		loadV3 + "s_wait_dscnt 0; s_wait_storecnt 0; s_wait_kmcnt 0;" + useV3: "v3 is read before an s_wait_loadcnt covers its load; wait for s_wait_loadcnt 0",
		loadV3 + loadV4 + "s_wait_loadcnt 1;" + useV3:                         "",
		loadV3 + store + "s_wait_loadcnt 1;" + useV3:                          "v3 is read",
		loadV3 + readV4 + "s_wait_loadcnt_dscnt 0x0001;" + useV3:              "",
		loadV3 + readV4 + "s_wait_loadcnt_dscnt 0x0100;" + useV3:              "v3 is read",
		readV3 + "s_wait_storecnt_dscnt 0;" + useV3:                           "",
		readV3 + "s_wait_kmcnt 0;" + useV3:                                    "before an s_wait_dscnt",
		scalar + "s_wait_dscnt 0; s_mov_b32 s9, s8":                           "before an s_wait_kmcnt",
		scalar + loadV3 + "s_wait_idle; s_mov_b32 s9, s8;" + useV3:            "",
		// LDS and scalar loads no longer share a counter.
		readV3 + readV4 + scalar + "s_wait_dscnt 1;" + useV3: "",
	} {
		expectFault(t, "rx9070xt", lines, true, want)
		expectFault(t, "gfx1250", lines, true, want)
	}
	// An address that has been translated brings no data yet.
	expectFault(t, "gfx1250", loadV3+"s_wait_xcnt 0;"+useV3, true, "v3 is read")
}

// checkTwoWaves runs two waves with every check. v1 is the offset of a lane's dword, and v2 that of the other wave's lane.
func checkTwoWaves(t *testing.T, chipName, lines, want string) {
	t.Helper()
	c := loadChip(t, chipName)
	for _, mode := range []gpu.Mode{gpu.Functional, gpu.Exact} {
		body := waitsOn(c, prologue) + strings.ReplaceAll("v_xor_b32 v2, 128, v1;"+lines, ";", "\n")
		j := assembled(t, c, body, "group_segment_fixed_size 256")
		j.Block[0], j.CheckWaits, j.CheckHazards, j.CheckLDS, j.Mode = 64, true, true, true, mode
		_, err := j.Run(t.Context())
		expectError(t, chipName+": "+lines, err, want)
	}
}

const signal, await, readOther = "s_barrier_signal -1;", "s_barrier_wait -1;", "ds_load_b32 v3, v2;"

func TestSplitBarriersOrderWhatComesBeforeTheSignalAndAfterTheWait(t *testing.T) {
	const write = "ds_store_b32 v1, v0; s_wait_dscnt 0;"
	for lines, want := range map[string]string{
		write + signal + await + readOther:                                                "",
		write + signal + readOther + await:                                                "LDS",
		signal + write + await + readOther:                                                "race",
		signal + write + await + signal + await + readOther:                               "",
		write + signal + await + signal + readOther + await + "v_mov_b32 v0, -1;" + write: "race",
		await:                   "has not signalled",
		signal + signal + await: "signals the barrier again",
	} {
		checkTwoWaves(t, "rx9070xt", lines, want)
	}
}

func TestAsyncLoadsNeedTheirOwnWait(t *testing.T) {
	const fill = "global_load_async_to_lds_b32 v1, v1, s[4:5];"
	for lines, want := range map[string]string{
		"s_wait_asynccnt 0;" + readV3:                     "",
		"s_wait_loadcnt_dscnt 0;" + readV3:                "before an s_wait_asynccnt",
		"s_wait_asynccnt 0;" + signal + await + readOther: "",
		signal + await + "s_wait_asynccnt 0;" + readOther: "must wait before a barrier",
		signal + "s_wait_asynccnt 0;" + await + readOther: "must wait before a barrier",
	} {
		checkTwoWaves(t, "gfx1250", fill+lines, want)
	}
}

func TestHighVGPRsAreRegistersOfTheirOwn(t *testing.T) {
	// The operand has two bits for each source, and the top two for the result.
	const body = `v_mov_b32 v3, 1
		s_set_vgpr_msb 0x40
		v_mov_b32 v3, 20
		s_set_vgpr_msb 0xc0
		v_mov_b32 v3, 300
		s_set_vgpr_msb 0x34
		v_add3_u32 v4, v3, v3, v3
		s_set_vgpr_msb 0x80
		global_load_b32 v4, v1, s[4:5] offset:1024
		s_set_vgpr_msb 0
		global_store_b32 v1, v4, s[4:5]
		`
	c := loadChip(t, "gfx1250")
	j := assembled(t, c, waitsOn(c, prologue)+body, "next_free_vgpr 1024")
	j.CheckWaits = true
	if got := words(sample(t, j, gpu.Sampling{}).buffers[0])[5]; got != 321 {
		t.Errorf("got %d", got)
	}
	j = assembled(t, c, waitsOn(c, prologue)+body+"s_set_vgpr_msb 2\n v_mov_b32 v5, v4", "next_free_vgpr 1024")
	j.CheckWaits = true
	_, err := j.Run(t.Context())
	expectError(t, "a high register without a wait", err, "v516 is read")
}
