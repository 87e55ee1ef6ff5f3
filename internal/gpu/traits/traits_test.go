package traits

import (
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

func TestEveryInstructionHasTraits(t *testing.T) {
	for _, target := range isa.Targets() {
		counting := 0
		for _, c := range target.WaitCounters() {
			if c.Counts != 0 {
				counting++
			}
		}
		if counting > NumCounters {
			t.Errorf("%v has %d wait counters; raise NumCounters", target, counting)
		}
		for _, op := range isa.Opcodes(target) {
			if err := Check(target, op); err != nil {
				t.Error(err)
			}
		}
	}
	if Check(isa.GFX1100, &isa.Opcode{Name: "s_wait_loadcnt", Original: "s_wait_loadcnt", Enc: isa.SOPP}) == nil {
		t.Error("a wait on a counter that the target lacks has traits")
	}
}
