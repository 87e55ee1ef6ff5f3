package emu

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

const examplesFile = "testdata/examples.txt"

// waveRunning readies a wave, with its lane numbers in v0, for instructions that semicolons separate.
func waveRunning(t testing.TB, arch isa.Arch, code string) *Wave {
	t.Helper()
	var insts []isa.Inst
	for text := range strings.SplitSeq(code, ";") {
		in, err := isa.Parse(arch, strings.TrimSpace(text), nil)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		insts = append(insts, in)
	}
	w := waveFor(Config{Arch: arch, VGPRs: 64, AGPRs: 8, Mode: DefaultMode}, insts...)
	for lane := range w.VGPR[0] {
		w.VGPR[0][lane] = uint32(lane)
	}
	return w
}

func runToEnd(w *Wave) {
	w.op = &w.Program.Ops[0]
	for w.op.Inst != nil && !slices.Contains([]Status{Ended, Faulted}, w.Step()) {
	}
}

// readExamples returns the entries of examplesFile, each as its three columns.
func readExamples(t *testing.T) (examples [][]string) {
	data, err := os.ReadFile(examplesFile)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(data), "\n\t", " ")) {
		if columns := strings.Split(strings.TrimSpace(line), " | "); len(columns) == 3 && line[0] != '#' {
			examples = append(examples, columns)
		} else if line[0] != '#' && line != "\n" {
			t.Fatalf("%s: this needs three columns: %s", examplesFile, line)
		}
	}
	return examples
}

func TestExamples(t *testing.T) {
	for _, columns := range readExamples(t) {
		name, wave64 := strings.CutSuffix(columns[0], "-64")
		target, err := isa.LookupTarget(name)
		if err != nil {
			t.Fatal(err)
		}
		w := waveRunning(t, isa.Arch{Target: target, Wave64: wave64}, columns[1])
		w.Hardware = Hardware{Clock: 0x1234567, RealTime: 0x500000006, HWID: [2]uint32{0xabc, 0xdef}, XCCID: 5}
		runToEnd(w)
		if want, fails := strings.CutPrefix(columns[2], "fault: "); fails || w.Fault != nil {
			if w.Fault == nil || !strings.Contains(w.Fault.Error(), want) {
				t.Errorf("%s: fault %v, want %s", columns[1], w.Fault, want)
			}
			continue
		}
		for claim := range strings.FieldsSeq(columns[2]) {
			register, number, _ := strings.Cut(claim, "=")
			if want, err := strconv.ParseUint(number, 0, 64); err != nil || registerValue(w, register) != want {
				t.Errorf("%s: %s is %#x, want %s", columns[1], register, registerValue(w, register), number)
			}
		}
	}
}

func registerValue(w *Wave, name string) uint64 {
	var reg, lane int
	if n, _ := fmt.Sscanf(name, "v%d[%d]", &reg, &lane); n > 0 {
		return uint64(w.VGPR[reg][lane])
	}
	if n, _ := fmt.Sscanf(name, "s%d", &reg); n > 0 {
		return uint64(w.SGPR[reg])
	}
	return map[string]uint64{
		"vcc": w.SGPR64(isa.VCCLo), "exec": w.Exec(), "scc": bit[uint64](w.SCC), "m0": uint64(w.M0()), "mode": uint64(w.Mode),
	}[name]
}

func TestEveryOperationHasTestValues(t *testing.T) {
	inExamples := map[string]bool{}
	suffix := regexp.MustCompile(`_(e32|e64|sdwa|dpp|e64_dpp)$`)
	for _, columns := range readExamples(t) {
		for word := range strings.FieldsSeq(strings.ReplaceAll(columns[1], ";", " ")) {
			inExamples[isa.OriginalName(suffix.ReplaceAllString(word, ""))] = true
		}
	}
	for _, target := range isa.Targets() {
		for _, op := range distinctOpcodes(target) {
			d, _ := definitionOf(unpacked(op.Name))
			if d == nil && !inExamples[op.Original] && SupportFor(target, op.Name).Fidelity != Refused {
				t.Errorf("%v: %s has neither a definition in manual_*_test.go nor an entry in %s", target, op.Name, examplesFile)
			}
		}
	}
}

func BenchmarkInstructions(b *testing.B) {
	for _, code := range []string{
		"v_fma_f32 v8, s4, v8, v1", "v_fmac_f32 v7, v12, v28", "v_pk_fma_f32 v[4:5], v[2:3], v[6:7], v[4:5] op_sel_hi:[0,1,1]",
		"v_fma_f32 v9, -v6, v7, 1.0", "v_fma_f64 v[2:3], v[4:5], v[6:7], v[2:3]", "v_pk_fma_f16 v1, v2, v3, v1",
		"v_lshl_add_u64 v[12:13], v[0:1], 2, s[4:5]", "v_add_co_u32 v1, vcc, s2, v0", "v_cmp_gt_u32 vcc, s2, v0",
		"v_cndmask_b32 v1, v2, v3, vcc", "v_add_f32_dpp v1, v1, v1 row_shr:1", "v_mov_b32_dpp v1, v0 row_bcast:15",
		"v_exp_f32 v1, v0", "v_sin_f32 v1, v0", "v_cvt_pk_fp8_f32 v1, v0, v0", "s_add_i32 s1, s1, 16", "s_and_b64 s[0:1], exec, vcc",
	} {
		b.Run(code, func(b *testing.B) {
			w := waveRunning(b, rigCDNA3, strings.Repeat(code+";", 64)+"s_setpc_b64 s[20:21]")
			w.SetSGPR64(20, w.Next().Addr)
			b.ResetTimer()
			w.Run(b.N)
		})
	}
}
