package gpu_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/peaks"
	"github.com/wavesim/wavesim/sampler/truth"
)

func counted(t *testing.T, d *truth.Dispatch, expression string) float64 {
	t.Helper()
	value, known := counters.OfLaunch(&d.Counters).Value(expression)
	if !known {
		t.Fatalf("%s cannot be worked out on %s", expression, d.Counters.Target)
	}
	return value
}

// checkCounts takes pairs such as "SQ_WAVES=1".
func checkCounts(t *testing.T, what string, d *truth.Dispatch, pairs string) {
	t.Helper()
	for pair := range strings.FieldsSeq(pairs) {
		left, right, _ := strings.Cut(pair, "=")
		if got, want := counted(t, d, left), counted(t, d, right); got != want {
			t.Errorf("%s: %s is %v, want %v", what, left, got, want)
		}
	}
}

// executed counts instructions by their text, which the counters do not look at.
func executed(d *truth.Dispatch, pattern string) (count uint64) {
	matcher := regexp.MustCompile("^(" + pattern + ")")
	for _, in := range d.Instructions {
		if matcher.MatchString(in.Text) {
			count += in.Executed
		}
	}
	return count
}

func TestCountersAddUpOnEveryFixture(t *testing.T) {
	for _, chipName := range []string{"mi210", "mi300x", "mi355x"} {
		c := loadChip(t, chipName)
		for _, f := range fixtures.All() {
			j, sized := fixture(t, c, f.Name, 1)
			d, what := run(t, j), chipName+" "+f.Name
			items := sized.Grid[0] * sized.Grid[1] * sized.Grid[2] * sized.Block[0] * sized.Block[1] * sized.Block[2]
			checkCounts(t, what, d, fmt.Sprintf(`4*SQ_WAVE_CYCLES=%d SQ_INSTS=%d SQ_ITEMS=%d SQ_WAVES=%d SQ_INSTS_VALU=%d SQ_INSTS_MFMA=%d
				SQ_INSTS_VMEM=%d SQ_INSTS_SMEM=%d SQ_INSTS_BRANCH=%d SQ_LDS_BANK_CONFLICT=%d`,
				d.WaveCycles.Total(), d.WaveInstructions, items, executed(d, "s_endpgm"), executed(d, "v_"), executed(d, "v_mfma"),
				executed(d, "global_|flat_|scratch_|buffer_"), executed(d, "s_load|s_dcache"), executed(d, "s_c?branch"),
				d.Counters.BankConflictCycles))
			checkCounts(t, what, d, `TCC_HIT+TCC_MISS=TCC_REQ TCC_READ+TCC_WRITE+TCC_ATOMIC=TCC_REQ
				SQC_DCACHE_HITS+SQC_DCACHE_MISSES+SQC_DCACHE_MISSES_DUPLICATE=SQC_DCACHE_REQ
				SQC_ICACHE_HITS+SQC_ICACHE_MISSES+SQC_ICACHE_MISSES_DUPLICATE=SQC_ICACHE_REQ
				SQ_WAIT_ANY+SQ_WAIT_INST_ANY+SQ_ACTIVE_INST_ANY=SQ_WAVE_CYCLES
				TCC_WRITE=TCP_TCC_WRITE_REQ+SQC_TC_DATA_WRITE_REQ
				TCC_ATOMIC=TCP_TCC_ATOMIC_WITH_RET_REQ+TCP_TCC_ATOMIC_WITHOUT_RET_REQ+SQC_TC_DATA_ATOMIC_REQ`)
			sent := counted(t, d, "TCP_TCC_READ_REQ+SQC_TC_DATA_READ_REQ+SQC_TC_INST_REQ")
			within(t, what+": L2's share of the reads sent to it", counted(t, d, "TCC_READ")/sent, 0.5, 1)
			for _, row := range counters.Of(c.Target) {
				highest := math.MaxFloat64
				if row.Unit == "percent" && !slices.Contains([]string{"VALUBusy", "vL1dBufCoalesceRate"}, row.Name) {
					highest = 100
				}
				within(t, what+": "+row.Name, counted(t, d, row.Name), 0, highest)
			}
		}
	}
}

func TestOperationsAreTheAlgorithms(t *testing.T) {
	const product = 2 * 256 * 256 * 128
	// Each lane has 256 multiply-adds, and three sums that join its chains.
	const chains = 8 * 304 * 256 * (2*256 + 3)
	for _, chipName := range []string{"mi300x", "rx7900xtx"} {
		c := loadChip(t, chipName)
		gemm, matrix, loop := runFixture(t, c, "gemm"), runFixture(t, c, "matrix_gemm"), runFixture(t, c, "fma_loop")
		checkCounts(t, chipName, gemm, fmt.Sprint("vector_ops_f32=", product))
		checkCounts(t, chipName, matrix, fmt.Sprint("matrix_ops_f16=", product))
		checkCounts(t, chipName, loop, fmt.Sprint("vector_ops_f32=", chains))
		if chipName == "mi300x" {
			// AMD's counters miss the second half of a packed instruction.
			const vector = "64*(2*SQ_INSTS_VALU_FMA_F32+SQ_INSTS_VALU_ADD_F32+SQ_INSTS_VALU_MUL_F32+%d)=%d"
			checkCounts(t, chipName, gemm, fmt.Sprintf(vector, executed(gemm, "v_pk_(mul|add)_f32")+2*executed(gemm, "v_pk_fma_f32"), product))
			checkCounts(t, chipName, matrix, fmt.Sprint("MfmaFlopsF16=", product))
			checkCounts(t, chipName, loop, fmt.Sprintf(vector, 0, chains))
		}
	}
}

// The values are those that the tutorial of rocprof-compute prints for an MI250.
func TestCountersOfTheTutorialsAccesses(t *testing.T) {
	const toLDS = "s_mov_b64 s[6:7], src_shared_base; v_mov_b32 v2, 0; v_mov_b32 v3, s7;"
	const toMemory = "v_mov_b32 v2, s4; v_mov_b32 v3, s5;"
	const none = " TA_BUFFER_WAVEFRONTS=0 TA_FLAT_WAVEFRONTS=1"
	const atomics = " TCP_TCC_ATOMIC_WITH_RET_REQ+TCP_TCC_ATOMIC_WITHOUT_RET_REQ=1"
	c := loadChip(t, "mi250x")
	for _, example := range []struct {
		lanes       int
		lines, want string
	}{
		{1, "ds_read_b32 v3, v1", "SQ_INSTS_LDS=1 (SQ_LDS_IDX_ACTIVE-SQ_LDS_BANK_CONFLICT)*4*32=256 SQ_LDS_BANK_CONFLICT=0"},
		{64, "ds_read_b32 v3, v1", "(SQ_LDS_IDX_ACTIVE-SQ_LDS_BANK_CONFLICT)*4*32=256 SQ_LDS_BANK_CONFLICT=0"},
		{65, "ds_read_b32 v3, v1", "(SQ_LDS_IDX_ACTIVE-SQ_LDS_BANK_CONFLICT)*4*32=512"},
		{2, "v_lshlrev_b32 v1, 7, v0; ds_read_b32 v3, v1", "SQ_LDS_BANK_CONFLICT=1 SQ_LDS_IDX_ACTIVE=3"},
		{20, "v_lshlrev_b32 v1, 7, v0; ds_read_b32 v3, v1", "SQ_LDS_BANK_CONFLICT=19 SQ_LDS_IDX_ACTIVE=21"},
		{33, "v_lshlrev_b32 v1, 7, v0; ds_read_b32 v3, v1", "SQ_LDS_BANK_CONFLICT=31"},
		{1, "global_store_dword v1, v0, s[4:5]", "TA_FLAT_WRITE_WAVEFRONTS=1 TA_FLAT_READ_WAVEFRONTS=0 TA_TOTAL_WAVEFRONTS=1" + none},
		{1, toLDS + "flat_store_dword v[2:3], v0", "TA_FLAT_WRITE_WAVEFRONTS=1 SQ_INSTS_LDS=1 TCP_TCC_WRITE_REQ=0" + none},
		{1, "global_load_dword v3, v1, s[4:5]", "TA_FLAT_READ_WAVEFRONTS=1 TA_FLAT_WRITE_WAVEFRONTS=0" + none},
		{1, toMemory + "flat_load_dword v4, v[2:3]", "TA_FLAT_READ_WAVEFRONTS=1 SQ_INSTS_LDS=0 TCP_TCC_READ_REQ=1" + none},
		{1, "global_atomic_add v1, v0, s[4:5]", "TA_FLAT_ATOMIC_WAVEFRONTS=1" + atomics + none},
		{2, toMemory + "v_cmp_eq_u32 vcc, 1, v0; s_mov_b64 s[6:7], src_shared_base; v_mov_b32 v4, s7; v_cndmask_b32 v3, v3, v4, vcc;" +
			"v_cndmask_b32 v2, v2, v1, vcc; flat_atomic_add v[2:3], v0", "TA_FLAT_ATOMIC_WAVEFRONTS=1 SQ_INSTS_LDS=1" + atomics + none},
		{1, "s_mov_b32 s6, 4096; s_mov_b32 s7, 0x20000; buffer_store_dword v0, v1, s[4:7], 0 offen",
			"TA_BUFFER_WAVEFRONTS=1 TA_BUFFER_WRITE_WAVEFRONTS=1 TA_FLAT_WAVEFRONTS=0 TCP_TCC_WRITE_REQ=1"},
	} {
		j := assembled(t, c, prologue+strings.ReplaceAll(example.lines, ";", "\n"), "group_segment_fixed_size 16384")
		j.Block[0] = example.lanes
		checkCounts(t, fmt.Sprintf("%s in %d lanes", example.lines, example.lanes), run(t, j), example.want)
	}
}

func TestInstructionsAreCountedByOperationAndType(t *testing.T) {
	c := loadChip(t, "mi210")
	for line, counter := range map[string]string{
		"v_add_u32 v3, v0, v0": "INT32", "v_cmp_eq_i64 vcc, v[2:3], v[2:3]": "INT64", "v_cvt_f16_f32 v3, v0": "CVT",
		"v_add_f16 v3, v0, v0": "ADD_F16", "v_sub_f32 v3, v0, v0": "ADD_F32", "v_add_f64 v[2:3], v[2:3], v[2:3]": "ADD_F64",
		"v_mul_f16 v3, v0, v0": "MUL_F16", "v_mul_f32 v3, v0, v0": "MUL_F32", "v_mul_f64 v[2:3], v[2:3], v[2:3]": "MUL_F64",
		"v_fma_f16 v3, v0, v0, v0": "FMA_F16", "v_fmac_f32 v3, v0, v0": "FMA_F32", "v_fma_f64 v[2:3], v[2:3], v[2:3], v[2:3]": "FMA_F64",
		"v_sqrt_f16 v3, v0": "TRANS_F16", "v_sqrt_f32 v3, v0": "TRANS_F32", "v_sqrt_f64 v[2:3], v[2:3]": "TRANS_F64",
		"v_mfma_f64_4x4x4f64 v[4:5], v[2:3], v[2:3], 0": "MFMA_F64", "v_mfma_f32_16x16x4f32 v[4:7], v0, v0, 0": "MFMA_F32",
		"v_mfma_f32_16x16x16f16 v[4:7], v[2:3], v[2:3], 0": "MFMA_F16", "v_mfma_f32_16x16x8bf16 v[4:7], v0, v0, 0": "MFMA_BF16",
		"v_mfma_i32_16x16x16i8 v[4:7], v0, v0, 0": "MFMA_I8", "v_min_f64 v[2:3], v[2:3], v[2:3]": "",
	} {
		d := run(t, assembled(t, c, line))
		for _, row := range counters.Of(c.Target) {
			if kind, ok := strings.CutPrefix(row.Name, "SQ_INSTS_VALU_"); ok && !strings.Contains(kind, "MOPS") {
				if got := counted(t, d, row.Name); (got == 1) != (kind == counter) {
					t.Errorf("%s: %s is %v", line, row.Name, got)
				}
			}
		}
	}
}

func TestCountersOfAnExcerptAreNearTheWholeLaunchs(t *testing.T) {
	for name, scale := range map[string]int{"vector_add": 8, "gemm": 16, "transpose_conflict": 16} {
		j, _ := fixture(t, loadChip(t, "mi210"), name, scale)
		whole := run(t, j)
		j.Mode = gpu.Extrapolated
		part := run(t, j)
		if !part.Extrapolated {
			t.Fatalf("%s was not extrapolated", name)
		}
		checkCounts(t, name, part, fmt.Sprintf("SQ_WAVES=%v 4*SQ_WAVE_CYCLES=%d", counted(t, whole, "SQ_WAVES"), part.WaveCycles.Total()))
		for _, counter := range strings.Fields("SQ_INSTS_VALU SQ_INSTS_VMEM SQ_LDS_IDX_ACTIVE TCP_TOTAL_ACCESSES TCP_TCC_WRITE_REQ TCC_REQ FETCH_SIZE") {
			want := counted(t, whole, counter)
			within(t, name+": "+counter, counted(t, part, counter), 0.9*want, 1.1*want)
		}
	}
}

// The peaks are those of AMD's data sheets, in TFLOP/s.
func TestPeaksAreThePublishedOnes(t *testing.T) {
	for name, published := range map[string]map[string]float64{
		"mi210":  {"vector_f64": 22.6, "matrix_f64": 45.3, "matrix_f16": 181},
		"mi300x": {"vector_f64": 81.7, "vector_f32": 163.4, "matrix_f16": 1307.4, "matrix_f8": 2614.9, "matrix_xf32": 653.7},
		"mi355x": {"vector_f32": 157.3, "matrix_f16": 2516.6, "matrix_f8": 5033.2, "matrix_f6f4": 10066.3},
	} {
		facts := peaks.Facts(loadChip(t, name))
		for roof, want := range published {
			within(t, name+" "+roof, facts["peak_"+roof]/1000, 0.995*want, 1.005*want)
		}
	}
}
