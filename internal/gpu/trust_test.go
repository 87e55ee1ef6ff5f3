package gpu_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/sampler/truth"
)

func noteWith(d *truth.Dispatch, words string) string {
	if i := slices.IndexFunc(d.Notes, func(note string) bool { return strings.Contains(note, words) }); i >= 0 {
		return d.Notes[i]
	}
	return ""
}

func TestARunWarnsOfTheAssumedParametersThatItRestsOn(t *testing.T) {
	const fma, root = "v_fma_f32 v4, v0, v0, v0\n", "v_sqrt_f64 v[4:5], v[0:1]\n"
	const load = "global_load_dword v4, v1, s[4:5] sc1\ns_waitcnt vmcnt(0)\n"
	const atomic = "global_atomic_add v1, v0, s[4:5]\ns_waitcnt vmcnt(0)\n"
	for _, c := range []struct {
		chip, body, named string
		set               []string
	}{
		{"mi300x", fma, "", nil},
		{"mi300x", load, "", nil},
		{"mi300x", atomic, "", nil},
		{"mi300x", root, "valu.f64_transcendental", nil},
		{"mi300x", load, "l2.latency", []string{"l2.latency=300"}},
		{"mi300x", fma, "", []string{"l2.latency=300"}},
		{"mi300a", load, "", nil},
		{"mi355x", load, "l2.latency", nil},
		{"mi210", atomic, "l2.atomic_cycles", nil},
	} {
		j := assembled(t, loadChip(t, c.chip, c.set...), prologue+strings.Repeat(c.body, 500))
		if note := noteWith(run(t, j), "only assumed"); (note == "") != (c.named == "") || !strings.Contains(note, c.named) {
			t.Errorf("%s %v, %q: the note is %q, want one that names %q", c.chip, c.set, c.body, note, c.named)
		}
	}
}

func TestBusyMatrixPipesLowerTheClock(t *testing.T) {
	products := func(fullClockLoad string, sampling gpu.Sampling) *sampled {
		c := loadChip(t, "mi300x", "compute_units=8", "matrix.full_clock_load="+fullClockLoad)
		j := assembled(t, c, strings.Repeat("v_mfma_f32_32x32x8_f16 v[0:15], v[0:1], v[0:1], 0\n", 200))
		j.Grid[0], j.Block[0] = 8, 256
		return sample(t, j, sampling)
	}
	for _, sampling := range []gpu.Sampling{{}, {Interval: 256}, {Interval: 256, EveryWave: true}} {
		full, limited := products("1", sampling), products("0.25", sampling)
		if full.Cycles != limited.Cycles || noteWith(full.Dispatch, "power") != "" || noteWith(limited.Dispatch, "power") == "" {
			t.Errorf("%d and %d cycles, with the notes %q and %q", full.Cycles, limited.Cycles, full.Notes, limited.Notes)
		}
		want := math.Sqrt(200 * 32 / float64(full.Cycles) / 0.25)
		within(t, "the slowdown", float64(limited.TimeNS)/float64(full.TimeNS), max(0.99*want, 1.3), 1.01*want)
		last := 0.0
		for _, s := range limited.samples {
			last = math.Max(last, float64(s.Timestamp-limited.capture.Dispatches[0].Start))
		}
		within(t, "the last sample's share of the time", last/float64(limited.TimeNS), 0.9, 1)
	}
}
