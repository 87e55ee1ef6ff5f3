package gpu_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/sampler/truth"
)

// loadLatency chases round a ring of cache lines, and returns the cycles of a step once the caches are warm.
func loadLatency(t *testing.T, c *chip.Chip, ringBytes int) float64 {
	t.Helper()
	// A step of a prime number of lines leaves a small page, and reaches every line in the end.
	const line, step, unrolled = 128, 37 * 128, 32
	body := `s_load_dwordx2 s[4:5], s[0:1], 0
		s_load_dword s6, s[0:1], 8
		s_waitcnt lgkmcnt(0)
	again:
		.rept 32
		global_load_dword v1, v1, s[4:5]
		s_waitcnt vmcnt(0)
		.endr
		s_sub_u32 s6, s6, 1
		s_cbranch_scc0 again`
	ring := launch.Arg{Size: int64(ringBytes), Fill: func(buffer []byte) error {
		for at := 0; at < ringBytes; at += line {
			binary.LittleEndian.PutUint32(buffer[at:], uint32((at+step)%ringBytes))
		}
		return nil
	}}
	lap := ringBytes / line / unrolled
	cycles := func(loops int) float64 {
		j := assembled(t, c, body, "kernarg_size 12")
		j.Block[0], j.Args = 1, []launch.Arg{ring, u32(loops)}
		return float64(run(t, j).Cycles)
	}
	return (cycles(2*lap) - cycles(lap)) / float64(lap*unrolled)
}

// The expected latencies are from RRZE-HPC/gpu-benches.
func TestLatencyRisesAsTheWorkingSetCrossesEachCache(t *testing.T) {
	for _, step := range []struct {
		chip        string
		set         []string
		kib, cycles int
	}{
		{"mi300x", nil, 16, 120}, {"mi300x", nil, 64, 213}, {"mi300x", nil, 3 << 10, 213}, {"mi300x", nil, 6 << 10, 457},
		// A smaller cache and smaller pages spare the test a ring of 300 MB. Each load misses the TLB.
		{"mi300x", []string{"infinity_cache.bytes=4194304", "tlb.page_bytes=4096"}, 6 << 10, 880},
		{"mi210", nil, 8, 128}, {"mi210", nil, 1 << 10, 252}, {"mi210", nil, 14 << 10, 587},
	} {
		got, want := loadLatency(t, loadChip(t, step.chip, step.set...), step.kib<<10), float64(step.cycles)
		within(t, fmt.Sprintf("%s, %d KiB: the latency", step.chip, step.kib), got, 0.97*want, 1.03*want)
	}
	within(t, "an MI210's L2 misses before it is full: the latency", loadLatency(t, loadChip(t, "mi210"), 7732<<10), 0.95*414, 1.05*414)
}

func TestStreamingReadReachesTheMeasuredBandwidth(t *testing.T) {
	const groups, bytesPerGroup = 16384, 256 * 16 * 4
	j := assembled(t, loadChip(t, "mi300x"), `s_load_dwordx2 s[4:5], s[0:1], 0
		v_lshl_add_u32 v1, s2, 10, v0
		v_lshlrev_b32 v1, 4, v1
		s_waitcnt lgkmcnt(0)
		.rept 4
		global_load_dwordx4 v[4:7], v1, s[4:5]
		v_add_u32 v1, 4096, v1
		.endr
		s_waitcnt vmcnt(0)`)
	j.Grid[0], j.Block[0], j.Args = groups, 256, []launch.Arg{zeros(groups * bytesPerGroup)}
	within(t, "GB/s", groups*bytesPerGroup/float64(run(t, j).TimeNS), 0.95*4199, 1.01*4199)
}

func TestStridedAccessIsSlowerThanCoalesced(t *testing.T) {
	c := loadChip(t, "mi300x")
	withStride := func(stride int) *truth.Dispatch {
		const n = 1 << 20
		j, _ := fixture(t, c, "strided_copy", 1)
		j.Grid[0], j.Args = n/j.Block[0], []launch.Arg{zeros(4 * n * int64(stride)), zeros(4 * n), u32(stride), u32(n)}
		return run(t, j)
	}
	// Each element costs a whole line, which is 32 times the bytes.
	within(t, "the slowdown", slowdown(withStride(32), withStride(1)), 8, 32)
}

func TestBankConflicts(t *testing.T) {
	c := loadChip(t, "mi300x")
	// Two passes serve a wave's dwords, and each further lane on a bank needs one more.
	// Sending the addresses takes 4 cycles, and the rest 40, as in rocRoller's LDS model.
	for shift, passes := range map[int]float64{2: 2, 3: 4, 5: 16, 7: 64} {
		lines := fmt.Sprintf("v_lshlrev_b32 v3, %d, v0; ds_read_b32 v4, v3; s_waitcnt lgkmcnt(0)", shift)
		within(t, lines, cyclesOf(t, c, lines), 12+4+40+passes, 12+4+40+passes+3)
	}
	small := loadChip(t, "mi300x", "compute_units=16")
	conflicting, padded := runFixture(t, small, "transpose_conflict"), runFixture(t, small, "transpose_padded")
	within(t, "the conflicting transpose's slowdown", slowdown(conflicting, padded), 1.3, 8)
	if padded.Counters.BankConflictCycles != 0 || conflicting.Counters.BankConflictCycles == 0 {
		t.Errorf("conflict cycles: %d padded, %d conflicting", padded.Counters.BankConflictCycles, conflicting.Counters.BankConflictCycles)
	}
}

func TestHoistedLoadsOverlap(t *testing.T) {
	c := loadChip(t, "mi300x")
	const load, wait = "global_load_dword v4, v1, s[4:5] sc1;", "s_waitcnt vmcnt(0);"
	serial, hoisted := cyclesOf(t, c, strings.Repeat(load+wait, 4)), cyclesOf(t, c, strings.Repeat(load, 4)+wait)
	within(t, "four waits against one", serial/hoisted, 3.5, 4)
}

func TestVectorLoadsReturnInOrderAndScalarLoadsNeedNot(t *testing.T) {
	c := loadChip(t, "mi300x")
	// The first load of each pair misses, and the second would hit.
	within(t, "vector", cyclesOf(t, c, "global_load_dword v4, v1, s[4:5] sc1; global_load_dword v5, v1, s[4:5]; s_waitcnt vmcnt(1); s_nop 15"),
		213+64, 224+64)
	within(t, "scalar", cyclesOf(t, c, "s_load_dword s8, s[4:5], 0 glc; s_load_dword s9, s[0:1], 0; s_waitcnt lgkmcnt(1); s_sleep 4"),
		40+256, 40+256)
}

// sarchlab/mgpusim measured 77.55 µs for each 8,192 atomics on one address.
func TestAtomicsOnOneAddressTakeTurns(t *testing.T) {
	const cycles = 77.55 * 2100 / 8192
	each := cyclesOf(t, loadChip(t, "mi300x"), "global_atomic_add v3, v3, s[4:5]") / 64
	within(t, "the cycles of a lane", each, 0.97*cycles, 1.03*cycles)
}

// In AMD's yAx exercise, rows 256 KiB apart hit in the L1 for one wave on a CU, and never for three.
func TestAPowerOfTwoStrideUsesAQuarterOfTheL1(t *testing.T) {
	for waves, want := range map[int]float64{1: 0.875, 3: 0} {
		j := assembled(t, loadChip(t, "mi300a"), prologue+"v_lshlrev_b32 v1, 18, v0\n"+
			strings.Repeat("global_load_dword v4, v1, s[4:5]\ns_waitcnt vmcnt(0)\ns_barrier\n", 8))
		j.Block[0], j.Args = 64*waves, []launch.Arg{zeros(64 << 20)}
		within(t, "the hit rate", run(t, j).Counters.Memory["l1"].HitRate, want, want)
	}
}

func TestWhatALaunchLeavesInL2(t *testing.T) {
	const load, store = "global_load_dword v4, v1, s[4:5]\ns_waitcnt vmcnt(0)\n", "global_store_dword v1, v0, s[4:5]\n"
	for name, c := range map[string]struct {
		body                 string
		groups               int
		fetched, writtenBack uint64
	}{
		"clean lines stay":             {load, 2, 0, 0},
		"dirty lines are written back": {load + store, 1, 0, 256},
		"only written quarters move":   {"s_mov_b64 exec, 1\n" + store, 1, 0, 32},
		"another XCD's copy is stale":  {load + "s_cmp_eq_u32 s2, 0\ns_cselect_b64 exec, -1, 0\n" + store, 2, 256, 256},
	} {
		j := assembled(t, loadChip(t, "mi300x"), prologue+c.body)
		j.Grid[0], j.Warmup = c.groups, 1
		// Each XCD also fetches the line of the arguments.
		below := run(t, j).Counters.Memory["infinity_cache"]
		if fetched := below.BytesRead - uint64(128*c.groups); fetched != c.fetched || below.BytesWritten != c.writtenBack {
			t.Errorf("%s: L2 fetched %d bytes and wrote back %d", name, fetched, below.BytesWritten)
		}
	}
}

func TestAWriteToPartOfASectorReadsItFirst(t *testing.T) {
	store := func(offset int) string { return fmt.Sprintf("global_store_dword v1, v0, s[4:5] offset:%d\n", offset) }
	const oneLane = "s_mov_b64 exec, 1\n"
	var eachDword string
	for dword := range 8 {
		eachDword += store(4 * dword)
	}
	for name, c := range map[string]struct {
		body    string
		ecc     int
		sectors uint64
	}{
		"one dword":               {oneLane + store(4), 1, 1},
		"one dword without ECC":   {oneLane + store(4), 0, 0},
		"a sector dword by dword": {oneLane + eachDword, 1, 0},
		"a misaligned row":        {store(4), 1, 2},
		"two rows that adjoin":    {store(4) + store(260), 1, 2},
	} {
		d := run(t, assembled(t, loadChip(t, "mi300x", fmt.Sprint("dram.ecc=", c.ecc)), prologue+c.body))
		// Code and arguments come in whole lines.
		if got := d.Counters.Memory["dram"].BytesRead % 128; got != 32*c.sectors {
			t.Errorf("%s: %d bytes were read besides whole lines, want %d sectors", name, got, c.sectors)
		}
	}
}

func TestLoadsBehindAMissAreReadOutInTurn(t *testing.T) {
	c := loadChip(t, "mi300x")
	const miss, hit, wait = "global_load_dword v4, v1, s[4:5] sc1;", "global_load_dwordx4 v[8:11], v2, s[4:5];", "s_waitcnt vmcnt(0)"
	// A wave's 1,024 bytes take 16 cycles.
	within(t, "four hits", cyclesOf(t, c, miss+strings.Repeat(hit, 4)+wait)-cyclesOf(t, c, miss+wait), 64, 68)
}

func TestAFenceAndADeviceScopeStoreReachPastL2(t *testing.T) {
	c := loadChip(t, "mi300x")
	const store, wait = "global_store_dword v1, v0, s[4:5]", "; s_waitcnt vmcnt(0)"
	within(t, "a store", cyclesOf(t, c, store+wait), 213, 235)
	within(t, "one of device scope", cyclesOf(t, c, store+" sc1"+wait), 457, 480)
	within(t, "a fence", cyclesOf(t, c, "buffer_wbl2 sc1"+wait), 457, 480)
}

func TestFullQueuesPushBack(t *testing.T) {
	j := assembled(t, loadChip(t, "mi300x"), prologue+strings.Repeat("global_load_dwordx4 v[4:7], v2, s[4:5]\n", 400))
	j.Warmup = 1
	within(t, "the share of EX_STALL", share(run(t, j), "ARBITER_WIN_EX_STALL"), 0.5, 0.75)
}
