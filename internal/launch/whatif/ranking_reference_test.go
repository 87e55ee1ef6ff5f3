//go:build reference

package whatif

import (
	"slices"
	"testing"
)

func TestKnownBottleneckComesFirst(t *testing.T) {
	for fixture, want := range map[string]string{
		"vector_add": "bandwidth", "saxpy": "bandwidth", "strided_copy": "bandwidth", "pointer_chase": "latency",
		"fma_loop": "valu", "divergent": "valu",
	} {
		if gains := rank(t, All, fixture); gains[0].Limit != want {
			t.Errorf("%s: want %s first in %v", fixture, want, gains)
		}
	}
}

// It reads and writes back as many bytes as a copy does, so memory limits it too.
func TestConflictsComeFirstOnceMemoryIsOutOfTheWay(t *testing.T) {
	gains := slices.DeleteFunc(rank(t, All, "transpose_conflict"), func(g Gain) bool { return g.Limit == "bandwidth" })
	if gains[0].Limit != "bank_conflicts" || gains[0].SpeedUp < 1.2*gains[1].SpeedUp {
		t.Errorf("want bank_conflicts well ahead in %v", gains)
	}
}
