package emu

import (
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

func TestEveryInstructionHasSemanticsOrANamedRefusal(t *testing.T) {
	for _, target := range isa.Targets() {
		for _, op := range isa.Opcodes(target) {
			if s := SupportFor(target, op.Name); s.Fidelity == Missing || (s.Fidelity == Exact) != (s.Why == "") {
				t.Errorf("%v: %s is %v (%q)", target, op.Name, s.Fidelity, s.Why)
			}
		}
	}
}
