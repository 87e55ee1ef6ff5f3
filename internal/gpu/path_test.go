package gpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// cyclesOfLap returns what one more lap costs a lone wave. The lines start on a multiple of
// 64 bytes, and hold the label "top". They count s20 down, and the branch back follows them.
func cyclesOfLap(t *testing.T, c *chip.Chip, lines string) float64 {
	t.Helper()
	const laps = 16
	cycles := func(n int) float64 {
		body := fmt.Sprintf("%ss_movk_i32 s20, %d\n.p2align 6\n%s\ns_cbranch_scc0 top", prologue, n, strings.ReplaceAll(lines, ";", "\n"))
		j := assembled(t, c, body, "group_segment_fixed_size 16384")
		j.Warmup = 1
		return float64(run(t, j).Cycles)
	}
	return (cycles(2*laps) - cycles(laps)) / laps
}

func checkLaps(t *testing.T, chipName string, timings []timing) {
	t.Helper()
	c := loadChip(t, chipName)
	for _, want := range timings {
		within(t, chipName+": a lap of "+want.lines, cyclesOfLap(t, c, want.lines), want.low, want.high)
	}
}

const countDown = "s_sub_u32 s20, s20, 1"

// The cycles are sums of those in TestCDNAInstructionTimes.
func TestDependenciesFollowThePathTaken(t *testing.T) {
	checkLaps(t, "mi300x", []timing{
		// A result from before the loop holds up only the first lap.
		{"v_exp_f32 v3, v0; top: ds_write_b32 v1, v3;" + countDown, 4 + 8 + 20, 4 + 8 + 20},
	})
}

func TestABranchDoesNotHideALongDependency(t *testing.T) {
	const skipped = "v_cmp_eq_u32 vcc, v4, v5; s_branch 1; v_cmp_eq_u32 vcc, v4, v5; s_and_b32 s8, vcc_lo, 1"
	c := loadChip(t, "mi300x", "forward.valu_to_salu=60")
	within(t, "a result used past a branch", cyclesOf(t, c, skipped), 60+4, 60+4)
	within(t, "a result used in the next lap",
		cyclesOfLap(t, c, "top: s_and_b32 s8, vcc_lo, 1;"+countDown+"; v_cmp_eq_u32 vcc, v4, v5"), 4+4+60, 4+4+60)
}

// Each branch doubles the paths to what follows.
func TestManyPathsTakeLittleTime(t *testing.T) {
	c := loadChip(t, "rx7900xtx", "issue.branch_taken=1", "issue.branch_not_taken=1")
	within(t, "64 branches", cyclesOf(t, c, ".rept 64; s_cbranch_scc1 0; .endr"), 64, 64)
}

func TestFetchFallsBehind(t *testing.T) {
	const fmas = ".rept 64; v_fma_f32 v3, v4, v5, v6; .endr;"
	checkLaps(t, "mi300x", []timing{
		// llvm-project PR 203934: every fourth instruction of a misaligned run straddles two blocks, and loses a slot.
		{"top:" + fmas + countDown, 64*4 + 8 + 20, 64*4 + 8 + 20},
		{"top:" + countDown + ";" + fmas, 4 + 64*4 + 15*4 + 20, 4 + 64*4 + 16*4 + 20},
		// llvm-project PR 181999: a loop's first instruction takes two fetches if it straddles.
		{".fill 7, 4, 0xbf800000; top: v_fma_f32 v3, v4, v5, v6;" + countDown, 16 + 4 + 8 + 20, 16 + 4 + 8 + 20},
		{"top: v_fma_f32 v3, v4, v5, v6;" + countDown, 4 + 8 + 20, 4 + 8 + 20},
	})
	// llvm-project PR 183064: RDNA does not mind.
	c := loadChip(t, "rx7900xtx")
	aligned := cyclesOfLap(t, c, "top: v_fma_f32 v3, v4, v5, v6;"+countDown)
	within(t, "a straddling loop head", cyclesOfLap(t, c, ".fill 7, 4, 0xbf800000; top: v_fma_f32 v3, v4, v5, v6;"+countDown), aligned, aligned)
}
