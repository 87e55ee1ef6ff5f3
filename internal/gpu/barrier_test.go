package gpu_test

import (
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
)

func TestBarrierCountsThatDiffer(t *testing.T) {
	const ifFirst, ifSecond = "s_cmp_lg_u32 s8, 0; s_cbranch_scc1 on;", "s_cmp_eq_u32 s8, 0; s_cbranch_scc1 on;"
	for _, c := range []struct {
		lines    string
		compiled bool
		want     string
	}{
		{ifFirst + "s_barrier; on:", false, "wave 1 ends after 0 barriers, and wave 0 executes at least 1"},
		{ifSecond + "s_barrier; on: s_barrier", false, "wave 0 ends after 1 barrier, and wave 1 executes at least 2"},
		// The waves meet at different instructions, as those of a ping-pong schedule do.
		{ifFirst + "s_barrier; s_endpgm; on: s_barrier", false, ""},
		{ifFirst + "s_barrier; on:", true, ""},
		{"ds_write_b32 v1, v0;" + ifFirst + "s_barrier; on:", true, "barrier counts differ"},
	} {
		for _, mode := range []gpu.Mode{gpu.Functional, gpu.Exact} {
			body := prologue + strings.ReplaceAll("v_readfirstlane_b32 s8, v0;"+c.lines, ";", "\n")
			j := assembled(t, loadChip(t, "mi300x"), body, "group_segment_fixed_size 1024")
			j.Block[0], j.Mode, j.CheckWaits, j.CheckLDS, j.File.Objects[0].Compiled = 128, mode, true, true, c.compiled
			_, err := j.Run(t.Context())
			expectError(t, c.lines, err, c.want)
		}
	}
}
