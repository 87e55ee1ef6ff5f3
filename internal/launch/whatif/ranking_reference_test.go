//go:build reference

package whatif

import "testing"

func TestKnownBottleneckComesFirst(t *testing.T) {
	for fixture, want := range map[string]string{
		"vector_add": "bandwidth", "saxpy": "bandwidth", "strided_copy": "bandwidth", "pointer_chase": "latency",
		"fma_loop": "valu", "divergent": "valu", "transpose_conflict": "bank_conflicts",
	} {
		if gains := rank(t, All, fixture); gains[0].Limit != want {
			t.Errorf("%s: want %s first in %v", fixture, want, gains)
		}
	}
}
