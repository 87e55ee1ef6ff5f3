package gpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// cyclesTogether returns what one more repeat of a line costs one workgroup of some waves.
func cyclesTogether(t *testing.T, c *chip.Chip, waves int, line string, descriptor ...string) float64 {
	t.Helper()
	const repeats = 128
	cycles := func(n int) float64 {
		body := fmt.Sprintf("%sv_lshlrev_b32 v3, 3, v0\n.p2align 3\n.rept %d\n%s\n.endr\ns_waitcnt lgkmcnt(0)", prologue, n, line)
		j := assembled(t, c, body, append(descriptor, "group_segment_fixed_size 32768")...)
		j.Block[0], j.Warmup = waves*c.Unit.Lanes, 1
		return float64(run(t, j).Cycles)
	}
	return (cycles(2*repeats) - cycles(repeats)) / repeats
}

// The cycles are those of rocprofiler-compute's pipeline descriptions and of rocRoller's LDS model.
// With a wave on each SIMD, two share each bus, and all four the banks.
func TestLDSRatesByWidthAndDirection(t *testing.T) {
	for _, want := range []struct {
		chip, line  string
		alone, four float64
	}{
		{"mi300x", "ds_read_b32 v4, v1", 4, 8},
		{"mi300x", "ds_read_b64 v[4:5], v3", 8, 16},
		{"mi300x", "ds_read2st64_b32 v[4:5], v1 offset1:1", 8, 16},
		{"mi300x", "ds_read_b128 v[4:7], v2", 16, 32},
		{"mi300x", "ds_write_b32 v1, v4", 8, 16},
		{"mi300x", "ds_add_u32 v1, v4", 8, 16},
		{"mi300x", "ds_write_b64 v3, v[4:5]", 12, 24},
		{"mi300x", "ds_write2st64_b32 v1, v4, v5 offset1:1", 12, 24},
		{"mi300x", "ds_write_b128 v2, v[4:7]", 20, 40},
		// Four lanes to a bank outlast the bus.
		{"mi300x", "ds_read_b32 v4, v2", 8, 32},
		{"mi355x", "ds_read_b64 v[4:5], v3", 4, 8},
		{"mi355x", "ds_read_b128 v[4:7], v2", 8, 16},
		{"mi355x", "ds_write_b128 v2, v[4:7]", 20, 40},
		// A write has only 32 banks.
		{"mi355x", "ds_write_b32 v1, v4\nds_write_b32 v2, v4\nds_write_b32 v2, v4", 24, 4 * (2 + 8 + 8)},
	} {
		c := loadChip(t, want.chip)
		within(t, want.chip+", alone: "+want.line, cyclesTogether(t, c, 1, want.line), want.alone, want.alone)
		within(t, want.chip+", four waves: "+want.line, cyclesTogether(t, c, 4, want.line), want.four-0.25, want.four+0.25)
	}
}

// carlushuang/gcnasm times a burst and its wait on an MI308X, less an empty loop. Each
// loop here starts as far into its 32 bytes as the measured one.
func TestLDSBurstsAsMeasured(t *testing.T) {
	c := loadChip(t, "mi300x")
	lap := func(start, count int, line string) float64 {
		return cyclesOfLap(t, c, fmt.Sprintf("v_lshlrev_b32 v3, 3, v0; .p2align 5; .fill %d, 4, 0xbf800000; top: %s s_waitcnt lgkmcnt(0); %s",
			start/4, strings.Repeat(line+";", count), countDown))
	}
	empty := lap(8, 0, "")
	for _, want := range []struct {
		line         string
		start, count int
		cycles, miss float64
	}{
		{"ds_read_b32 v4, v1", 28, 32, 6.6, 0.05},
		{"ds_read_b64 v[4:5], v3", 28, 16, 11.7, 0.05},
		{"ds_read_b128 v[4:7], v2", 28, 8, 23.0, 0.05},
		{"ds_write_b32 v1, v4", 12, 32, 9.3, 0.05},
		{"ds_write_b64 v3, v[4:5]", 20, 16, 14.9, 0.05},
		// AMD's 20 cycles for each do not explain all of this one.
		{"ds_write_b128 v2, v[4:7]", 28, 8, 31.3, 0.13},
	} {
		got := (lap(want.start, want.count, want.line) - empty) / float64(want.count)
		within(t, want.line, got, want.cycles*(1-want.miss), want.cycles*(1+want.miss))
	}
}

// rocRoller's model holds a wave for as long as its write is being sent.
func TestAnLDSWriteHoldsUpItsWave(t *testing.T) {
	const adds = "; v_add_f32 v3, v3, v3; v_add_f32 v8, v8, v8"
	checkTimings(t, "mi300x", []timing{
		{"ds_write_b128 v2, v[4:7]" + adds, 20 + 8, 20 + 8},
		{"ds_read_b32 v4, v1" + adds, 4 + 8, 4 + 8},
	})
}

// mgpusim's table has 60 cycles for each step of a chain of shuffles on an MI300X, with its loop.
func TestAPermuteTakesLongerThanARead(t *testing.T) {
	checkTimings(t, "mi300x", []timing{{"ds_bpermute_b32 v3, v1, v3; s_waitcnt lgkmcnt(0)", 56, 60}})
}

// The cycles are those of tinygrad's model of thread traces, where those that send data take one more.
func TestRDNALDSLatencies(t *testing.T) {
	const wait = "; s_waitcnt lgkmcnt(0)"
	checkTimings(t, "rx7900xtx", []timing{
		{"ds_load_b32 v3, v1" + wait, 31, 31},
		{"ds_load_b128 v[4:7], v2" + wait, 37, 37},
		{"ds_bpermute_b32 v3, v1, v3" + wait, 34, 35},
		{"ds_store_b32 v1, v3" + wait, 32, 33},
		{"ds_store_b128 v2, v[4:7]" + wait, 38, 39},
	})
}

// A CU's 32 banks give a wave 128 bits in four cycles. In WGP mode those serve all four SIMDs.
func TestAWorkgroupHasOneCUsBanks(t *testing.T) {
	const load = "ds_load_b128 v[4:7], v2"
	c := loadChip(t, "rx7900xtx", "compute_units=2")
	within(t, "four waves in WGP mode", cyclesTogether(t, c, 4, load), 4*4-0.25, 4*4+0.25)
	for mode, want := range map[string]float64{"workgroup_processor_mode 1": 2, "workgroup_processor_mode 0": 1} {
		cycles := func(groups int) float64 {
			j := assembled(t, c, prologue+".rept 1000\n"+load+"\n.endr", mode, "group_segment_fixed_size 8192")
			j.Grid[0], j.Block[0], j.Warmup = groups, 128, 1
			return float64(run(t, j).Cycles)
		}
		within(t, "the time of two workgroups over one's, with "+mode, cycles(2)/cycles(1), want-0.1, want+0.1)
	}
}
