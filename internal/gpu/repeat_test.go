package gpu_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/testkit/asmtest"
	"github.com/wavesim/wavesim/sampler/truth"
)

// These kernels take two buffers of 64 words, the second in s[4:5] and the first in s[6:7].
const (
	twoBuffers = `s_load_dwordx2 s[6:7], s[0:1], 0
		s_load_dwordx2 s[4:5], s[0:1], 8
		v_lshlrev_b32 v0, 2, v0
		s_waitcnt lgkmcnt(0)
		`
	// to[i] = from[i] + 1
	increment = twoBuffers + `global_load_dword v1, v0, s[4:5]
		s_waitcnt vmcnt(0)
		v_add_u32 v1, 1, v1
		global_store_dword v0, v1, s[6:7]`
	// to[i] += from[0]
	accumulate = twoBuffers + `s_load_dword s8, s[4:5], 0
		s_waitcnt lgkmcnt(0)
		v_mov_b32 v1, s8
		global_atomic_add v0, v1, s[6:7]`
	// The second byte of to[i] = the first of from[i]
	scatterBytes = twoBuffers + `global_load_dword v1, v0, s[4:5]
		s_waitcnt vmcnt(0)
		global_store_byte v0, v1, s[6:7] offset:1`
)

// A program launches kernels on one device, as wavesim exec does.
type program struct {
	*testing.T
	*gpu.Device
	options gpu.Options
	modules map[string]*gpu.Module
	groups  int
}

func newProgram(t *testing.T, options gpu.Options) *program {
	c := loadChip(t, "mi300x", "compute_units=32", "l2.bytes=65536", "infinity_cache.bytes=1048576")
	return &program{t, gpu.NewDevice(c), options, map[string]*gpu.Module{}, 1}
}

func (p *program) allocate(size uint64) *memory.Region {
	r, err := p.Space.Alloc("buffer", size)
	if err != nil {
		p.Fatal(err)
	}
	return r
}

func (p *program) launch(body string, to, from *memory.Region, descriptor ...string) *truth.Dispatch {
	p.Helper()
	if p.modules[body] == nil {
		m, err := p.Load(asmtest.Kernel(p, p.Chip.Target, body+"\ns_endpgm", descriptor...).Object)
		if err != nil {
			p.Fatal(err)
		}
		p.modules[body] = m
	}
	m, le := p.modules[body], binary.LittleEndian
	result, err := p.Launch(p.Context(), &gpu.Launch{
		Module: m, Kernel: m.Kernels[0], Shape: codeobj.Shape{Grid: [3]int{p.groups, 1, 1}, Block: [3]int{64, 1, 1}},
		Args: [][]byte{le.AppendUint64(nil, to.Base), le.AppendUint64(nil, from.Base)}, Options: p.options,
	})
	if err != nil {
		p.Fatal(err)
	}
	return result
}

// settle launches until the launch is reused.
func (p *program) settle(body string, to, from *memory.Region) {
	p.Helper()
	for range 4 {
		if p.launch(body, to, from).Reused {
			return
		}
	}
	p.Fatal("four equal launches were all simulated")
}

func (p *program) copy(to *memory.Region, data []byte) {
	place, err := p.Space.Bytes(to.Base, uint64(len(data)))
	if err != nil {
		p.Fatal(err)
	}
	copy(place, data)
	p.Transfer(to.Base, 0, uint64(len(data)))
}

func (p *program) fill(r *memory.Region, value uint64) {
	r.Fill(r.Base, uint64(len(r.Data)), value, 4)
	p.Transfer(r.Base, 0, uint64(len(r.Data)))
}

func TestALaunchWhoseInputChangedIsNotReused(t *testing.T) {
	for name, change := range map[string]func(p *program, from *memory.Region){
		"kernel": func(p *program, from *memory.Region) { p.launch(increment, from, p.allocate(256)) },
		"copy":   func(p *program, from *memory.Region) { p.copy(from, []byte{1}) },
		"fill":   func(p *program, from *memory.Region) { p.fill(from, 1) },
		"host":   func(_ *program, from *memory.Region) { from.Data[0] = 1 },
	} {
		for _, mode := range []gpu.Mode{gpu.Budgeted, gpu.Functional} {
			p := newProgram(t, gpu.Options{Reuse: true, Mode: mode})
			to, from := p.allocate(256), p.allocate(256)
			if name == "host" {
				from = p.Space.Map("pinned", make([]byte, 256))
			}
			p.settle(increment, to, from)
			change(p, from)
			if result := p.launch(increment, to, from); result.Reused || to.Data[0] != 2 {
				t.Errorf("after a %s's write, 1 + 1 is %d and reused is %v", name, to.Data[0], result.Reused)
			}
		}
	}
}

func TestAReusedLaunchWritesItsOwnBytesOnly(t *testing.T) {
	p := newProgram(t, gpu.Options{Reuse: true})
	to, from := p.Space.Map("pinned", make([]byte, 256)), p.allocate(256)
	p.settle(scatterBytes, to, from)
	copy(to.Data, bytes.Repeat([]byte{9}, 256))
	if result := p.launch(scatterBytes, to, from); !result.Reused || !bytes.Equal(to.Data, bytes.Repeat([]byte{9, 0, 9, 9}, 64)) {
		t.Errorf("reused is %v, and the output %x", result.Reused, to.Data)
	}
	p.settle(increment, to, from)
	to.Data[255] = 9
	if result := p.launch(increment, to, from); !result.Reused || to.Data[255] != 0 {
		t.Errorf("reused is %v, and the output that the host spoiled is %x", result.Reused, to.Data)
	}
}

func TestAKernelThatCanTellLaunchesApartIsNotReused(t *testing.T) {
	for body, descriptor := range map[string][]string{"s_memtime s[4:5]": nil, "s_nop 0": {"user_sgpr_dispatch_id 1"}} {
		p := newProgram(t, gpu.Options{Reuse: true})
		buffer := p.allocate(256)
		for range 6 {
			if p.launch(body, buffer, buffer, descriptor...).Reused {
				t.Errorf("%s %v was reused", body, descriptor)
			}
		}
	}
}

func TestAnIntervalThatIsAskedForSamplesEveryLaunch(t *testing.T) {
	for interval, wantReused := range map[uint64]bool{0: true, 256: false} {
		p := newProgram(t, gpu.Options{Reuse: true})
		recorder, err := p.NewRecorder(gpu.Sampling{Interval: interval, EveryWave: true})
		if err != nil {
			t.Fatal(err)
		}
		p.options.Recorder = recorder
		to, from := p.allocate(256), p.allocate(256)
		for range 5 {
			p.launch(increment, to, from)
		}
		last, entry := recorder.Truth.Dispatches[4], recorder.Capture.Dispatches[4]
		if last.ID != 5 || last.Reused != wantReused || (last.Samples == 0) != wantReused || entry.End-entry.Start != last.TimeNS {
			t.Errorf("at interval %d the fifth launch is %+v", interval, last.Summary)
		}
		if wantReused && recorder.Truth.Dispatches[last.ReusedFrom-1].Cycles != last.Cycles {
			t.Errorf("its time is not that of dispatch %d", last.ReusedFrom)
		}
	}
}

func TestTransfersPassThroughTheCaches(t *testing.T) {
	p := newProgram(t, gpu.Options{})
	to, from, large, medium := p.allocate(256), p.allocate(256), p.allocate(1<<20), p.allocate(768<<10)
	p.launch(increment, to, from)
	p.fill(large, 0)
	// The arguments take one line from DRAM, and the input two.
	for _, c := range []struct {
		name           string
		before         func()
		fetched, reads uint64
	}{
		{"a copy to the input", func() { p.copy(from, make([]byte, 256)) }, 2, 1},
		{"the same launch", func() {}, 1, 1},
		{"a fill larger than the L2s", func() { p.fill(medium, 0) }, 3, 1},
		{"a fill as large as the Infinity Cache", func() { p.fill(large, 0) }, 3, 3},
	} {
		c.before()
		m := p.launch(increment, to, from).Counters.Memory
		if fetched, reads := m["infinity_cache"].BytesRead/128, m["dram"].BytesRead/128; fetched != c.fetched || reads != c.reads {
			t.Errorf("after %s, L2 fetches %d lines and DRAM gives %d; want %d and %d", c.name, fetched, reads, c.fetched, c.reads)
		}
	}
}

func TestReuseTellsAFlushedLaunchFromAWarmOne(t *testing.T) {
	benchmark := func(reuse bool) (cycles []uint64, reused int) {
		p := newProgram(t, gpu.Options{Reuse: reuse})
		to, from, large := p.allocate(256), p.allocate(256), p.allocate(1<<20)
		for _, step := range "-FFFFF-----FFFFF--" {
			if step == 'F' {
				p.fill(large, 0)
			}
			result := p.launch(increment, to, from)
			if cycles = append(cycles, result.Cycles); result.Reused {
				reused++
			}
		}
		return cycles, reused
	}
	want, _ := benchmark(false)
	got, reused := benchmark(true)
	if !slices.Equal(got, want) || reused != len(want)-3 || want[5] <= want[6] {
		t.Errorf("%d launches were reused, and the cycles are %v; simulated, they are %v", reused, got, want)
	}
}

func TestALaunchAfterReusedOnesSaysSoAndIsThenTimedExactly(t *testing.T) {
	p := newProgram(t, gpu.Options{Reuse: true})
	a, b, c, large := p.allocate(256), p.allocate(256), p.allocate(256), p.allocate(1<<20)
	for range 3 {
		p.fill(large, 0)
		p.launch(increment, b, a)
	}
	p.launch(scatterBytes, c, a)
	var noted []bool
	for range 5 {
		p.fill(large, 0)
		p.launch(increment, b, a)
		result := p.launch(increment, c, b)
		noted = append(noted, strings.Contains(strings.Join(result.Notes, ""), "caches is approximate"))
		if len(noted) == 5 && !result.Reused {
			t.Error("the loop is still simulated in its fifth round")
		}
	}
	if !noted[0] || noted[4] {
		t.Errorf("the rounds have the note: %v", noted)
	}
}

func TestReuseGivesTheResultsOfSimulating(t *testing.T) {
	reused := 0
	for seed := range uint64(20) {
		run := func(reuse bool) (contents []byte) {
			p, random := newProgram(t, gpu.Options{Reuse: reuse}), rand.New(rand.NewPCG(seed, 0))
			buffers := []*memory.Region{p.allocate(256), p.allocate(256), p.Space.Map("pinned", make([]byte, 256))}
			for range 8 {
				loop, length := random.Uint64(), 1+random.IntN(3)
				for range 7 {
					for i, steps := 0, rand.New(rand.NewPCG(loop, 0)); i < length; i++ {
						to, from := buffers[steps.IntN(3)], buffers[steps.IntN(3)]
						switch kind := steps.IntN(6); kind {
						case 0:
							p.fill(to, loop%3)
						case 1:
							p.copy(to, from.Data[:64])
						case 2:
							buffers[2].Data[0] = byte(random.IntN(4) / 3)
						default:
							if p.launch([]string{increment, accumulate, scatterBytes}[kind-3], to, from).Reused {
								reused++
							}
						}
						contents = append(contents, to.Data...)
					}
				}
			}
			return contents
		}
		if !bytes.Equal(run(true), run(false)) {
			t.Errorf("the program of seed %d has other results with reuse", seed)
		}
	}
	if reused < 100 {
		t.Errorf("only %d launches were reused", reused)
	}
}

func TestAHostWriteIsSeenAfterAnyNumberOfRepeats(t *testing.T) {
	p := newProgram(t, gpu.Options{Reuse: true})
	tensor := make([]byte, 256<<10)
	to, from := p.Space.Map("output", make([]byte, 256)), p.Space.Map("tensor", tensor)
	for round, place := range []int{0, 100 << 10, len(tensor) - 1, 0} {
		for range 20 {
			p.launch(increment, to, from)
		}
		p.settle(increment, to, from)
		tensor[place]++
		if result := p.launch(increment, to, from); result.Reused || to.Data[0] != tensor[0]+1 {
			t.Errorf("in round %d, %d + 1 is %d and reused is %v", round, tensor[0], to.Data[0], result.Reused)
		}
	}
}

// sumRows adds up 600 rows of a table, each of 64 words, for each workgroup. Every eighth workgroup has the same rows.
const sumRows = twoBuffers + `s_and_b32 s9, s2, 7
	s_mul_i32 s9, s9, 600 * 256
	v_add_u32 v2, s9, v0
	v_mov_b32 v3, 0
	s_movk_i32 s8, 599
again:
	global_load_dword v1, v2, s[4:5]
	v_add_u32 v2, 256, v2
	s_waitcnt vmcnt(0)
	v_add_u32 v3, v3, v1
	s_sub_u32 s8, s8, 1
	s_cbranch_scc0 again
	v_lshl_add_u32 v0, s2, 8, v0
	global_store_dword v0, v3, s[6:7]`

func newRowSums(t *testing.T, options gpu.Options) (p *program, to, from *memory.Region) {
	p = newProgram(t, options)
	p.Device, p.groups = gpu.NewDevice(loadChip(t, "mi210", "compute_units=1", "l2.bytes=524288")), 200
	to, from = p.allocate(200*256), p.allocate(8*600*256)
	p.fill(from, 3)
	return p, to, from
}

func TestAnUntimedLaunchSparesTheNextItsCensus(t *testing.T) {
	options := gpu.Options{Reuse: true, Budget: 100_000}
	plain, plainTo, plainFrom := newRowSums(t, options)
	want := plain.launch(sumRows, plainTo, plainFrom)

	p, to, from := newRowSums(t, options)
	p.options.Untimed = true
	if first, second := p.launch(sumRows, to, from), p.launch(sumRows, to, from); first.Cycles != 0 || first.Reused || !second.Reused {
		t.Errorf("two untimed launches are %+v and %+v", first.Summary, second.Summary)
	}
	to.Fill(to.Base, uint64(len(to.Data)), 0, 4)
	var reports []int64
	p.options.Untimed, p.options.Progress = false, func(_, total int64) { reports = append(reports, total) }
	got := p.launch(sumRows, to, from)
	if !got.Extrapolated || got.Cycles != want.Cycles || !slices.Equal(words(to.Data), slices.Repeat([]uint32{1800}, 200*64)) {
		t.Errorf("%d cycles, want %d; the last sum is %d", got.Cycles, want.Cycles, words(to.Data)[200*64-1])
	}
	if len(reports) == 0 || slices.Contains(reports, 200) {
		t.Errorf("the runs had %v workgroups", slices.Compact(reports))
	}
}

func TestAnExcerptMissesL2AsTheLaunchDoes(t *testing.T) {
	p, to, from := newRowSums(t, gpu.Options{Mode: gpu.Exact})
	whole := p.launch(sumRows, to, from)
	p, to, from = newRowSums(t, gpu.Options{Budget: 40_000})
	part := p.launch(sumRows, to, from)
	within(t, "the share timed", part.Extrapolation.SimulatedShare, 0.05, 0.2)
	within(t, "the difference in hit rate", part.Counters.Memory["l2"].HitRate-whole.Counters.Memory["l2"].HitRate, -0.05, 0.05)
	within(t, "the time's ratio", slowdown(part, whole), 0.9, 1.1)
}

func TestALongCaptureGivesLaterLaunchesFewerSamples(t *testing.T) {
	p, to, from := newRowSums(t, gpu.Options{})
	recorder, err := p.NewRecorder(gpu.Sampling{})
	if err != nil {
		t.Fatal(err)
	}
	p.options.Recorder, p.groups = recorder, 32
	var counts []uint64
	for _, recorder.Samples = range []uint64{0, 450_000, 1_100_000} {
		result := p.launch(sumRows, to, from)
		if counts = append(counts, result.Samples); (noteWith(result, "capture is long") == "") != (len(counts) == 1) {
			t.Errorf("launch %d has the notes %q", len(counts), result.Notes)
		}
	}
	if counts[1] == 0 || counts[1] > counts[0]/4 || counts[2] != 0 {
		t.Errorf("the launches have %v samples", counts)
	}
}
