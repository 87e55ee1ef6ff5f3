package gpu_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
)

func TestGoingOnOutOfBounds(t *testing.T) {
	// The buffer holds two dwords of 5. Each case leaves what it read in v[2:3], which held 7.
	const resource = "s_mov_b32 s6, -1; s_mov_b32 s7, 0x20000;"
	for _, c := range []struct {
		lines    string
		want     []uint32 // nil if it stops all the same
		warnings int
	}{
		{"global_load_dword v2, v0, s[4:5] offset:8", []uint32{0, 7}, 1},
		{"global_load_dwordx2 v[2:3], v0, s[4:5] offset:4", []uint32{5, 0}, 1},
		{"global_load_dwordx2 v[2:3], v0, s[4:5] offset:-4", []uint32{0, 5}, 1},
		{resource + "buffer_load_dwordx2 v[2:3], off, s[4:7], 0 offset:4", []uint32{5, 0}, 1},
		{"s_load_dwordx2 s[8:9], s[4:5], 4; s_waitcnt lgkmcnt(0); v_mov_b32 v2, s8; v_mov_b32 v3, s9", []uint32{5, 0}, 1},
		{"ds_write_b32 v4, v2; ds_read_b32 v2, v4", []uint32{0, 7}, 2},
		{"ds_add_rtn_u32 v2, v4, v3", []uint32{0, 7}, 1},
		{"ds_write_b32 v0, v2; ds_read2st64_b32 v[2:3], v0 offset1:2", []uint32{7, 0}, 1},
		// LDS comes in blocks of 512 bytes, so what follows the kernel's 16 is memory too.
		{"v_mov_b32 v4, 9; ds_write_b32 v0, v4 offset:508; ds_read_b32 v2, v0 offset:508", []uint32{9, 7}, 2},
		{"s_mov_b32 m0, 0x1000; s_nop 0; ds_append v2", []uint32{0, 7}, 1},
		{"global_store_dword v0, v2, s[4:5] offset:8", nil, 0},
		{"global_atomic_add v0, v2, s[4:5] offset:8", nil, 0},
		{"s_mov_b64 s[6:7], 0; global_load_dword v2, v0, s[6:7]", nil, 0},
	} {
		for _, mode := range []gpu.Mode{gpu.Functional, gpu.Exact} {
			lines := "v_mov_b32 v2, 7; v_mov_b32 v3, 7; v_mov_b32 v4, 0xf00000;" + c.lines +
				"; s_waitcnt vmcnt(0) lgkmcnt(0); s_cmp_lg_u32 s2, 2; s_cbranch_scc1 end; global_store_dwordx2 v0, v[2:3], s[4:5]; end:"
			j := assembled(t, loadChip(t, "mi300x"), prologue+strings.ReplaceAll(lines, ";", "\n"), "group_segment_fixed_size 16")
			j.Grid[0], j.Block[0], j.Mode, j.Args = 3, 1, mode, []launch.Arg{launch.BufferOf([]byte{5, 0, 0, 0, 5, 0, 0, 0})}
			_, err := j.Run(t.Context())
			expectError(t, c.lines, err, "out of bounds")

			var warnings []string
			j.PassStrays, j.Warn = true, func(warning string) { warnings = append(warnings, warning) }
			if c.want == nil {
				_, err := j.Run(t.Context())
				expectError(t, c.lines, err, "out of bounds")
				continue
			}
			if got := words(sample(t, j, gpu.Sampling{}).buffers[0]); !slices.Equal(got, c.want) {
				t.Errorf("%s gave %v, want %v", c.lines, got, c.want)
			}
			if len(warnings) != c.warnings || !strings.Contains(warnings[0], "wave 0 of workgroup (0,0,0)") {
				t.Errorf("%s: the warnings are %q", c.lines, warnings)
			}
		}
	}
}
