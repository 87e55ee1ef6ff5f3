package profiles

import (
	"path/filepath"
	"strings"

	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

const (
	notWin      = "ARBITER_NOT_WIN"
	dependency  = "ALU_DEPENDENCY"
	noInst      = "NO_INSTRUCTION_AVAILABLE"
	internal    = "INTERNAL_INSTRUCTION"
	waitcnt     = "WAITCNT"
	exStall     = "ARBITER_WIN_EX_STALL"
	barrierWait = "BARRIER_WAIT"

	rocmSystems = "ROCm/rocm-systems"
)

// All are the profiles. Their sources are under the MIT licence.
var All = []Profile{
	{"mi355x", "vgprbound", rocmSystems, chains(0.4951, Counts{
		truth.Issued: 77966, notWin: 164088, dependency: 5487, noInst: 3477, internal: 1163, waitcnt: 921, exStall: 57,
	})},
	{"mi355x", "ldsbound", rocmSystems, chains(0.2469, Counts{
		truth.Issued: 42296, notWin: 25600, dependency: 3464, noInst: 2886, internal: 936, waitcnt: 1869, exStall: 1716, barrierWait: 812,
	})},
	{"mi355x", "empty", rocmSystems, chains(0.0897, Counts{noInst: 31})},
	{"mi300a", "mfma_f8_3_waves", rocmSystems, matrixLoop(3)},
	{"mi300a", "mfma_f8_4_waves", rocmSystems, matrixLoop(4)},
	{"mi300a", "naive_product", "AMD's post Beyond Counters", naiveProduct},
	{"mi300x", "vector_add", "AMDResearch/intellikit", vectorAdd},
	{"mi300x", "vcopy", rocmSystems, vcopySamples},
	{"mi210", "vcopy_counters", rocmSystems, vcopyCounters},
	{"mi300a", "vcopy_counters", rocmSystems, vcopyCounters},
}

// chains are the kernels of AMD's occupancy sample, which filled a share of the wave slots.
func chains(occupied float64, reasons Counts) func(*comparison) {
	return func(c *comparison) {
		name := c.profile.Name
		// A buffer of 8 KiB needs no launch to warm it.
		d := c.Launch(c.Kernel(name, name), host.Dim{1 << 20}, host.Dim{256}, host.Int(0), c.Doubles(1024))
		c.reasons(reasons, d)
		c.figure("mean_waves", results.Waves, 32*occupied, d.Counters.Occupancy.MeanWaveCount)
	}
}

// matrixLoop's launch is not published. Its samples suggest about three waves on each SIMD.
func matrixLoop(wavesPerSIMD int) func(*comparison) {
	return func(c *comparison) {
		d := c.Launch(c.Kernel("mfma_f8", "mfma_f8"), host.Dim{wavesPerSIMD * c.Device.Chip.ComputeUnits}, host.Dim{256}, host.Int(400), c.Floats(1))
		c.reasons(Counts{truth.Issued: 40, notWin: 128, noInst: 40, internal: 9, dependency: 6}, d)
		c.instructions(Counts{"s_nop": 38, "v_mfma_f32_32x32x16_fp8_fp8": 148, "s_add_i32": 11, "s_cmp_eq_u32": 14, "s_cbranch_scc0": 12}, d)
	}
}

func vectorAdd(c *comparison) {
	const n = 1 << 20
	d := c.warm("vector_add", n/256, c.Floats(n), c.Floats(n), c.Floats(n), host.Int(n))
	c.issued(0.097, d)
	c.instructions(Counts{
		"s_waitcnt": 423, "global_load_dword": 25, "v_lshl_add_u64": 21, "s_load_dword": 21, "s_and_saveexec_b64": 20,
		"v_ashrrev_i32_e32": 18, "global_store_dword": 18, "v_add_u32_e32": 12, "v_lshlrev_b64": 11, "v_add_f32_e32": 8, others: 23,
	}, d)
}

// productLines are the lines of big_product.hip that have published samples, with each reason's percent of the stalled ones.
var productLines = map[string]struct {
	samples, issued float64
	stalls          Counts
}{
	"big_product.hip:6": {5346, 5111, Counts{notWin: 84.3, exStall: 15.7}},
	"big_product.hip:7": {162533, 5091, Counts{waitcnt: 93.1, noInst: 4.6, dependency: 1.3, exStall: 0.8, notWin: 0.2}},
}

func naiveProduct(c *comparison) {
	const matrix, side = "f32:67108864", "i32=8192"
	d, microseconds := c.LaunchAlone(spec.Spec{
		File: filepath.Join(c.shared, "hardware", "cases", "kernels", "big_product.hip"), Chip: c.profile.Chip,
		Grid: [3]int{512, 512, 1}, Block: [3]int{16, 16, 1}, Args: []string{matrix, matrix, matrix, side, side},
	})
	reasons, lines := Counts{}, Counts{}
	for line, real := range productLines {
		reasons[truth.Issued] += real.issued
		lines[line+" "+truth.Issued] = real.issued
		for reason, percent := range real.stalls {
			samples := (real.samples - real.issued) * percent / 100
			reasons[reason] += samples
			lines[line+" "+reason] = samples
		}
	}
	c.reasons(reasons, d)
	c.distance("by_line_and_reason", lines, regrouped(d, func(in *truth.Instruction, reason string) string {
		for line := range productLines {
			if strings.HasSuffix(in.Comment, line) {
				return line + " " + reason
			}
		}
		return others
	}))
	c.figure("time", results.Microseconds, 357_100, microseconds)
}
