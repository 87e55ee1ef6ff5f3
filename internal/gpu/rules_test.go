package gpu_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/validate"
)

// The manual lists the rules that the model cannot reach, and why.
func TestOneKernelExercisesEveryRuleThatTheModelCanReach(t *testing.T) {
	manual, err := os.ReadFile("../../docs/stall-reasons.md")
	if err != nil {
		t.Fatal(err)
	}
	const graphics = "issue-excludes-stall-exp issue-excludes-stall-lds-direct"
	for chip, unreachable := range map[string]string{
		"mi300x":    "scalar-ex-stall cbranch-ex-stall stall-needs-issue-scalar stall-needs-issue-misc",
		"rx7900xtx": "barrier-wait-never-issues barrier-wait-reason " + graphics,
		"rx9070xt":  graphics,
		"gfx1250":   "jump-not-win " + graphics,
	} {
		c := loadChip(t, chip, "compute_units=2")
		file, err := kernelfile.Open(t.Context(), "../../fixtures/rules/every_class.s", c.Target)
		if err != nil {
			t.Fatal(err)
		}
		j := &launch.Job{File: file, Chip: c, Grid: [3]int{2, 1, 1}, Block: [3]int{1024, 1, 1}, Args: []launch.Arg{zeros(256 << 10)}}
		s := sample(t, j, gpu.Sampling{EveryWave: true, Interval: 256, Flaws: gpu.Flaws{gpu.Invalid: 0.001}})
		var unexercised []string
		// One rule speaks only of a CSV.
		for pass, fields := range []record.Fields{s.capture.Fields, record.FieldStall} {
			s.capture.Fields = fields
			checker := validate.NewChecker(s.capture, validate.Options{})
			if err := checker.Write(s.samples); err != nil {
				t.Fatal(err)
			}
			result := checker.Finish()
			if result.Err() != nil || len(result.Uncovered) > 0 {
				t.Errorf("%s: %v; no rule covers %v", chip, result.Err(), result.Uncovered)
			}
			unexercised = slices.DeleteFunc(result.Unexercised, func(id string) bool { return pass > 0 && !slices.Contains(unexercised, id) })
		}
		if got := strings.Join(unexercised, " "); got != unreachable {
			t.Errorf("%s leaves %s unexercised", chip, got)
		}
		for _, id := range unexercised {
			if !strings.Contains(string(manual), "`"+id+"`") {
				t.Errorf("the manual does not list %s", id)
			}
		}
	}
}

func TestASampleOfGFX1250HasItsWavesCounts(t *testing.T) {
	j := assembled(t, loadChip(t, "gfx1250"), `s_load_b64 s[4:5], s[0:1], 0
		s_wait_kmcnt 0
		v_lshlrev_b32 v1, 7, v0
		global_load_b32 v2, v1, s[4:5]
		global_load_b32 v3, v1, s[4:5] offset:4
		global_load_b32 v4, v1, s[4:5] offset:8
		global_store_b32 v1, v0, s[4:5] offset:64
		s_wait_loadcnt 2
		s_wait_idle
		s_sleep 20`)
	s := sample(t, j, gpu.Sampling{EveryWave: true, Interval: 256})
	want := map[string]record.MemoryCounters{"s_wait_kmcnt": {KM: 1}, "s_wait_loadcnt": {Load: 3, Store: 1}, "s_sleep": {}}
	first := map[string]record.MemoryCounters{}
	for _, one := range slices.Backward(s.samples) {
		if name := strings.Fields(s.capture.InstructionOf(&one).Text)[0]; one.Reason != record.ReasonNoInstruction && one.HasMemoryCounters {
			first[name] = one.Memory
		}
	}
	for name, counts := range want {
		if got, seen := first[name]; !seen || got != counts || !s.capture.Fields.Has(record.FieldMemoryCounters) {
			t.Errorf("the counters at %s are %+v (seen: %v), want %+v", name, got, seen, counts)
		}
	}
}
