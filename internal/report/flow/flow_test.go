package flow

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/report/profile"
)

// graphOf takes an instruction of four bytes on each line. A branch to "back N" goes N instructions back.
func graphOf(text string) (*Graph, []*profile.Instruction) {
	var k profile.Kernel
	for i, line := range strings.Split(strings.TrimSpace(text), "\n") {
		var back int
		if name, rest, isBranch := strings.Cut(line, " back "); isBranch {
			_, _ = fmt.Sscan(rest, &back)
			line = fmt.Sprint(name, " ", 0xffff-back)
		}
		k.Instructions = append(k.Instructions, &profile.Instruction{
			Offset: uint64(4 * i), HasOffset: true, Text: strings.TrimSpace(line), Stack: profile.Stack{{File: "k.hip", Line: i + 1}},
		})
	}
	return Of(&k), k.Instructions
}

func TestPolling(t *testing.T) {
	for name, test := range map[string]struct {
		polls bool
		code  string
	}{
		"a flag": {true, `
			global_load_dword v0, v[2:3], off glc
			s_waitcnt vmcnt(0)
			buffer_wbinvl1_vol
			v_cmp_ne_u32_e32 vcc, 0, v0
			s_cbranch_vccz back 4`},
		"a lock, whose operands are made again": {true, `
			v_mov_b32_e32 v0, 1
			global_atomic_cmpswap v0, v4, v[0:1], s[2:3] sc0
			v_cmp_eq_u32_e32 vcc, 0, v0
			s_cbranch_vccz back 3`},
		"a flag in LDS": {true, `
			ds_load_b32 v1, v0
			v_readfirstlane_b32 s0, v1
			s_cmp_eq_u32 s0, 0
			s_cbranch_scc1 back 3`},
		"a search": {false, `
			global_load_dword v0, v2, s[0:1]
			v_add_u32_e32 v2, 4, v2
			v_cmp_ne_u32_e32 vcc, 0, v0
			s_cbranch_vccz back 3`},
		"a counted loop over one place": {false, `
			global_load_dword v0, v2, s[0:1]
			s_add_i32 s4, s4, -1
			s_cmp_eq_u32 s4, 0
			s_cbranch_scc0 back 3`},
		"an update that tries again": {false, `
			v_add_f32_e32 v0, v1, v5
			global_atomic_cmpswap v0, v4, v[0:1], s[2:3] glc
			v_cmp_eq_u32_e32 vcc, v0, v1
			v_mov_b32_e32 v1, v0
			s_cbranch_vccz back 4`},
	} {
		if g, code := graphOf(test.code); (g.Poll(code[1]) != nil) != test.polls {
			t.Errorf("%s: polling is %v", name, !test.polls)
		}
	}
}

func TestAddressesThatComeFromLoads(t *testing.T) {
	g, code := graphOf(`
		global_load_dword v0, v1, s[0:1]
		global_load_dword v2, v3, s[0:1]
		v_lshlrev_b32_e32 v4, 2, v2
		global_load_dword v4, v4, s[2:3]
		v_lshlrev_b32_e32 v1, 2, v0
		v_add_u32_e32 v3, 4, v3
		s_cbranch_scc0 back 6`)
	got := fmt.Sprint(g.Chases(code[0]), g.Chases(code[1]), g.Chases(code[3]), g.Gathers(code[1]), g.Gathers(code[3]))
	if got != "true false false false true" {
		t.Error(got)
	}
}

func TestTheBranchThatLostTheLanes(t *testing.T) {
	g, code := graphOf(`
		v_cmp_gt_u32_e32 vcc, s0, v0
		s_and_saveexec_b64 s[2:3], vcc
		v_cmp_eq_u32_e64 s[8:9], 0, v1
		v_cmp_eq_u32_e32 vcc, 0, v2
		s_and_saveexec_b64 s[4:5], s[8:9]
		v_add_f32_e32 v3, v3, v3
		s_or_b64 exec, exec, s[4:5]
		v_mov_b32_e32 v4, 0
		v_add_u32_e32 v4, 1, v4
		v_cmp_ge_u32_e32 vcc, v4, v5
		s_or_b64 s[6:7], vcc, s[6:7]
		s_andn2_b64 exec, exec, s[6:7]
		s_cbranch_execnz back 4`)
	active := []float64{64, 64, 60, 60, 60, 10, 10, 60, 20, 20, 20, 20, 19}
	lanes := func(i *profile.Instruction) float64 { return active[i.Offset/4] }
	for _, test := range [][3]int{{2, 1, 0}, {5, 4, 2}, {8, 12, 9}} { // an instruction, its branch and that one's comparison
		if branch := g.Divergence(code[test[0]], lanes, 64); branch != code[test[1]] || g.Condition(branch) != code[test[2]] {
			t.Errorf("%v: got %+v", test, branch)
		}
	}
	if branch := g.Divergence(code[2], func(*profile.Instruction) float64 { return 16 }, 64); branch != nil {
		t.Errorf("a small workgroup is blamed on %s", branch.Text)
	}
}
