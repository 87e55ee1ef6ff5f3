package gpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

const prologue = "s_load_dwordx2 s[4:5], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_lshlrev_b32 v1, 2, v0\nv_lshlrev_b32 v2, 4, v0\ns_cmp_eq_u32 0, 0\n"

// waitsOn spells the waits for scalar loads as the chip needs them.
func waitsOn(c *chip.Chip, lines string) string {
	if isa.ProcessorNamed(c.Target).Has(isa.SplitCounters) {
		return strings.ReplaceAll(lines, "s_waitcnt lgkmcnt(0)", "s_wait_kmcnt 0")
	}
	return lines
}

// cyclesOf returns what one more repeat of some lines, separated by semicolons, costs a lone wave.
func cyclesOf(t *testing.T, c *chip.Chip, lines string, descriptor ...string) float64 {
	t.Helper()
	const repeats = 16
	cycles := func(n int) float64 {
		body := waitsOn(c, prologue) + strings.Repeat(strings.ReplaceAll(lines, ";", "\n")+"\n", n)
		j := assembled(t, c, body, append(descriptor, "group_segment_fixed_size 16384")...)
		j.Warmup = 1
		return float64(run(t, j).Cycles)
	}
	return (cycles(2*repeats) - cycles(repeats)) / repeats
}

type timing struct {
	lines     string
	low, high float64
}

func checkTimings(t *testing.T, chipName string, timings []timing) {
	c := loadChip(t, chipName)
	for _, want := range timings {
		within(t, chipName+": "+want.lines, cyclesOf(t, c, want.lines), want.low, want.high)
	}
}

// The expected cycles are those seen in public thread traces.
func TestCDNAInstructionTimes(t *testing.T) {
	both := []timing{
		{"v_add_f32 v3, v3, v4", 4, 4},
		{"s_add_u32 s8, s8, 1", 4, 4},
		{"s_branch 0", 20, 20},
		{"s_cbranch_scc1 0", 20, 20},
		{"s_cbranch_scc0 0", 4, 4},
		{"v_readfirstlane_b32 s8, v3; s_add_u32 s9, s8, 1", 20 + 4, 20 + 4},
		{"v_readfirstlane_b32 s8, v3; s_add_u32 s9, s9, 1", 4 + 4, 4 + 4},
		{"v_mov_b32 v3, v1; ds_read_b32 v4, v3", 12 + 4, 12 + 4},
		{"v_mov_b32 v3, v4; ds_write_b32 v1, v3", 12 + 8, 12 + 8}, // the write takes two slots to send
		{"v_mov_b32 v3, v1; global_load_dword v4, v3, s[4:5]", 12 + 4, 12 + 4},
		{"s_cmp_eq_u32 0, 0; s_cbranch_scc0 0", 8 + 4, 8 + 4},
		{"s_add_u32 s4, s4, 0; global_load_dword v4, v1, s[4:5]", 8 + 4, 8 + 4},
		{"s_nop 0", 4, 4},
		{"s_nop 7", 32, 32},
		{"s_sleep 2", 128, 128},
		{"s_load_dword s8, s[0:1], 0; s_waitcnt lgkmcnt(0)", 36, 36},
		{"ds_read_b32 v3, v1; s_waitcnt lgkmcnt(0)", 48, 48},
		{"ds_read_b128 v[4:7], v2; s_waitcnt lgkmcnt(0)", 48, 56},
		{"s_barrier", 4, 8},
		{"v_mfma_f32_16x16x16_f16 v[8:11], v[4:5], v[6:7], v[8:11]", 16, 16},
		// The VALU runs beside an f16 MFMA, and not beside an f64 one.
		{"v_mfma_f32_16x16x16_f16 v[8:11], v[4:5], v[6:7], v[8:11]; v_add_f32 v3, v3, v3", 16, 16},
		{"v_mfma_f64_4x4x4_4b_f64 v[8:9], v[4:5], v[6:7], v[8:9]; v_add_f32 v3, v3, v3", 16 + 4, 16 + 4},
	}
	checkTimings(t, "mi300x", append(both, timing{"v_exp_f32 v3, v4", 16, 16}))
	checkTimings(t, "mi355x", append(both, timing{"v_exp_f32 v3, v4", 8, 8}))
}

func TestRDNAInstructionTimes(t *testing.T) {
	checkTimings(t, "rx7900xtx", []timing{
		{"v_add_f32 v3, v4, v5", 1, 1},
		{"v_add_f32 v3, v3, v5", 5, 5},
		{"s_delay_alu instid0(VALU_DEP_1); v_add_f32 v3, v3, v5", 5, 5},
		{"v_dual_add_f32 v3, v4, v5 :: v_dual_mul_f32 v8, v6, v7", 1, 1},
		{"s_add_u32 s8, s9, 1", 1, 1},
		{"s_add_u32 s8, s8, 1", 2, 2},
		{"v_exp_f32 v3, v4", 4, 4},
		{"v_exp_f32 v3, v4; v_add_f32 v6, v4, v5; v_add_f32 v7, v4, v5", 4, 4},
		{"v_add_f64 v[4:5], v[6:7], v[6:7]", 32, 32},
		{"s_cbranch_scc1 0", 27, 27},
		{"s_cbranch_scc0 0", 3, 3},
		{"ds_load_b32 v3, v1; s_waitcnt lgkmcnt(0)", 31, 37},
		{"ds_load_b128 v[4:7], v2; s_waitcnt lgkmcnt(0)", 31, 37},
		{"s_barrier", 12, 21},
		{"v_wmma_f32_16x16x16_f16 v[8:15], v[16:23], v[24:31], v[8:15]", 32, 32},
		// Stores have a counter of their own.
		{"global_store_b32 v1, v3, s[4:5]; s_waitcnt vmcnt(0); s_nop 7", 10, 10},
		{"global_store_b32 v1, v3, s[4:5]; s_waitcnt_vscnt null, 0", 200, 240},
	})
}

// The expected cycles are those of tinygrad's thread traces of gfx1200.
func TestRDNA4InstructionTimes(t *testing.T) {
	checkTimings(t, "rx9070xt", []timing{
		{"v_add_f32 v3, v4, v5", 1, 1},
		{"s_delay_alu instid0(VALU_DEP_1); v_add_f32 v3, v3, v5", 5, 5},
		{"s_mov_b32 s8, 1; s_min_i32 s9, s10, 1", 2, 2},
		{"v_mov_b32 v3, 1; v_lshlrev_b64 v[4:5], 2, v[12:13]; v_mad_co_u64_u32 v[6:7], null, v12, v13, v[14:15]", 1 + 2 + 4, 1 + 2 + 4},
		{"v_mov_b32 v3, 1; v_s_rcp_f32 s8, s12; v_rcp_f32 v4, v12; v_s_exp_f32 s9, s12", 7, 7},
		{"v_wmma_f32_16x16x16_f16 v[8:15], v[16:19], v[20:23], v[8:15]", 16, 16},
		{"v_wmma_i32_16x16x16_iu8 v[8:15], v[16:17], v[20:21], v[8:15]", 8, 8},
		{"s_wait_alu 0xfffe; s_add_co_i32 s8, s8, 1", 9, 9},
		{"v_add_co_u32 v3, vcc_lo, s0, v4; s_wait_alu 0xfffd; v_add_co_ci_u32_e64 v5, null, s1, v6, vcc_lo", 17 + 1, 17 + 1},
		{"v_cmpx_eq_u32 v3, v3; s_cbranch_execz 0", 17 + 3, 17 + 3},
		{"s_cmp_eq_i32 0, 1; s_cbranch_scc0 0", 9 + 9, 9 + 9},
		{"ds_load_b32 v3, v1; s_wait_dscnt 0", 32 + 1, 32 + 1},
		{"v_mov_b32 v3, v1; ds_store_b32 v1, v3; s_wait_dscnt 0", 17 + 33 + 1, 17 + 33 + 1},
		// Memory and the ALUs wait for each other even where they share no register.
		{"v_mov_b32 v3, v4; ds_load_b32 v5, v1", 17 + 7, 17 + 7},
		{"s_lshl_b32 s9, s10, 5; s_load_b32 s8, s[0:1], 0", 9 + 1, 9 + 1},
		{"s_barrier_signal -1; s_barrier_wait -1", 15, 15},
	})
}

func TestExpertSchedulingLeavesOnlyTrueDependencies(t *testing.T) {
	const expert = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2; "
	checkTimings(t, "rx9070xt", []timing{
		{expert + "v_mov_b32 v3, v4; ds_load_b32 v5, v1", 3, 3},
		{expert + "v_mov_b32 v3, v1; ds_load_b32 v5, v3", 1 + 17 + 1, 1 + 17 + 1},
	})
}

func TestAWriteToPartOfAQuarterHoldsItsChannel(t *testing.T) {
	checkTimings(t, "rx9070xt", []timing{
		{"global_store_b32 v1, v3, s[4:5]; s_nop 1", 3, 4},
		{"s_mov_b32 exec_lo, 1; s_nop 7; global_store_b32 v1, v3, s[4:5]", 11, 11},
	})
}

// On this chip, a wait that passes takes no slot.
func TestEachSplitCounterWaitsForItsOwn(t *testing.T) {
	checkTimings(t, "gfx1250", []timing{
		{"ds_load_b32 v3, v1; s_wait_kmcnt 0; s_wait_loadcnt 0; s_wait_xcnt 0; s_nop 3", 1 + 4, 1 + 4},
		{"s_load_b32 s8, s[0:1], 0; s_wait_dscnt 0; s_nop 3", 1 + 4, 1 + 4},
		{"s_load_b32 s8, s[0:1], 0; s_wait_kmcnt 0", 36, 36},
		{"global_load_async_to_lds_b32 v1, v1, s[4:5]; s_wait_loadcnt_dscnt 0; s_sleep 1", 1 + 64, 1 + 64},
		{"global_load_async_to_lds_b32 v1, v1, s[4:5]; s_wait_asynccnt 0", 80, 120},
	})
}

func TestGFX1250RunsItsVALUBesideNarrowProducts(t *testing.T) {
	const moves = "; v_mov_b32 v3, 0; v_mov_b32 v4, 0; v_mov_b32 v5, 0; v_mov_b32 v6, 0"
	checkTimings(t, "gfx1250", []timing{
		{"v_wmma_f32_16x16x32_f16 v[8:15], v[16:23], v[24:31], v[8:15]" + moves, 8, 8},
		{"v_wmma_f32_16x16x4_f32 v[8:15], v[16:17], v[24:25], v[8:15]" + moves, 16 + 4, 16 + 4},
	})
}

// Wave 0 works between its signal and its wait, and wave 1 after its own wait.
func TestASplitBarrierOpensAtTheLastSignal(t *testing.T) {
	const nops = 100
	work := strings.Repeat("s_nop 15\n", nops)
	j := assembled(t, loadChip(t, "rx9070xt"), fmt.Sprintf(`s_bfe_u32 s8, ttmp8, 0x50019
		s_cmp_eq_u32 s8, 0
		s_barrier_signal -1
		s_cbranch_scc0 %[1]d
		%[2]s
		s_barrier_wait -1
		s_cbranch_scc1 %[1]d
		%[2]s`, nops, work))
	j.Block[0], j.Warmup = 64, 1
	within(t, "the cycles", float64(run(t, j).Cycles), 16*nops, 1.5*16*nops)
}

// matrixText returns an instruction of that name with registers of the right widths.
func matrixText(t *testing.T, target isa.Target, name string) string {
	t.Helper()
	registers := func(first, width int) string { return fmt.Sprintf("v[%d:%d]", first, first+width-1) }
	for _, d := range []int{2, 4, 8, 16, 32} {
		for _, a := range []int{1, 2, 4, 8} {
			for _, b := range []int{a, 2 * a} {
				for _, rest := range []string{registers(32, d), "v3", registers(32, d) + ", v3, v3"} {
					text := fmt.Sprintf("%s %s, %s, %s, %s", name, registers(32, d), registers(8, a), registers(16, b), rest)
					if _, err := isa.Parse(isa.Arch{Target: target}, text, nil); err == nil {
						return text
					}
				}
			}
		}
	}
	t.Fatalf("found no operands for %s", name)
	return ""
}

func TestEveryMatrixInstructionHasATime(t *testing.T) {
	for _, name := range chip.Names {
		c := loadChip(t, name)
		target, _ := isa.LookupTarget(c.Target)
		for _, op := range isa.Opcodes(target) {
			if !traits.IsMatrix(op.Name) || emu.SupportFor(target, op.Name).Fidelity == emu.Refused {
				continue
			}
			if c.Matrix.Cycles[op.Name] == 0 {
				t.Errorf("%s has no time for %s", name, op.Name)
			}
		}
	}
}

func TestOldestWaveGoesFirstUnlessAnotherHasPriority(t *testing.T) {
	// Five waves put the first and the last on one SIMD. Each stores when it finished.
	const body = `s_load_dwordx2 s[4:5], s[0:1], 0
		v_readfirstlane_b32 s8, v0
		s_waitcnt lgkmcnt(0)
		s_barrier
		s_cmp_eq_u32 s8, 256
		s_cbranch_scc0 1
		s_setprio %d
		.p2align 3
		.rept 200
		v_fma_f32 v3, v3, v4, v5
		.endr
		s_memtime s[10:11]
		v_lshlrev_b32 v1, 2, v0
		s_waitcnt lgkmcnt(0)
		v_mov_b32 v3, s10
		global_store_dword v1, v3, s[4:5]`
	for priority, want := range map[int]float64{0: 800, 1: -800} {
		j := assembled(t, loadChip(t, "mi300x"), fmt.Sprintf(body, priority))
		j.Block[0], j.Warmup = 320, 1
		ends := words(sample(t, j, gpu.Sampling{}).buffers[0])
		within(t, fmt.Sprintf("at priority %d, the youngest wave's lag", priority), float64(ends[256])-float64(ends[0]), want-40, want+40)
	}
}

func TestDispatchOrderAndRate(t *testing.T) {
	const body = `s_memtime s[10:11]
		s_getreg_b32 s8, hwreg(HW_REG_HW_ID, 4, 2)
		s_getreg_b32 s9, hwreg(HW_REG_XCC_ID)
		s_load_dwordx2 s[4:5], s[0:1], 0
		v_lshrrev_b32 v1, 6, v0
		v_lshl_add_u32 v1, s2, 2, v1
		v_lshlrev_b32 v1, 4, v1
		s_waitcnt lgkmcnt(0)
		v_mov_b32 v4, s8
		v_mov_b32 v5, s9
		v_mov_b32 v6, s10
		global_store_dwordx3 v1, v[4:6], s[4:5]`
	j := assembled(t, loadChip(t, "mi300x"), body)
	j.Grid[0], j.Block[0], j.Warmup = 64, 256, 1
	out := words(sample(t, j, gpu.Sampling{}).buffers[0])
	for wave := range 64 * 4 {
		group, index := wave/4, wave%4
		// Each of an XCD's four shader engines starts a workgroup every 32 cycles, and a wave every 4.
		want := [3]uint32{[]uint32{0, 2, 1, 3}[index], uint32(group % 8), uint32(group/32*32 + 4*index)}
		if got := [3]uint32{out[4*wave], out[4*wave+1], out[4*wave+2] - out[2]}; got != want {
			t.Fatalf("wave %d of workgroup %d has SIMD, XCD and start %v, want %v", index, group, got, want)
		}
	}
}

func TestRoundRobinLetsWavesEndTogether(t *testing.T) {
	// Eight waves are two on each SIMD. Oldest first, the elder ends halfway, so on average 1.5 are live.
	for policy, want := range map[string]float64{"oldest": 6, "round_robin": 8} {
		c := loadChip(t, "mi300x", "compute_units=1", "issue.arbitration="+policy)
		j := assembled(t, c, ".rept 4000\nv_fma_f32 v1, v2, v3, v4\n.endr")
		j.Block[0], j.Warmup = 512, 1
		within(t, "the mean of the live waves under "+policy, run(t, j).Counters.Occupancy.Achieved, want-0.2, want)
	}
}

func TestAMatrixInstructionWithoutATimeIsRefused(t *testing.T) {
	c := loadChip(t, "mi300x")
	delete(c.Matrix.Cycles, "v_mfma_f32_4x4x1_16b_f32")
	_, err := assembled(t, c, "v_mfma_f32_4x4x1_16b_f32 v[0:3], v4, v4, 0").Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), "lacks matrix.cycles.v_mfma_f32_4x4x1_16b_f32") {
		t.Errorf("got %v", err)
	}
}
