package validate

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/testkit/testcapture"
	"github.com/wavesim/wavesim/sampler/record"
)

func TestAnInstructionIsTakenApart(t *testing.T) {
	for text, want := range map[string]struct {
		operands  string
		immediate int
	}{
		"s_endpgm":                                          {"", -1},
		"s_wait_loadcnt_dscnt 0x100":                        {"0x100", 256},
		"s_load_dwordx2 s[2:3], s[0:1], 0x8":                {"s[2:3];s[0:1];0x8", 8},
		"global_load_dword v1, v[2:3], off offset:16 sc0":   {"v1;v[2:3];off", -1},
		"s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)":         {"s0;hwreg(HW_REG_MODE, 4, 2)", -1},
		"v_pk_add_f32 v[0:1], -|v2|, 1.0 op_sel:[0, 1]":     {"v[0:1];-|v2|;1.0", -1},
		"v_dual_mov_b32 v0, 7 :: v_dual_add_f32 v1, v2, v3": {"v0;7", 7},
	} {
		in := parseInstruction(record.Instruction{Text: text})
		if strings.Join(in.operands, ";") != want.operands || in.hasImmediate != (want.immediate >= 0) || int(in.immediate) != max(want.immediate, 0) {
			t.Errorf("%s is %+v", text, in)
		}
	}
}

func TestRulesCanNameTextsAndCounters(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 3000})
	c.Fields |= record.FieldMemoryCounters
	samples[0].Instruction = record.NoInstruction
	samples[1].HasMemoryCounters, samples[1].Memory.Load = true, 3
	count := func(holds func(text string, s *record.Sample) bool) (n uint64) {
		for i := range samples {
			if holds(c.InstructionOf(&samples[i]).Text, &samples[i]) {
				n++
			}
		}
		return n
	}
	for when, want := range map[string]uint64{
		"kernel matches '^beta'":                  1000,
		"instruction contains 'vmcnt'":            count(func(text string, _ *record.Sample) bool { return text == "s_waitcnt vmcnt(0)" }),
		"operands == 4 and operand1 == operand2":  count(func(text string, _ *record.Sample) bool { return strings.HasPrefix(text, "v_fma") }),
		"mnemonic != 's_nop' and immediate == 1":  count(func(text string, _ *record.Sample) bool { return text == "s_sleep 1" }),
		"instruction_comment != ''":               2999,
		"load_cnt + store_cnt < 9":                1,
		"timestamp - dispatch.start - 500000 < 0": count(func(_ string, s *record.Sample) bool { return s.Timestamp-c.Dispatches[s.DispatchID-1].Start < 500_000 }),
	} {
		r := check(t, c, samples, Options{Rules: mustParse(t, "[[rule]]\nid = 'r'\nrequire = 'simd < 4'\nwhen = \""+when+"\"")})
		if got := r.Rules[0]; got.Checked != want || want == 0 {
			t.Errorf("%s selects %d samples, want %d", when, got.Checked, want)
		}
		if want == 1000 && !slices.Equal(r.Rules[0].Kernels, []string{"beta(float*)"}) {
			t.Errorf("%s is exercised by %v", when, r.Rules[0].Kernels)
		}
	}
}

func TestAToleranceOfTheCaptureLetsRareNoisePass(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 1000})
	samples[7].Instruction = record.NoInstruction
	for options, want := range map[Options]bool{
		{Tolerance: 0.5}: false, {Tolerance: 0.001, OfCapture: true}: true, {Tolerance: 0.0009, OfCapture: true}: false,
	} {
		if r := check(t, c, samples, options); r.Passed != want || r.Violations == 0 {
			t.Errorf("%+v: %s", options, r.Summary())
		}
	}
}

func FuzzInstruction(f *testing.F) {
	f.Add("s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2) :: x [1, 2]")
	f.Fuzz(func(t *testing.T, text string) {
		for _, operand := range parseInstruction(record.Instruction{Text: text}).operands {
			if operand == "" || !strings.Contains(text, operand) {
				t.Errorf("%q has the operand %q", text, operand)
			}
		}
	})
}
