package gpu_test

import "testing"

// The RDNA 3 manual gives four banks of VGPRs, by a register's low two bits, each with a cache.
func TestVGPRBanks(t *testing.T) {
	checkTimings(t, "rx7900xtx", []timing{
		{"v_fma_f32 v3, v4, v5, v6; v_fma_f32 v7, v8, v9, v10", 2, 2},
		{"v_fma_f32 v3, v4, v8, v12; v_fma_f32 v7, v16, v20, v24", 6, 6},
		{"v_fma_f32 v3, v4, v8, v12; v_fma_f32 v7, v4, v8, v12", 2, 2},
	})
}

// seb-v/fp32_sgemm_amd traces a cycle for each pair of an outer product that keeps
// its factors in separate banks and reuses them.
func TestPairsThatReuseTheirSourcesDoNotStall(t *testing.T) {
	const pairs = `v_dual_fmac_f32 v21, v6, v4 :: v_dual_fmac_f32 v22, v7, v5
		v_dual_fmac_f32 v23, v6, v5 :: v_dual_fmac_f32 v24, v7, v4
		v_dual_fmac_f32 v25, v6, v8 :: v_dual_fmac_f32 v26, v7, v9
		v_dual_fmac_f32 v27, v7, v8 :: v_dual_fmac_f32 v28, v6, v9
		v_dual_fmac_f32 v29, v10, v8 :: v_dual_fmac_f32 v30, v11, v9
		v_dual_fmac_f32 v31, v10, v9 :: v_dual_fmac_f32 v32, v11, v8
		v_dual_fmac_f32 v33, v10, v4 :: v_dual_fmac_f32 v34, v11, v5
		v_dual_fmac_f32 v35, v11, v4 :: v_dual_fmac_f32 v36, v10, v5`
	checkTimings(t, "rx7900xtx", []timing{{pairs, 8, 8}})
}

// The cycles are those of the estimator in Mesa's ACO.
func TestWave64TakesOnePassOnBothALUs(t *testing.T) {
	c := loadChip(t, "rx7900xtx")
	for line, want := range map[string]float64{"v_add_f32 v3, v4, v5": 1, "v_add_nc_u32 v3, v4, v5": 2, "v_add_f32 v3, v4, v5 row_shl:1": 2} {
		within(t, "in wave64, "+line, cyclesOf(t, c, line, "wavefront_size32 0"), want, want)
	}
}

// The cycles are those of tinygrad's model of thread traces.
func TestRDNAResultsLeaveTheVALULate(t *testing.T) {
	checkTimings(t, "rx7900xtx", []timing{
		{"v_mov_b32 v3, v1; ds_load_b32 v4, v3", 18 + 1, 18 + 1},
		{"v_cmp_eq_u32 vcc_lo, v1, v1; s_cbranch_vccz 0", 18 + 3, 18 + 3},
	})
}
