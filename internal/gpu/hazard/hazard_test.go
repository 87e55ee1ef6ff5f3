package hazard

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

var targets = [...]isa.Target{isa.GFX90A, isa.GFX942, isa.GFX950}

func parse(t *testing.T, target isa.Target, line string) *Inst {
	t.Helper()
	in, err := isa.Parse(isa.Arch{Target: target}, strings.TrimSpace(line), nil)
	if err != nil {
		t.Fatalf("%v: %s: %v", target, line, err)
	}
	return new(Of(&in, 256))
}

// hazardsIn runs straight through instructions that semicolons separate.
func hazardsIn(t *testing.T, target isa.Target, text string) (found []Hazard) {
	t.Helper()
	var code []Inst
	var path Tracker
	for line := range strings.SplitSeq(text, ";") {
		code = append(code, *parse(t, target, line))
		if h, ok := path.Step(code, len(code)-1); ok {
			found = append(found, h)
		}
	}
	return found
}

func missingIn(t *testing.T, target isa.Target, text string) (missing int) {
	t.Helper()
	for _, h := range hazardsIn(t, target, text) {
		missing += h.Missing()
	}
	return missing
}

const (
	f16Product = "v_mfma_f32_16x16x16f16 v[4:7], v[0:1], v[2:3], v[8:11];"
	f32Product = "v_mfma_f32_32x32x2f32 v[16:31], v0, v1, v[16:31];"
	f64Product = "v_mfma_f64_16x16x4f64 v[8:15], v[0:1], v[2:3], v[8:15];"
)

// The numbers are the manuals', for gfx90a, gfx942 and gfx950, and LLVM's for the matrix instructions of the first and last.
func TestWaitStates(t *testing.T) {
	const absent = -1
	for text, want := range map[string][len(targets)]int{
		"s_setreg_b32 hwreg(1), s0; s_getreg_b32 s1, hwreg(1, 0, 4)":           {2, 2, 2},
		"s_setreg_b32 hwreg(1), s0; s_getreg_b32 s1, hwreg(3)":                 {0, 0, 0},
		"s_setvskip s0, 0; s_getreg_b32 s1, hwreg(1)":                          {2, 2, 2},
		"s_setreg_b32 hwreg(1, 28, 1), s0; v_mov_b32 v0, 0":                    {2, 2, 2},
		"s_mov_b32 m0, s0; ds_read_addtid_b32 v0":                              {1, 1, 1},
		"s_mov_b32 m0, s0; global_load_lds_dword v0, s[2:3]":                   {absent, 1, 1},
		"s_mov_b32 m0, s0; buffer_load_dword v0, s[4:7], 0 offen lds":          {0, 0, 0},
		"v_cmp_eq_u32 vcc, v0, v1; v_mov_b32 v2, src_vccz":                     {5, 5, 5},
		"v_cmp_eq_u32 vcc, v0, v1; v_div_fmas_f32 v2, v3, v4, v5":              {4, 4, 4},
		"v_cmp_eq_u32 vcc, v0, v1; v_addc_co_u32 v2, vcc, v3, v4, vcc":         {0, 0, 0},
		"v_cmpx_eq_u32 vcc, v0, v1; v_mov_b32_dpp v2, v3 row_shr:1":            {5, 5, 5},
		"v_cmpx_eq_u32 vcc, v0, v1; v_readfirstlane_b32 s0, v3":                {0, 4, 4},
		"v_readfirstlane_b32 s4, v0; buffer_load_dword v1, off, s[4:7], 0":     {5, 5, 5},
		"v_readfirstlane_b32 s4, v0; v_readlane_b32 s5, v1, s4":                {4, 4, 4},
		"v_readfirstlane_b32 s4, v0; v_mov_b32 v1, s4":                         {0, 2, 2},
		"v_readfirstlane_b32 s4, v0; s_add_u32 s4, s4, 1; v_mov_b32 v1, s4":    {0, 0, 0},
		"v_mov_b32 v1, 0; v_mov_b32_dpp v2, v1 row_shr:1":                      {2, 2, 2},
		"v_mov_b32 v1, 0; v_readlane_b32 s0, v1, 0":                            {0, 1, 1},
		"v_mov_b32 v1, 0; v_permlane32_swap_b32 v1, v2":                        {absent, absent, 2},
		"v_rcp_f32 v1, v0; v_mov_b32 v2, v1":                                   {0, 1, 1},
		"v_rcp_f32 v1, v0; v_exp_f32 v2, v1":                                   {0, 0, 0},
		"v_mov_b32_sdwa v1, v0 dst_sel:WORD_1; v_mov_b32 v2, v1":               {0, 1, 1},
		"buffer_store_dwordx4 v[0:3], off, s[4:7], 0; v_mov_b32 v3, 0":         {1, 2, 2},
		"buffer_store_dwordx4 v[0:3], off, s[4:7], s8; v_mov_b32 v3, 0":        {0, 0, 0},
		"v_dot4_i32_i8 v0, v1, v2, v0; v_dot4_i32_i8 v0, v1, v2, v0":           {0, 0, 0},
		"v_dot4_i32_i8 v0, v1, v2, v0; v_dot4_i32_i8 v3, v0, v2, v3":           {3, 3, 3},
		"v_dot4_i32_i8 v0, v1, v2, v0; ds_write_b32 v3, v0":                    {3, 3, 3},
		"v_mov_b32 v1, 0;" + f16Product + "s_nop 0":                            {2, 2, 2},
		f16Product + "v_mov_b32 v0, v7":                                        {11, 7, 8},
		f16Product + "v_mov_b32 v8, 0":                                         {7, 3, 3},
		f16Product + "v_mfma_f32_16x16x16f16 v[4:7], v[0:1], v[2:3], v[4:7]":   {0, 0, 0},
		f16Product + "v_mfma_f32_16x16x16f16 v[12:15], v[0:1], v[2:3], v[6:9]": {8, 5, 6},
		f32Product + "ds_write_b32 v0, v31":                                    {19, 18, 18},
		f64Product + "v_mov_b32 v0, v8":                                        {11, 11, 19},
		f64Product + "ds_write_b32 v0, v8":                                     {18, 18, 18},
		"v_mov_b32 v4, 0;" + f64Product + "ds_write_b32 v0, v4":                {1, 0, 0},
	} {
		for i, target := range targets {
			if want[i] == absent {
				continue
			}
			if got := missingIn(t, target, text); got != want[i] {
				t.Errorf("%v: %s: %d wait states are missing, want %d", target, text, got, want[i])
			}
		}
	}
}

func TestCounting(t *testing.T) {
	const another = "v_mfma_f32_16x16x16f16 v[12:15], v[0:1], v[2:3], 0;"
	for text, want := range map[string][]string{
		f16Product + "s_nop 6; v_mov_b32 v0, v4":                  nil,
		f16Product + "s_nop 4; s_mov_b32 s0, 0; v_mov_b32 v0, v4": {"6 of 7 for v4, from a matrix instruction's write to a VALU read; add s_nop 0"},
		// One s_nop cures both reads.
		f32Product + "v_mov_b32 v0, v16; v_mov_b32 v1, v17": {"0 of 18 for v16, from an f32 matrix instruction's write to a VALU read; add s_nop 15 and s_nop 1"},
		// The next product waits three states for the pipe.
		f16Product + another + "s_nop 2; v_mov_b32 v0, v4": nil,
		f16Product + another + "s_nop 1; v_mov_b32 v0, v4": {"3 of 7 for v4, from a matrix instruction's write to a VALU read; add s_nop 3"},
	} {
		var got []string
		for _, h := range hazardsIn(t, isa.GFX942, text) {
			got = append(got, h.String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestPassesAreTheChipsCycles(t *testing.T) {
	for i, name := range [len(targets)]string{"mi210", "mi300x", "mi355x"} {
		c, err := chip.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		checked := 0
		for _, op := range isa.Opcodes(targets[i]) {
			const fp8, fp4 = 0, 4
			for format, table := range map[uint8]map[string]int{fp4: c.Matrix.Cycles, fp8: c.Matrix.Cycles8Bit} {
				cycles, listed := table[op.Name]
				if !listed {
					continue
				}
				in := anyForm(t, targets[i], op.Name)
				in.CBSZ, in.BLGP = format, fp4
				if got := passesOf(&in, matrixKind(&in)); 4*got != cycles {
					t.Errorf("%s: %s has %d passes, but takes %d cycles", name, op.Name, got, cycles)
				}
				checked++
			}
		}
		if want := len(c.Matrix.Cycles) + len(c.Matrix.Cycles8Bit); checked != want {
			t.Errorf("%s: checked %d of %d", name, checked, want)
		}
	}
}

// anyForm finds a matrix instruction's operand widths by trying them.
func anyForm(t *testing.T, target isa.Target, name string) isa.Inst {
	tuples := []string{"v0", "v[0:1]", "v[0:3]", "v[0:7]", "v[0:15]", "v[0:31]"}
	for _, d := range tuples {
		for _, a := range tuples {
			for _, b := range tuples {
				for _, rest := range []string{d, "v0", d + ", v0, v0"} {
					if in, err := isa.Parse(isa.Arch{Target: target}, name+" "+strings.Join([]string{d, a, b, rest}, ", "), nil); err == nil {
						return in
					}
				}
			}
		}
	}
	t.Fatalf("no form of %s parses", name)
	return isa.Inst{}
}

func TestRulesFitTheirMasks(t *testing.T) {
	if len(rules) > 64 {
		t.Errorf("%d rules do not fit in Inst.opens", len(rules))
	}
}

// The numbers are LLVM's.
func TestOnGFX12OnlyTheVALUPads(t *testing.T) {
	const (
		rdna4  = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7];"
		wide   = "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], v[0:7];"
		bytes  = "v_wmma_i32_16x16x64_iu8 v[0:7], v[8:15], v[16:23], v[0:7];"
		useSum = "v_mov_b32 v30, v0"
	)
	for _, c := range []struct {
		target isa.Target
		text   string
		want   int
	}{
		{isa.GFX1201, rdna4 + "s_nop 7; v_wmma_f32_16x16x16_f16 v[16:23], v[0:3], v[12:15], 0", 1},
		{isa.GFX1201, rdna4 + rdna4 + useSum, 0},
		{isa.GFX1201, "v_exp_f32 v0, v1;" + useSum, 0},
		{isa.GFX1250, "v_exp_f32 v0, v1; s_nop 7;" + useSum, 1},
		{isa.GFX1250, "v_exp_f32 v0, v1; v_nop;" + useSum, 0},
		{isa.GFX1250, "v_exp_f32 v0, v1; v_dual_mov_b32 v4, v6 :: v_dual_mov_b32 v1, v7", 1},
		{isa.GFX1250, wide + wide + useSum, 4},
		{isa.GFX1250, wide + "v_nop; v_mov_b32 v31, 0; v_mov_b32 v8, 0", 2},
		{isa.GFX1250, wide + "v_wmma_f32_16x16x32_f16 v[24:31], v[0:7], v[16:23], 0", 5},
		{isa.GFX1250, bytes + useSum, 8},
	} {
		if got := missingIn(t, c.target, c.text); got != c.want {
			t.Errorf("%v: %s: %d wait states, want %d", c.target, c.text, got, c.want)
		}
	}
	const want = "0 of 4 for v0, from a matrix instruction's write to a VALU read; add 4 v_nop"
	if got := hazardsIn(t, isa.GFX1250, wide+useSum)[0].String(); got != want {
		t.Errorf("got %q", got)
	}
}
