//go:build reference

package main

import (
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

// simulated runs the cases and profiles whose IDs end in the given names.
func simulated(t *testing.T, names ...string) results.Rows {
	t.Helper()
	c := &calibration{Settings: host.Settings{Budget: 2_000_000}, shared: "../../../shared"}
	c.only = regexp.MustCompile("(^|/)(" + strings.Join(names, "|") + ")$")
	if err := c.readCases(); err != nil {
		t.Fatal(err)
	}
	rows, err := c.simulate(t.Context())
	if err != nil || len(rows) < len(names) {
		t.Fatalf("%d rows for %d names: %v", len(rows), len(names), err)
	}
	return rows
}

// These are chosen for their cost, not their error. The limits are a little above today's scores.
func TestApplicationsStayNearTheHardware(t *testing.T) {
	s := simulated(t,
		"cedd_width64", "cg_n10000", "mg_n16", "cutcp_atoms1000", "shoc_gemm_n256", "2mm_n128", "parboil_spmv_n32768",
		"shoc_stencil2d_n384", "gramschmidt_m64", "gaussian_n256", "lud_n256", "devicememory_mib1", "sort_n65536",
		"pathfinder_n100000", "histogram_64K", "transpose_512", "gemm_naive_128",
		"fir_n262144_taps64", "nbody_n256", "im2col_n64_m5", "matmul_n64", "fft512_n524288",
	).Score()
	t.Logf("%+v", s)
	if s.Mean > 0.12 || s.Median > 0.1 {
		t.Errorf("the applications are too far off: %+v", s)
	}
}

func TestRDNA4StaysNearTheHardware(t *testing.T) {
	s := simulated(t,
		"norm_by_group_rows128_width1024_block64", "norm_by_group_rows128_width1024_block256", "softmax_by_group_rows128_width1024",
		"add_fours_groups256", "plain_product_m1024_n256_k512_tile16", "sum_alone_n65536_groups1",
	).Score()
	t.Logf("%+v", s)
	if s.Mean > 0.1 {
		t.Errorf("RDNA 4 is too far off: %+v", s)
	}
}

func TestMicrobenchmarksStayNearTheHardware(t *testing.T) {
	s := simulated(t,
		"f32_strided_gap[0-3]", "f64_tiled_width4", "chase_kib15", "chase_kib1151", "scalar_chase_kib8", "reread_kib8",
		"mi210/streams/scale_block1024", "mi210/streams/cached_write_kib383_block256", "back_to_back_n60482_block256",
		"empty_block256", "fma32_16384", "mad_i32_steps16384", "launch_fma32_256", "shuffle_steps1024", "lds_recurrence_128",
	).Score()
	t.Logf("%+v", s)
	if s.Mean > 0.12 || s.Median > 0.1 {
		t.Errorf("the microbenchmarks are too far off: %+v", s)
	}
}

func TestStallProfilesStayNearTheHardware(t *testing.T) {
	for _, r := range simulated(t, "ldsbound", "vector_add", "vcopy", "vcopy_counters") {
		if (r.Unit == results.Distance || r.Unit == results.Share) && !(math.Abs(r.Error()) <= 0.1) {
			t.Errorf("%s is %.3f; on hardware, %.3f", r.ID(), r.Simulated, r.Measured)
		}
	}
}
