package gpu_test

import (
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
)

func TestMissingWaits(t *testing.T) {
	const (
		loadV3, loadV4 = "global_load_dword v3, v1, s[4:5];", "global_load_dword v4, v1, s[4:5];"
		readV3, readV4 = "ds_read_b32 v3, v1;", "ds_read_b32 v4, v1;"
		store          = "global_store_dword v1, v0, s[4:5];"
		scalar         = "s_load_dword s8, s[0:1], 0;"
		useV3          = "v_mov_b32 v5, v3"
	)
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
	} {
		j := assembled(t, loadChip(t, c.chip), prologue+strings.ReplaceAll(c.lines, ";", "\n"), "group_segment_fixed_size 256")
		j.CheckWaits, j.Mode = true, gpu.Functional
		_, err := j.Run(t.Context())
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %s: got %v, want %q", c.chip, c.lines, err, c.want)
		}
	}
}
