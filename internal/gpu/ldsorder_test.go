package gpu_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// racing sets each work-item's word of LDS to 1 and meets at a barrier. v1 is
// then its own word, v3 that of the next wave, v5 holds 2 and s10 the wave's number.
// It ends by adding v2 to the work-item's output, so that a repeated run would show.
const racing = `s_load_dwordx2 s[8:9], s[0:1], 0
	v_lshlrev_b32 v1, 2, v0
	v_add_u32 v3, 256, v1
	v_and_b32 v3, 1023, v3
	v_mov_b32 v2, 1
	v_mov_b32 v5, 2
	v_readfirstlane_b32 s10, v0
	s_lshr_b32 s10, s10, 6
	s_lshl_b32 s11, s2, 10
	v_add_u32 v7, s11, v1
	ds_write_b32 v1, v2
	s_waitcnt lgkmcnt(0)
	global_load_dword v8, v7, s[8:9]
	s_waitcnt vmcnt(0)
	s_barrier
	%s
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_add_u32 v2, v2, v8
	global_store_dword v7, v2, s[8:9]`

const (
	longPause     = "\ns_sleep 30\n"
	readNeighbour = "\nds_read_b32 v2, v3\ns_waitcnt lgkmcnt(0)\n"
	writeOwn      = "\nds_write_b32 v1, v5\n"
	// loadOwn brings the workgroup's part of the buffer, which holds 10, to the wave's words.
	loadOwn = "\ns_lshl_b32 m0, s10, 8\ns_nop 1\nglobal_load_lds_dword v7, s[8:9]\n"
)

func racingJob(t *testing.T, body string, groups int) *launch.Job {
	j := assembled(t, loadChip(t, "mi300x", "compute_units=8"), fmt.Sprintf(racing, body), "group_segment_fixed_size 1024")
	j.Grid[0], j.Block[0], j.CheckWaits = groups, 256, false
	j.Args = []launch.Arg{launch.BufferOf(slices.Repeat([]byte{10, 0, 0, 0}, 256*groups))}
	return j
}

func wasOrdered(d *truth.Dispatch) bool {
	return slices.ContainsFunc(d.Notes, func(note string) bool { return strings.Contains(note, "order of simulated time") })
}

func TestLDSAccessesTakeEffectInTheOrderOfTime(t *testing.T) {
	const groups, rare = 700, 433
	always := func(value uint32) func(int) uint32 { return func(int) uint32 { return value } }
	for name, c := range map[string]struct {
		body    string
		want    func(group int) uint32
		ordered bool
	}{
		"a read before a late write": {readNeighbour + longPause + writeOwn, always(1), true},
		"a late read after a write":  {writeOwn + longPause + readNeighbour, always(2), true},
		"the later of two writes": {
			"ds_write_b32 v3, v0" + longPause + writeOwn + "s_waitcnt lgkmcnt(0)\ns_barrier" + readNeighbour, always(2), true,
		},
		"a late read after an atomic": {"ds_add_u32 v1, v5" + longPause + readNeighbour, always(3), true},
		"a race in one workgroup": {
			fmt.Sprintf("s_cmp_lg_u32 s2, %d\ns_cbranch_scc1 done", rare) + writeOwn + longPause + readNeighbour + "done:",
			func(group int) uint32 { return map[bool]uint32{false: 1, true: 2}[group == rare] }, true,
		},
		"a read that beats the wave's own load to LDS": {loadOwn + "ds_read_b32 v2, v1", always(1), true},
		"a read that beats another wave's load to LDS": {loadOwn + "s_barrier" + readNeighbour, always(1), true},
		"a load to LDS that is waited for":             {loadOwn + "s_waitcnt vmcnt(0)\ns_barrier" + readNeighbour, always(10), false},
		"a barrier between":                            {writeOwn + "s_waitcnt lgkmcnt(0)\ns_barrier" + readNeighbour, always(2), false},
		"a flag that all waves set": {
			"v_mov_b32 v3, 0\nds_write_b32 v3, v5\ns_waitcnt lgkmcnt(0)\ns_barrier" + readNeighbour, always(2), false,
		},
		"words of several waves in turn": {
			// Lane i of wave w has word 4i + w.
			"v_and_b32 v1, 63, v0\nv_lshl_add_u32 v1, v1, 2, s10\nv_lshlrev_b32 v1, 2, v1" + writeOwn + "ds_read_b32 v2, v1", always(2), false,
		},
	} {
		for _, mode := range []gpu.Mode{gpu.Exact, gpu.Extrapolated, gpu.Functional} {
			j := racingJob(t, c.body, groups)
			j.Mode = mode
			s := sample(t, j, gpu.Sampling{})
			for i, got := range words(s.buffers[0]) {
				if want := 10 + c.want(i/256); got != want {
					t.Errorf("%s, mode %d: work-item %d of workgroup %d gave %d, want %d", name, mode, i%256, i/256, got, want)
					break
				}
			}
			if wasOrdered(s.Dispatch) != c.ordered || s.Extrapolated != (mode == gpu.Extrapolated) {
				t.Errorf("%s, mode %d: extrapolated is %v, with the notes %q", name, mode, s.Extrapolated, s.Notes)
			}
		}
	}
}

func TestAValueReadOutOfOrderCausesNoFault(t *testing.T) {
	// A wave that missed its neighbour's 2 would store far past the buffer.
	j := racingJob(t, writeOwn+longPause+readNeighbour+"v_sub_u32 v4, 2, v2\nv_lshl_add_u32 v7, v4, 26, v7", 4)
	for _, j.Mode = range []gpu.Mode{gpu.Exact, gpu.Functional} {
		run(t, j)
	}
}

func TestAnAtomicsResultFollowsTime(t *testing.T) {
	// The first wave pauses, and so draws the last ticket.
	body := "v_mov_b32 v3, 0\ns_mov_b64 exec, 1\ns_cmp_lg_u32 s10, 0\ns_cbranch_scc1 draw\n.rept 20\ns_nop 15\n.endr\ndraw: ds_add_rtn_u32 v2, v3, v5"
	if got := words(sample(t, racingJob(t, body, 1), gpu.Sampling{}).buffers[0])[0]; got != 10+1+3*2 {
		t.Errorf("the slowest wave gave %d, want 17", got)
	}
}

func TestARunThatStartsOverWritesEachSampleOnce(t *testing.T) {
	j := racingJob(t, "s_cmp_lg_u32 s2, 433\ns_cbranch_scc1 done"+writeOwn+longPause+readNeighbour+"done:", 700)
	s := sample(t, j, gpu.Sampling{Interval: 256, EveryWave: true})
	within(t, "the samples' share of the wave-cycles", float64(len(s.samples)*256)/float64(s.WaveCycles.Total()), 0.95, 1.05)
	seen := map[record.Sample]bool{}
	for _, one := range s.samples {
		if seen[one] {
			t.Fatalf("a sample was written twice: %+v", one)
		}
		seen[one] = true
	}
}

func TestKernelsWithoutRacesRunAhead(t *testing.T) {
	for _, name := range []string{"mi300x", "rx7900xtx"} {
		c := loadChip(t, name)
		for _, f := range fixtures.All() {
			j, _ := fixture(t, c, f.Name, 1)
			if j.Mode = gpu.Functional; wasOrdered(run(t, j)) {
				t.Errorf("%s on %s is taken to have a race", f.Name, name)
			}
		}
	}
}
