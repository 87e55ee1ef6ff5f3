package gpu_test

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/validate"
)

func checkSamples(t *testing.T, s *sampled) {
	t.Helper()
	checker := validate.NewChecker(s.capture, validate.Options{})
	if err := checker.Write(s.samples); err != nil {
		t.Fatal(err)
	}
	if result := checker.Finish(); result.Err() != nil {
		t.Error(result.Err())
	}
}

func TestFixturesOnEveryChip(t *testing.T) {
	for _, name := range chip.Names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, samples, reasons := loadChip(t, name), 0, truth.WaveCycles{}
			for _, f := range fixtures.All() {
				t.Run(f.Name, func(t *testing.T) {
					s := checkFixture(t, c, f.Name)
					samples += len(s.samples)
					maps.Copy(reasons, s.WaveCycles)
				})
			}
			if samples < 300_000 || len(reasons) < 7 {
				t.Errorf("only %d samples, with the reasons %v", samples, slices.Collect(maps.Keys(reasons)))
			}
		})
	}
}

func checkFixture(t *testing.T, c *chip.Chip, name string) *sampled {
	j, launch := fixture(t, c, name, 1)
	timed := sample(t, j, gpu.Sampling{EveryWave: true, Interval: 256})
	j.Mode, j.CheckWaits, j.CheckLDS, j.CheckHazards = gpu.Functional, true, true, true
	functional := sample(t, j, gpu.Sampling{})
	for mode, s := range map[string]*sampled{"timed": timed, "functional": functional} {
		if err := launch.Check(s.buffers); err != nil {
			t.Errorf("%s: %v", mode, err)
		}
	}
	checkSamples(t, timed)
	// The lifetimes are counted apart from the totals, as waves start and end.
	lifetimes := timed.Counters.Occupancy.Achieved * float64(timed.Cycles) * float64(c.Units())
	if total := float64(timed.WaveCycles.Total()); math.Abs(total-lifetimes) > 0.5 {
		t.Errorf("the totals add up to %.0f, and the lifetimes to %.0f", total, lifetimes)
	}
	return timed
}

func TestSamplesConvergeOnTheTotals(t *testing.T) {
	for _, c := range []*chip.Chip{loadChip(t, "mi300x", "sampling.picks_per_interval=32"), loadChip(t, "rx7900xtx", "sampling.picks_per_interval=64")} {
		for _, name := range []string{"gemm", "matrix_gemm", "unbalanced", "softmax"} {
			j, _ := fixture(t, c, name, 1)
			s := sample(t, j, gpu.Sampling{Interval: 256})
			type key struct {
				offset uint64
				reason string
			}
			counts := map[key]float64{}
			for _, one := range s.samples {
				reason := map[bool]string{true: truth.Issued, false: one.Reason.String()}[one.Issued]
				counts[key{one.PC.Offset, reason}]++
			}
			for _, in := range s.Instructions {
				for reason, cycles := range in.WaveCycles {
					k, want := key{in.Offset, reason}, float64(cycles)/256
					if got := counts[k]; math.Abs(got-want) > 5*math.Sqrt(want)+3 {
						t.Errorf("%s on %s: %s at %s has %.0f samples, want %.1f", name, c.Name, reason, in.Text, got, want)
					}
					delete(counts, k)
				}
			}
			if len(counts) > 0 {
				t.Errorf("%s on %s: samples of what never happened: %v", name, c.Name, counts)
			}
		}
	}
}

func TestSamplingAndThreadsChangeNothing(t *testing.T) {
	for _, name := range []string{"gemm", "histogram", "grid_barrier", "spill_call"} {
		j, _ := fixture(t, loadChip(t, "mi300x"), name, 1)
		j.Threads = 1
		first := sample(t, j, gpu.Sampling{})
		j.Threads = 5
		if again := sample(t, j, gpu.Sampling{Interval: first.Interval}); !reflect.DeepEqual(first, again) {
			t.Errorf("%s: five threads, at the interval that was chosen, gave another run than one", name)
		}
		for _, sampling := range []gpu.Sampling{{Interval: 1 << 20}, {Interval: 256, EveryWave: true, Seed: 7}, {Method: record.HostTrap, EveryWave: true}} {
			other := sample(t, j, sampling)
			if other.Cycles != first.Cycles || !reflect.DeepEqual(other.Instructions, first.Instructions) {
				t.Errorf("%s: %+v changed the run", name, sampling)
			}
		}
	}
}

func TestRacesEndAlikeAtAnyThreadCount(t *testing.T) {
	// Every wave takes a ticket, and all overwrite the same words with theirs.
	const body = prologue + `v_mov_b32 v3, 1
		global_atomic_add v4, v5, v3, s[4:5] sc0
		s_waitcnt vmcnt(0)
		v_add_u32 v4, s2, v4
		global_store_dword v1, v4, s[4:5] offset:4`
	for _, mode := range []gpu.Mode{gpu.Exact, gpu.Functional} {
		j := assembled(t, loadChip(t, "mi300x"), body)
		j.Grid[0], j.Mode, j.Threads = 3000, mode, 1
		one := words(sample(t, j, gpu.Sampling{}).buffers[0])
		j.Threads = 4
		if four := words(sample(t, j, gpu.Sampling{}).buffers[0]); !slices.Equal(one, four) || one[0] != 3000*64 {
			t.Errorf("mode %d: one thread left %v, and four %v", mode, one[:3], four[:3])
		}
	}
}

func TestHostTrapSkidsPastTheWait(t *testing.T) {
	j := assembled(t, loadChip(t, "mi300x", "clock_mhz=100"), "s_sleep 127\ns_mov_b32 s8, 1\ns_mov_b32 s8, 2\ns_mov_b32 s8, 3")
	j.Grid[0], j.Warmup = 64, 1
	s := sample(t, j, gpu.Sampling{Method: record.HostTrap, Interval: 1, EveryWave: true})
	checkSamples(t, s)
	counts := map[string]float64{}
	for i := range s.samples {
		counts[s.capture.InstructionOf(&s.samples[i]).Text] += 1 / float64(len(s.samples))
	}
	for _, text := range []string{"s_sleep 0x7f", "s_mov_b32 s8, 1", "s_mov_b32 s8, 2"} {
		within(t, "the share of "+text, counts[text], 0.3, 0.37)
	}
}
