package gpu_test

import (
	"fmt"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
)

// smallChip has two CUs on each XCD, which the smallest launches fill.
const smallChip = "compute_units=16"

func TestEachBottleneckShowsItsReason(t *testing.T) {
	c := loadChip(t, "mi300x", smallChip)
	within(t, "the pointer chase's WAITCNT", share(runFixture(t, c, "pointer_chase"), "WAITCNT"), 0.9, 1)
	within(t, "the FMA loop's ARBITER_NOT_WIN", share(runFixture(t, c, "fma_loop"), "ARBITER_NOT_WIN"), 0.7, 0.9)
	within(t, "the unbalanced workgroup's BARRIER_WAIT", share(runFixture(t, c, "unbalanced"), "BARRIER_WAIT"), 0.4, 0.8)
}

func TestDRAMLatencySlowsTheChaseAndNotTheFMALoop(t *testing.T) {
	base := loadChip(t, "mi300x")
	doubled := loadChip(t, "mi300x", fmt.Sprint("dram.latency=", 2*base.DRAM.Latency))
	within(t, "the chase's slowdown", slowdown(runFixture(t, doubled, "pointer_chase"), runFixture(t, base, "pointer_chase")), 1.5, 2)
	// The loop waits for DRAM once, for its arguments.
	few := loadChip(t, "mi300x", smallChip)
	fewDoubled := loadChip(t, "mi300x", smallChip, fmt.Sprint("dram.latency=", 2*base.DRAM.Latency))
	within(t, "the loop's slowdown", slowdown(runFixture(t, fewDoubled, "fma_loop"), runFixture(t, few, "fma_loop")), 1, 1.03)
}

// The expected waves are those of LLVM's occupancy tables.
func TestOccupancyFallsAsResourcesRise(t *testing.T) {
	for _, c := range []struct {
		chip, descriptor string
		waves            int
		limit            string
	}{
		{"mi300x", "next_free_vgpr 64", 32, "wave_slots"},
		{"mi300x", "next_free_vgpr 65", 28, "vgprs"},
		{"mi300x", "next_free_vgpr 128", 16, "vgprs"},
		{"mi300x", "next_free_vgpr 257", 4, "vgprs"},
		{"mi300x", "next_free_sgpr 102", 28, "sgprs"},
		{"mi300x", "group_segment_fixed_size 32768", 8, "lds"},
		{"mi355x", "group_segment_fixed_size 65536", 8, "lds"},
		{"rx7900xtx", "next_free_vgpr 96", 64, "wave_slots"},
		{"rx7900xtx", "next_free_vgpr 97", 48, "vgprs"},
	} {
		j := assembled(t, loadChip(t, c.chip, "compute_units=8"), "s_sleep 100", c.descriptor)
		j.Grid[0], j.Block[0] = 512, 256
		got := run(t, j).Counters.Occupancy
		if got.Possible != c.waves || got.LimitedBy != c.limit {
			t.Errorf("%s, %s: %d waves, limited by %s; want %d, by %s", c.chip, c.descriptor, got.Possible, got.LimitedBy, c.waves, c.limit)
		}
		within(t, c.descriptor+": the mean wave count", got.MeanWaveCount, 0.9*float64(c.waves), float64(c.waves))
	}
}

func TestAnEndedWaveIsCountedUntilItsStoresAreDone(t *testing.T) {
	// The second wave sleeps for 8,000 cycles, and the first ends at once, with a store of half that.
	for store, want := range map[string]float64{"": 1, "global_store_dword v1, v0, s[4:5]": 1.5} {
		j := assembled(t, loadChip(t, "mi300x", "l2.latency=4000", "l2.holds_code=0", "dram.latency=8"), prologue+
			"v_cmp_gt_u32 vcc, 64, v0\ns_cbranch_vccnz store\ns_sleep 125\ns_endpgm\nstore:\n"+store)
		j.Block[0] = 128
		s, mean := sample(t, j, gpu.Sampling{Interval: 256, EveryWave: true}), 0.0
		for _, one := range s.samples {
			mean += float64(one.WaveCount) / float64(len(s.samples))
		}
		within(t, store+": the samples' mean wave count", mean, 0.99*want, want+0.15)
		within(t, store+": the exact one", s.Counters.Occupancy.MeanWaveCount, want, want+0.15)
	}
}

// The expected figures are LLVM's: a CU has two SIMDs of 16 slots, and 64 KiB of LDS.
func TestCUModeKeepsAWorkgroupWithinOneCU(t *testing.T) {
	c := loadChip(t, "rx7900xtx", "compute_units=2")
	for _, want := range []struct{ wgpMode, items, lds, waves int }{
		{1, 640, 0, 60}, {0, 640, 0, 40}, {1, 128, 40 << 10, 12}, {0, 128, 40 << 10, 8},
	} {
		j := assembled(t, c, "s_sleep 20", fmt.Sprint("workgroup_processor_mode ", want.wgpMode), "wavefront_size32 1")
		j.Grid[0], j.Block[0], j.LDS = 8, want.items, want.lds
		s := sample(t, j, gpu.Sampling{Interval: 256, EveryWave: true})
		cus, most := map[uint32]uint8{}, uint32(0)
		for _, one := range s.samples {
			cus[one.Workgroup.X] |= 1 << (one.Hardware.SIMD / 2)
			most = max(most, one.WaveCount)
		}
		if got := s.Counters.Occupancy.Possible; got != want.waves || int(most) != want.waves || (cus[0] == 3) != (want.wgpMode == 1) {
			t.Errorf("%+v: %d waves fit and %d were seen; the first workgroup used the CUs %02b", want, got, most, cus[0])
		}
	}
}
