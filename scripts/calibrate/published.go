package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// counts are samples or wave-cycles by some key.
type counts map[string]float64

// A published profile holds as much as its source gives.
type published struct {
	kernel, variant string
	// groups, unless 0, is the grid to simulate.
	groups int
	// reasons is keyed as truth.WaveCycles is, and instructions by instructionKey.
	reasons, instructions counts
	issuedShare           float64 // where reasons is nil
	waves                 float64 // mean wave count
}

const (
	notWin      = "ARBITER_NOT_WIN"
	dependency  = "ALU_DEPENDENCY"
	noInst      = "NO_INSTRUCTION_AVAILABLE"
	internal    = "INTERNAL_INSTRUCTION"
	waitcnt     = "WAITCNT"
	exStall     = "ARBITER_WIN_EX_STALL"
	barrierWait = "BARRIER_WAIT"
	// others is the key of the instructions that a source does not list.
	others = "others"
)

// The figures of the first four are from AMD's rocprofiler-compute documentation,
// and those of vector_add from AMDResearch/intellikit. Both are under the MIT licence.
var publishedProfiles = []published{
	{kernel: "vgprbound", waves: 0.4951 * 32, reasons: counts{
		truth.Issued: 77966, notWin: 164088, dependency: 5487, noInst: 3477, internal: 1163, waitcnt: 921, exStall: 57,
	}},
	{kernel: "ldsbound", waves: 0.2469 * 32, reasons: counts{
		truth.Issued: 42296, notWin: 25600, dependency: 3464, noInst: 2886, internal: 936, waitcnt: 1869, exStall: 1716, barrierWait: 812,
	}},
	{kernel: "empty", waves: 0.0897 * 32, reasons: counts{noInst: 31}},
	matrixLoop(3), matrixLoop(4),
	{kernel: "vector_add", issuedShare: 0.097, instructions: counts{
		"s_waitcnt": 423, "global_load_dword": 25, "v_lshl_add_u64": 21, "s_load_dword": 21, "s_and_saveexec_b64": 20,
		"v_ashrrev_i32_e32": 18, "global_store_dword": 18, "v_add_u32_e32": 12, "v_lshlrev_b64": 11, "v_add_f32_e32": 8, others: 23,
	}},
}

// matrixLoop's launch is not published. Its samples suggest about three waves on each SIMD.
func matrixLoop(wavesPerSIMD int) published {
	const computeUnits = 228
	return published{
		kernel: "mfma_f8", groups: wavesPerSIMD * computeUnits, variant: fmt.Sprintf(", %d waves per SIMD", wavesPerSIMD),
		reasons:      counts{truth.Issued: 40, notWin: 128, noInst: 40, internal: 9, dependency: 6},
		instructions: counts{"s_nop": 38, "v_mfma_f32_32x32x16_fp8_fp8": 148, "s_add_i32": 11, "s_cmp_eq_u32": 14, "s_cbranch_scc0": 12},
	}
}

// instructionKey is an instruction's whole text if the profile lists that, or
// else its mnemonic.
func (p *published) instructionKey(text string) string {
	mnemonic, _, _ := strings.Cut(text, " ")
	for _, key := range []string{text, mnemonic} {
		if _, listed := p.instructions[key]; listed {
			return key
		}
	}
	return others
}

// vcopyProfile reads the warm dispatches of the 390-sample capture.
func (c *calibration) vcopyProfile() (published, error) {
	const firstWarmDispatch = 2
	p := published{kernel: "vcopy", reasons: counts{}, instructions: counts{}}
	r, err := capture.Open(filepath.Join(c.shared, "rocprofv3", "captures", "mi300x-vcopy-16m", "ps_file_results.json"))
	if err != nil {
		return p, err
	}
	defer r.Close()
	var samples float64
	err = record.EachBatch(r, func(batch []record.Sample) error {
		for _, s := range batch {
			if s.DispatchID < firstWarmDispatch {
				continue
			}
			reason, key := s.Reason.String(), r.Capture().InstructionOf(&s).Text
			if s.Issued {
				reason = truth.Issued
			}
			// Registers differ between builds, but the waits can be told apart.
			if !strings.HasPrefix(key, "s_waitcnt") {
				key, _, _ = strings.Cut(key, " ")
			}
			p.reasons[reason]++
			p.instructions[key]++
			p.waves, samples = p.waves+float64(s.WaveCount), samples+1
		}
		return nil
	})
	p.waves /= samples
	return p, err
}
