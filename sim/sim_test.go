package sim_test

import (
	"context"
	"errors"
	"testing"

	"github.com/wavesim/wavesim/internal/testkit/asmtest"
	"github.com/wavesim/wavesim/sim"
	"github.com/wavesim/wavesim/validate"
)

const increment = `s_load_dwordx2 s[4:5], s[0:1], 0
	v_lshlrev_b32 v1, 2, v0
	s_waitcnt lgkmcnt(0)
	global_load_dword v2, v1, s[4:5]
	s_waitcnt vmcnt(0)
	v_add_u32 v2, 1, v2
	global_store_dword v1, v2, s[4:5]
	s_endpgm`

func TestMemoryAndCachesLastBetweenLaunches(t *testing.T) {
	device := must(sim.NewDevice("mi300x"))
	module := must(device.LoadBytes("increment.s", []byte(asmtest.Source("gfx942", increment))))
	counts := must(sim.Alloc[uint32](device, 64))
	launch := sim.Launch{Grid: sim.Dim{1}, Block: sim.Dim{64}, Args: []sim.Arg{counts}, Sampling: &sim.Sampling{EveryWave: true}}
	cold, warm := must(module.Launch(t.Context(), launch)), must(module.Launch(t.Context(), launch))
	if counts.Data[63] != 2 || warm.Cycles+600 > cold.Cycles {
		t.Errorf("counted to %d in %d cycles and then %d; want 2, and a load from L2 in place of DRAM", counts.Data[63], cold.Cycles, warm.Cycles)
	}
	checker := validate.NewChecker(warm.Capture, validate.Options{})
	if err := errors.Join(checker.Write(warm.Samples), checker.Finish().Err()); err != nil {
		t.Error(err)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := module.Launch(cancelled, launch); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled launch gave %v", err)
	}
	if err := counts.Free(); err != nil {
		t.Fatal(err)
	}
	if _, err := module.Launch(t.Context(), launch); !errors.Is(err, sim.ErrFault) {
		t.Errorf("a launch on a freed buffer gave %v", err)
	}
}
