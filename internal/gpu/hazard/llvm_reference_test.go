//go:build reference

package hazard

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// samples are in LLVM's machine IR, with v4_7 for the registers v4 to v7. Most
// of them share registers, so that every pair tries several rules.
var samples = map[isa.Target][]string{
	isa.GFX90A: {
		"s0 = S_GETREG_B32 1, implicit $mode",
		"S_SETREG_B32 s0, 1, implicit-def $mode, implicit $mode",
		"$m0 = S_MOV_B32 0",
		"s0 = S_MOVRELS_B32 s1, implicit $m0",
		"S_SENDMSG 1, implicit $exec, implicit $m0",
		"v0 = DS_READ_ADDTID_B32 0, 0, implicit $m0, implicit $exec",
		"v0 = V_MOV_B32_e32 s0, implicit $exec",
		"v40 = V_MOV_B32_e32 v0, implicit $exec",
		"v40 = V_MOV_B32_dpp v40, v0, 1, 15, 15, 0, implicit $exec",
		"v0 = V_MOV_B32_sdwa 0, v40, 0, 5, 0, 6, implicit $exec",
		"v0 = V_MOV_B32_sdwa 0, v40, 0, 4, 2, 6, implicit $exec, implicit v0(tied-def 0)",
		"v0 = V_MAD_U16_gfx9_e64 8, v40, 0, v40, 0, v40, 0, 0, implicit $exec",
		"v0 = V_FMA_MIXHI_F16 0, v40, 0, v40, 0, v40, 0, v0, 0, 0, implicit $mode, implicit $exec",
		"v0 = V_RCP_F32_e32 v0, implicit $mode, implicit $exec",
		"v0_1 = V_FMA_F64_e64 0, v42_43, 0, v42_43, 0, v42_43, 0, 0, implicit $mode, implicit $exec",
		"V_CMP_EQ_U32_e32 v0, v1, implicit-def $vcc, implicit $exec",
		"s0_1 = V_CMPX_EQ_U32_e64 v0, v1, implicit-def $exec, implicit $exec",
		"v0 = V_CNDMASK_B32_e32 v40, v41, implicit $vcc, implicit $exec",
		"v0 = V_DIV_FMAS_F32_e64 0, v1, 0, v1, 0, v1, 0, 0, implicit $mode, implicit $vcc, implicit $exec",
		"s0 = V_READFIRSTLANE_B32 v0, implicit $exec",
		"s1 = V_READLANE_B32 v40, s0",
		"v0 = V_WRITELANE_B32 0, s0, v0",
		"v0 = V_DOT4_I32_I8 8, v40, 8, v41, 8, v0, 0, 0, 0, implicit $exec",
		"v40 = V_DOT4_I32_I8 8, v0, 8, v41, 8, v42, 0, 0, 0, implicit $exec",
		"v0 = V_DOT2C_F32_F16_e32 v40, v41, v0, implicit $mode, implicit $exec",
		"DS_WRITE_B32_gfx9 v40, v0, 0, 0, implicit $exec",
		"v0 = GLOBAL_LOAD_DWORD_SADDR s0_1, v40, 0, 0, implicit $exec",
		"GLOBAL_STORE_DWORDX4 v42_43, v0_3, 0, 0, implicit $exec",
		"BUFFER_STORE_DWORDX3_OFFSET v0_2, s0_3, 0, 0, 0, 0, implicit $exec",
		"BUFFER_STORE_DWORDX3_OFFSET v0_2, s4_7, s0, 0, 0, 0, implicit $exec",
	},
	isa.GFX942: {
		"GLOBAL_LOAD_LDS_DWORD v42_43, 0, 0, implicit $m0, implicit $exec",
		"v0 = V_CVT_SR_FP8_F32_e64 0, v40, 0, v41, 4, v0, 0, implicit $mode, implicit $exec",
		"v0_3 = V_SMFMAC_F32_16X16X32_F16_e64 v42_43, v44_47, v40, 0, 0, v0_3, implicit $mode, implicit $exec",
		"v48_51 = V_SMFMAC_F32_16X16X32_F16_e64 v42_43, v44_47, v0, 0, 0, v48_51, implicit $mode, implicit $exec",
	},
	isa.GFX950: {
		"v0 = V_CVT_SCALEF32_PK_FP8_F32_e64 8, v40, 0, v41, 0, v42, v0, 0, implicit $mode, implicit $exec",
		"v0, v1 = V_PERMLANE16_SWAP_B32_e32 v0, v1, implicit $exec",
	},
}

// products are the matrix instructions to try, with the widths of D and of A and B.
var products = []struct {
	name        string
	sum, factor int
	first, last isa.Target
}{
	{"F32_4X4X1F32", 4, 1, isa.GFX90A, isa.GFX950},
	{"F32_16X16X4F32", 4, 1, isa.GFX90A, isa.GFX950},
	{"F32_32X32X2F32", 16, 1, isa.GFX90A, isa.GFX950},
	{"F32_4X4X4F16", 4, 2, isa.GFX90A, isa.GFX950},
	{"F32_16X16X16F16", 4, 2, isa.GFX90A, isa.GFX950},
	{"F32_32X32X8F16", 16, 2, isa.GFX90A, isa.GFX950},
	{"F32_32X32X4F16", 32, 2, isa.GFX90A, isa.GFX950},
	{"F64_4X4X4F64", 2, 2, isa.GFX90A, isa.GFX950},
	{"F64_16X16X4F64", 8, 2, isa.GFX90A, isa.GFX950},
	{"F32_16X16X8XF32", 4, 2, isa.GFX942, isa.GFX942},
	{"I32_32X32X32_I8", 16, 4, isa.GFX950, isa.GFX950},
}

func samplesFor(target isa.Target) (all []string) {
	for _, since := range targets {
		if since <= target {
			all = append(all, samples[since]...)
		}
	}
	for _, p := range products {
		if target < p.first || target > p.last {
			continue
		}
		// The places of D, of A and B, and of C.
		for _, at := range [][3]int{{0, 40, 0}, {64, 40, 2}, {64, 0, 64}, {64, 40, 0}} {
			d, factor, c := tuple(at[0], p.sum), tuple(at[1], p.factor), tuple(at[2], p.sum)
			all = append(all, fmt.Sprintf("%s = V_MFMA_%s_vgprcd_e64 %s, %[3]s, %s, 0, 0, 0, implicit $mode, implicit $exec", d, p.name, factor, c))
		}
	}
	return all
}

func tuple(first, width int) string { return fmt.Sprintf("v%d_%d", first, first+width-1) }

var shortRegisters = regexp.MustCompile(`\b[sv]\d+(_\d+)?\b`)

func spellOut(short string) string {
	var first, last int
	_, _ = fmt.Sscanf(strings.Replace(short[1:], "_", " ", 1), "%d %d", &first, &last) // one register has no last
	var names []string
	for n := first; n <= max(first, last); n++ {
		names = append(names, fmt.Sprintf("%cgpr%d", short[0], n))
	}
	return "$" + strings.Join(names, "_")
}

// paddedPairs returns the assembly of every pair of samples, with LLVM's padding between them.
func paddedPairs(t *testing.T, target isa.Target, all []string) (pairs [][]string) {
	const separator = "s_sleep 1"
	gap := "    S_NOP 15\n    S_NOP 15\n"
	if target.Has(isa.VALUWaitStates) {
		gap = "    S_NOP 0\n" + strings.Repeat("    V_NOP_e32 implicit $exec\n", 9)
	}
	var mir strings.Builder
	for i, first := range all {
		fmt.Fprintf(&mir, "---\nname: f%d\nbody: |\n  bb.0:\n", i)
		for _, second := range all {
			fmt.Fprintf(&mir, "    %s\n    %s\n    S_SLEEP 1\n%s    S_SLEEP 1\n", first, second, gap)
		}
		mir.WriteString("    S_ENDPGM 0\n...\n")
	}
	llc := exec.CommandContext(t.Context(), "llc-22", "-x", "mir", "-mtriple=amdgcn", "-mcpu="+target.String(), "-mattr=-xnack",
		"-start-before=post-RA-hazard-rec", "-asm-verbose=false")
	var messages strings.Builder
	llc.Stdin, llc.Stderr = strings.NewReader(shortRegisters.ReplaceAllStringFunc(mir.String(), spellOut)), &messages
	out, err := llc.Output()
	if err != nil {
		t.Fatalf("llc-22: %v\n%s", err, &messages)
	}
	for part := range strings.SplitSeq(string(out), separator) {
		lines := regexp.MustCompile(`(?m)^\t[a-z].*`).FindAllString(part, -1)
		lines = slices.DeleteFunc(lines, func(line string) bool { return line == "\ts_endpgm" || strings.HasPrefix(line, "\ts_delay_alu") })
		if len(lines) > 0 && !strings.Contains(lines[0], "s_nop") {
			pairs = append(pairs, lines)
		}
	}
	if len(pairs) != len(all)*len(all) {
		t.Fatalf("got %d pairs of %d samples", len(pairs), len(all))
	}
	return pairs
}

// whyLLVMPadsMore names the pairs for which the manuals ask for less than LLVM does.
func whyLLVMPadsMore(first, second *Inst) string {
	_, overwrites := commonTo(first, results, second, results)
	_, reads := commonTo(first, results, second, sources)
	_, writesExec := commonTo(first, scalarResults, first, execMask)
	_, overwritesAddend := commonTo(first, addend, second, results)
	switch {
	case strings.HasPrefix(second.opcode.Name, "v_cndmask") && len(first.operands[scalarResults]) > 0:
		return "a mask is forwarded, as a carry-in is"
	case writesExec && second.kind&vmem != 0:
		return "EXEC is no operand of a memory instruction"
	case second.kind&(vmem|lds) != 0 && (overwrites || overwritesAddend):
		return "a load's result comes later than any other"
	case first.kind&shiftsResult != 0 && overwrites && !reads:
		return "a shifted result is overwritten and not read"
	case first.kind&sgemm != 0 && second.kind&xdl != 0 && sameRegisters(pair{first: first, second: second}):
		return "an f32 product's sum is forwarded to another kind"
	case second.kind&dpp != 0 && (overwrites && !reads || first.kind&(vmem|lds) != 0):
		return "DPP does not read another VALU instruction's result"
	}
	return ""
}

func commonTo(a *Inst, inA role, b *Inst, inB role) (traits.Register, bool) {
	return traits.Common(a.operands[inA], b.operands[inB])
}

func TestEveryPairAgreesWithLLVM(t *testing.T) {
	for _, target := range targets {
		padded, excused := 0, map[string]int{}
		for _, lines := range paddedPairs(t, target, samplesFor(target)) {
			first, second, want := lines[0], lines[len(lines)-1], 0
			for _, nop := range lines[1 : len(lines)-1] {
				want += parse(t, target, nop).waitStates
			}
			got, why := missingIn(t, target, first+";"+second), whyLLVMPadsMore(parse(t, target, first), parse(t, target, second))
			switch {
			case got < want && why != "":
				excused[why]++
			case got != want:
				t.Errorf("%v: %s; %s: %d wait states, and LLVM has %d", target, first, second, got, want)
			case want > 0:
				padded++
			}
		}
		t.Logf("%v: %d pairs have LLVM's padding; these have less: %v", target, padded, excused)
	}
}

// overlapSamples returns matrix instructions whose operands meet in each way, and others that use v0.
func overlapSamples(target isa.Target) []string {
	all := []string{
		"v0 = V_MOV_B32_e32 v80, implicit $exec",
		"v80 = V_MOV_B32_e32 v0, implicit $exec",
		"v0 = V_RCP_F32_e32 v80, implicit $mode, implicit $exec",
		"v80 = V_RCP_F32_e32 v0, implicit $mode, implicit $exec",
		"v0_1 = V_RCP_F64_e32 v80_81, implicit $mode, implicit $exec",
		"DS_WRITE_B32_gfx9 v80, v0, 0, 0, implicit $exec",
	}
	// Each takes D, A, B and the index.
	products := map[isa.Target][]struct {
		text string
		a, b int
	}{
		isa.GFX1201: {
			{"%[1]s = V_WMMA_F32_16X16X16_F16_w32_twoaddr 8, %[2]s, 8, %[3]s, 8, %[1]s, 0, 0, implicit $exec%.0[4]s", 4, 4},
			{"%[1]s = V_SWMMAC_F32_16X16X32_F16_w32_twoaddr 8, %[2]s, 8, %[3]s, %[1]s, %[4]s, 0, 0, 0, implicit $exec", 4, 8},
		},
		isa.GFX1250: {
			{"%[1]s = V_WMMA_F32_16X16X32_F16_w32_twoaddr 8, %[2]s, 8, %[3]s, 8, %[1]s, 0, 0, 0, 0, implicit $exec%.0[4]s", 8, 8},
			{"%[1]s = V_WMMA_F32_16X16X4_F32_w32_twoaddr 8, %[2]s, 8, %[3]s, 8, %[1]s, 0, 0, 0, 0, implicit $exec%.0[4]s", 2, 2},
			{"%[1]s = V_WMMA_F32_16X16X64_FP8_FP8_w32_twoaddr %[2]s, %[3]s, 8, %[1]s, 0, 0, 0, 0, implicit $exec%.0[4]s", 8, 8},
			{"%[1]s = V_WMMA_I32_16X16X64_IU8_w32_twoaddr 8, %[2]s, 8, %[3]s, %[1]s, 0, 0, 0, 0, implicit $exec%.0[4]s", 8, 8},
			{"%[1]s = V_SWMMAC_F32_16X16X64_F16_w32_twoaddr 8, %[2]s, 8, %[3]s, %[1]s, %[4]s, 0, 0, 0, 0, 0, implicit $exec", 8, 16},
		},
	}
	for _, p := range products[target] {
		for _, at := range [][4]int{{0, 32, 48, 64}, {16, 0, 48, 64}, {16, 32, 0, 64}, {16, 32, 48, 0}} {
			all = append(all, fmt.Sprintf(p.text, tuple(at[0], 8), tuple(at[1], p.a), tuple(at[2], p.b), fmt.Sprint("v", at[3])))
		}
	}
	return all
}

func TestOverlapsAgreeWithLLVM(t *testing.T) {
	for _, target := range []isa.Target{isa.GFX1201, isa.GFX1250} {
		padded := 0
		for _, lines := range paddedPairs(t, target, overlapSamples(target)) {
			first, second, want := lines[0], lines[len(lines)-1], len(lines)-2
			if strings.Contains(first, "16x16x64_fp8") && want >= 4 {
				want -= 3 // it takes half the cycles that LLVM 22 allows for
			}
			if got := missingIn(t, target, first+";"+second); got != want {
				t.Errorf("%v: %s; %s: %d wait states, and LLVM has %d", target, first, second, got, want)
			}
			padded += min(want, 1)
		}
		if t.Logf("%v: %d pairs have LLVM's padding", target, padded); padded == 0 {
			t.Error("LLVM padded nothing")
		}
	}
}
