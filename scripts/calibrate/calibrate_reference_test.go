//go:build reference

package main

import (
	"regexp"
	"testing"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

func simulated(t *testing.T, only string) results.Rows {
	t.Helper()
	c := &calibration{Settings: host.Settings{Budget: quickBudget}, shared: "../../../shared", only: regexp.MustCompile(only)}
	if err := c.readCases(); err != nil {
		t.Fatal(err)
	}
	rows, err := c.simulate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestTheModelStaysNearTheHardware(t *testing.T) {
	rows := simulated(t, `/(fma32_16384|lds_recurrence_128|gemm_tiled_512|fir_.*|nbody_n256)$`)
	if len(rows) != 5 || rows.Score().Mean > 0.15 {
		t.Errorf("too far off: %+v", rows)
	}
}
