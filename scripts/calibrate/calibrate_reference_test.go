//go:build reference

package main

import (
	"os"
	"testing"
)

func TestTheCasesOfTheReferenceMaterialRun(t *testing.T) {
	// These were within 15% when the table in docs/accuracy.md was made.
	c := &calibration{cases: "../../../shared/hardware/cases/cases.csv", only: []string{"fma32_16384", "lds_recurrence_128", "gemm_tiled_512"}}
	all, err := c.caseTimes(t.Context())
	if err != nil || len(all) != len(c.only) || !(all.meanError() <= 0.15) {
		t.Errorf("%v\n%s", err, all.rowTable())
	}
}

// A small budget and the quick kernels keep this within a minute. The whole table is in docs/accuracy.md.
func TestTheModelStaysNearTheHardware(t *testing.T) {
	c := &calibration{
		shared: "../../../shared", deviceLibs: os.Getenv("WAVESIM_DEVICE_LIBS"), budget: 3_000_000,
		only: []string{"fir", "nbody", "ldsbound", "vector_add", "vcopy"},
	}
	times, err := c.kernelTimes(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if fitted := times.score(false); len(times) != 2 || !(fitted <= 0.15) {
		t.Errorf("the kernel times are too far off:\n%s", times.rowTable())
	}
	profiles, err := c.stallProfiles(t.Context())
	if err != nil || len(profiles) != 3 {
		t.Fatalf("%d profiles: %v", len(profiles), err)
	}
	for _, p := range profiles {
		measured, simulated := p.issuedShares()
		if distance(p.reasons, byReason(p.simulated)) > 0.1 || distance(p.instructions, p.byInstruction()) > 0.1 ||
			simulated > 1.5*measured || measured > 1.5*simulated {
			t.Errorf("%s is too far off:\n%s", p.kernel, profileTable(profiles))
		}
	}
}
