package emu

import (
	"strings"
	"testing"
)

func TestRegistersKeepTheirContentsUntilALoadCanHaveReturned(t *testing.T) {
	const loaded, next = 0x07060504, 0x0b0a0908
	fill := func(n int) string { return strings.Repeat("v_mov_b32 v20, 0;", n) }
	for text, want := range map[string][]uint32{ // v10 to v13 of lane 1, which start as 1 to 4
		"ds_read_b32 v10, v0; v_mov_b32 v12, v10":                                          {loaded, 2, 1, 4},
		"ds_read_b32 v10, v0; s_waitcnt lgkmcnt(0); v_mov_b32 v12, v10":                    {loaded, 2, loaded, 4},
		"ds_read_b32 v10, v0;" + fill(7) + "v_mov_b32 v12, v10; v_mov_b32 v13, v10":        {loaded, 2, 1, loaded},
		"ds_read_b32 v10, v0; ds_read_b32 v11, v0 offset:4; v_mov_b64 v[12:13], v[10:11]":  {loaded, next, 1, 2},
		"global_load_dword v10, v0, s[0:1]; v_add_u32 v10, 5, v10; v_mov_b32 v12, v10":     {loaded, 2, 6, 4},
		"ds_read_b32 v10, v0; ds_read_b32 v11, v10; v_mov_b32 v12, v11":                    {loaded, 0x04030201, 2, 4},
		"ds_read_b32 v10, v0; ds_read_b32 v10, v0 offset:4":                                {next, 2, 3, 4},
		"s_mov_b64 exec, 1; ds_read_b32 v10, v0; s_mov_b64 exec, 2; v_add_u32 v10, 5, v10": {6, 2, 3, 4},
	} {
		r := newMemoryRig(t, rigCDNA3)
		r.delayLoads = true
		for i := range uint32(4) {
			r.fill(10+int(i), 1+i, 0)
		}
		r.run(text)
		r.expect(10, 1, want...)
		if len(r.loading) != 0 {
			t.Errorf("%s: %d loads are still in flight", text, len(r.loading))
		}
	}
}
