package emu

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

func TestRunsOfLDSLoadsEqualSingleSteps(t *testing.T) {
	const ldsBytes, loads = 1024, 5
	random, faults := rand.New(rand.NewPCG(6, 6)), 0
	forms := []string{
		"ds_read_u8 v%[1]d, v8 offset:%[3]d", "ds_read_b32 v%[1]d, v8 offset:%[3]d",
		"ds_read_b64 v[%d:%d], v8 offset:%d", "ds_read2_b32 v[%d:%d], v8 offset0:3 offset1:%d",
	}
	for range 400 {
		form, lines := forms[random.IntN(len(forms))], make([]string, loads)
		for i := range lines {
			// Some overwrite the address, and some reach past the end.
			dst := 2 * random.IntN(12)
			lines[i] = fmt.Sprintf(form, dst, dst+1, 4*random.IntN(56))
		}
		w := waveRunning(t, isa.Arch{Target: isa.GFX942}, strings.Join(lines, ";"))
		w.LDS = make([]byte, ldsBytes)
		for i := range w.LDS {
			w.LDS[i] = byte(random.IntN(2) * 8 * bit[int](i%4 == 0))
		}
		step := uint32(random.IntN(15))
		for lane := range w.VGPR[8] {
			w.VGPR[8][lane] = step * uint32(lane)
		}
		w.SetExec(random.Uint64() | ^uint64(0)>>random.IntN(128))
		want := copyOf(w)
		done, status := w.Run(loads)
		wantStatus := Running
		for range done {
			wantStatus = want.Step()
		}
		if !sameState(w, want) || status != wantStatus {
			t.Fatalf("running these differs from stepping: %v", lines)
		}
		faults += bit[int](status == Faulted)
	}
	if faults == 0 || faults > 300 {
		t.Errorf("%d of the runs faulted", faults)
	}
}
