package listing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/report/profile"
)

// Each instruction takes 4 bytes. After "<-" stand the lines, from 0, that a wait must be blamed on.
func TestBlame(t *testing.T) {
	for name, program := range map[string]string{
		"gfx9 counts in order": `
			global_load_dword v1, v0, s[0:1]
			global_load_dword v2, v0, s[0:1]
			global_store_dword v0, v3, s[0:1]
			s_waitcnt vmcnt(2) <- 0
			s_waitcnt vmcnt(0) <- 1 2
			s_waitcnt vmcnt(0) <-`,
		"gfx9 counters are apart": `
			s_load_dword s2, s[0:1], 0x0
			ds_read_b32 v1, v0
			global_load_dword v2, v0, s[0:1]
			s_waitcnt lgkmcnt(0) <- 1 0
			flat_load_dword v2, v[0:1]
			s_waitcnt vmcnt(0) lgkmcnt(0) <- 4 2`,
		"gfx9 loop with a prefetch": `
			global_load_dword v1, v0, s[0:1]
			s_waitcnt vmcnt(0) <- 0 2
			global_load_dword v1, v0, s[0:1]
			s_cbranch_scc1 65533
			s_endpgm
			s_waitcnt vmcnt(0) <-`,
		"gfx9 both sides of a branch": `
			s_cbranch_scc1 2
			global_load_dword v1, v0, s[0:1]
			s_branch 1
			scratch_load_dword v1, off, s32
			s_waitcnt vmcnt(0) <- 3 1`,
		"gfx11 stores have their own counter": `
			global_load_b32 v1, v0, s[0:1]
			global_store_b32 v0, v2, s[0:1]
			global_atomic_add_u32 v1, v0, v2, s[0:1] glc
			s_waitcnt vmcnt(1) <- 0
			s_waitcnt_vscnt null, 0x0 <- 1`,
		"gfx12": `
			global_load_b32 v1, v0, s[0:1]
			global_load_b32 v2, v0, s[0:1]
			ds_load_b32 v3, v0
			s_wait_loadcnt_dscnt 0x100 <- 0 2
			s_wait_loadcnt 0x0 <- 1`,
	} {
		var code []*profile.Instruction
		var want []string
		for line := range strings.Lines(strings.TrimSpace(program)) {
			text, culprits, _ := strings.Cut(line, "<-")
			inst := &profile.Instruction{Offset: uint64(4 * len(code)), Text: strings.TrimSpace(text)}
			inst.Time[profile.Waitcnt] = 1
			code, want = append(code, inst), append(want, strings.TrimSpace(culprits))
		}
		blameWaits(code, strings.HasPrefix(name, "gfx9"))
		for i, inst := range code {
			var got []string
			for _, blame := range inst.WaitsFor {
				got = append(got, fmt.Sprint(blame.On.Offset/4))
			}
			if strings.Join(got, " ") != want[i] {
				t.Errorf("%s: line %d waits for %v, want %s", name, i, got, want[i])
			}
		}
	}
}
