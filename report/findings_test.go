package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/testkit/asmtest"
	"github.com/wavesim/wavesim/internal/testkit/testcapture"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
)

// slice is a part of an MI300X that the fixtures' smallest launches fill.
var slice = []string{"compute_units=8", "xcds=1", "dram.bandwidth=110", "infinity_cache.bandwidth=155"}

// profileOf records a launch so many times.
func profileOf(t *testing.T, launched spec.Spec, times int) *Profile {
	t.Helper()
	loaded := must(must(new(spec.Loader).Job(t.Context(), launched)).Load())
	recorder := must(loaded.Device.NewRecorder(gpu.Sampling{}))
	b := NewBuilder(recorder.Capture)
	recorder.To = []record.Writer{b}
	for range times {
		must(loaded.Run(t.Context(), recorder))
	}
	return must(b.Finish(recorder.Truth, Options{Rows: 1}))
}

// assembled launches some source with a workgroup for each WGP of an RX 7900 XTX.
func assembled(t *testing.T, chip, source string) spec.Spec {
	path := filepath.Join(t.TempDir(), "kernel.s")
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	return spec.Spec{File: path, Chip: chip, Grid: [3]int{48, 1, 1}, Block: [3]int{256, 1, 1}}
}

func ids(t *testing.T, p *Profile) (all []string) {
	for _, f := range decoded(t, p).Findings {
		all = append(all, f.ID)
	}
	return all
}

// whatIf makes up a what-if file for a profile.
func whatIf(p *Profile, gains map[string]float64) []byte {
	var items []string
	for limit, speedUp := range gains {
		items = append(items, fmt.Sprintf(`{"limit": %q, "speed_up": %g}`, limit, speedUp))
	}
	return fmt.Appendf(nil, `{"version": 1, "time_ns": %d, "gains": [%s]}`, p.data.Nanoseconds(), strings.Join(items, ","))
}

var sharePattern = regexp.MustCompile(`<?\d+\.\d%`)

func TestFirstFindingOfEachFixture(t *testing.T) {
	for fixture, want := range map[string]string{
		"vector_add": "memory-roof vector_add.hip:6", "strided_copy": "scattered-access strided_copy.hip:8",
		"transpose_conflict": "bank-conflicts transpose.h:17", "spill_call": "scratch spill_call.hip:25",
		"grid_barrier": "polling grid_barrier.hip:8", "unbalanced": "idle-lanes unbalanced.hip:8",
	} {
		p := profileOf(t, spec.Spec{Fixture: fixture, Overrides: slice}, 1)
		if f := decoded(t, p).Findings[0]; f.ID+" "+f.Place != want {
			t.Errorf("%s: %+v", fixture, f)
		}
		findings, tables, _ := strings.Cut(string(written(t, p.WriteText)), "\nKernel\n")
		for _, share := range sharePattern.FindAllString(findings, -1) {
			if !strings.Contains(tables, " "+share+" ") {
				t.Errorf("%s: no table has the %s of\n%s", fixture, share, findings)
			}
		}
	}
}

func TestTheShapeOfALaunch(t *testing.T) {
	for _, test := range []struct {
		groups, block int
		want          string
	}{{2, 256, "small-grid"}, {9, 1024, "tail"}, {16, 1024, "vector-alu"}} {
		p := profileOf(t, spec.Spec{Fixture: "fma_loop", Overrides: slice, Grid: [3]int{test.groups, 1, 1}, Block: [3]int{test.block, 1, 1}}, 1)
		if got := ids(t, p); got[0] != test.want || slices.Contains(got, "occupancy") {
			t.Errorf("%d workgroups: %v", test.groups, got)
		}
	}
}

// Workgroups that share a CU and wait for memory do not slow each other, and a chain of loads cannot be split.
func TestEvenWorkIsNotAdvisedWhereItGainsNothing(t *testing.T) {
	for _, launched := range []spec.Spec{{Fixture: "gemm", Scale: 2}, {Fixture: "pointer_chase"}} {
		if got := ids(t, profileOf(t, launched, 1)); got[0] != "memory-wait" || slices.Contains(got, "tail") || slices.Contains(got, "small-grid") {
			t.Error(launched.Fixture, got)
		}
	}
}

// The loop has code in 768 lines, which is half as many again as this chip's instruction cache holds.
func TestCodeThatOverflowsIsNotCalledCold(t *testing.T) {
	const code = "s_mov_b32 s4, 2\n0:\n.rept 768\ns_branch 1f\n.balign 64\n1:\n.endr\ns_sub_u32 s4, s4, 1\ns_cmp_eq_u32 s4, 0\ns_cbranch_scc0 0b\ns_endpgm"
	launched := assembled(t, "rx7900xtx", asmtest.Source("gfx1100", code))
	if got := ids(t, profileOf(t, launched, 1)); !slices.Equal(got, []string{"large-code"}) {
		t.Error(got)
	}
}

func TestScratchIsFoundBehindAFlatPointer(t *testing.T) {
	const code = `s_mov_b64 s[4:5], src_private_base
		v_mov_b32 v2, 0
		v_mov_b32 v3, s5
		.rept 20
		flat_store_dword v[2:3], v0
		flat_load_dword v0, v[2:3]
		s_waitcnt 0
		.endr
		s_endpgm`
	launched := assembled(t, "mi300x", asmtest.Source("gfx942", code, "private_segment_fixed_size 16", "enable_private_segment 1"))
	launched.Overrides = slice
	p := profileOf(t, launched, 1)
	if f := decoded(t, p).Findings[0]; f.ID != "scratch" || !strings.Contains(f.Help, "inlined") {
		t.Errorf("%+v", f)
	}
	launched.Overrides = append(slices.Clone(slice), "what_if.free_scratch=1")
	if before, after := p.data.Nanoseconds(), profileOf(t, launched, 1).data.Nanoseconds(); 2*after > before {
		t.Errorf("free scratch takes %d ns to %d", before, after)
	}
}

func TestAColdLaunchIsNamedAndNotUnrolled(t *testing.T) {
	cold := ids(t, profileOf(t, spec.Spec{Fixture: "softmax"}, 1))
	warm := ids(t, profileOf(t, spec.Spec{Fixture: "softmax", Warmup: 1}, 1))
	if cold[len(cold)-1] != "cold-launch" || slices.Contains(cold, "fetch") || slices.Contains(warm, "cold-launch") {
		t.Error(cold, warm)
	}
}

func TestWhatIfResultsDecide(t *testing.T) {
	p := profileOf(t, spec.Spec{Fixture: "transpose_conflict", Overrides: slice}, 1)
	gains := map[string]float64{"bank_conflicts": 1.019, "half_lds": 1, "half_bytes": 1.01, "in_flight": 1.3, "latency": 1.5, "barriers": 1.2}
	if err := p.AddWhatIf(bytes.NewReader(whatIf(p, gains))); err != nil {
		t.Fatal(err)
	}
	found := decoded(t, p).Findings
	if !slices.Equal(ids(t, p), []string{"short-waves", "barrier"}) || found[0].SpeedUp != 1.3 || found[0].Evidence != "simulated" {
		t.Errorf("%+v", found)
	}
	if found[1].Place != "transpose.h:14" {
		t.Errorf("the barrier is at %s, and not at the call of its helper", found[1].Place)
	}
}

func TestOnlyIndependentLoadsAreMovedAhead(t *testing.T) {
	for fixture, want := range map[string]string{"gemm": "prefetched", "pointer_chase": "in_flight"} {
		p := profileOf(t, spec.Spec{Fixture: fixture}, 1)
		if err := p.AddWhatIf(bytes.NewReader(whatIf(p, map[string]float64{"in_flight": 50, "prefetched": 60, "latency": 70}))); err != nil {
			t.Fatal(err)
		}
		if f := decoded(t, p).Findings[0]; f.ID != "memory-wait" || f.Trial != want {
			t.Errorf("%s: %+v", fixture, f)
		}
	}
}

func TestAScatteredAccessStandsForTheBytesThatItWastes(t *testing.T) {
	p := profileOf(t, spec.Spec{Fixture: "strided_copy", Overrides: slice}, 1)
	if err := p.AddWhatIf(bytes.NewReader(whatIf(p, map[string]float64{"coalesced": 1.8, "half_bytes": 1.9, "in_flight": 1}))); err != nil {
		t.Fatal(err)
	}
	if got := ids(t, p); !slices.Equal(got, []string{"scattered-access"}) {
		t.Error(got)
	}
}

func TestWhatIfFileBesideTheSamples(t *testing.T) {
	_, samples := simulate(t, "saxpy", "mi300x")
	path, own := capture.Prefix(samples[0])+"_what_if.json", whatIf(must(Files(t.Context(), samples, Options{})), map[string]float64{"in_flight": 7})
	for text, want := range map[string]string{
		string(own): "Simulated: 7.00×", `{"version": 1, "time_ns": 1}`: "are not those of", `{"version": 9}`: "format version 9", "{": "unexpected end",
	} {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		p := must(Files(t.Context(), samples, Options{}))
		for _, out := range [][]byte{written(t, p.WriteText), written(t, p.WriteJSON), written(t, p.WriteHTML)} {
			if !strings.Contains(strings.Join(strings.Fields(string(out)), " "), want) {
				t.Errorf("with %s, an output lacks %q", text, want)
			}
		}
	}
}

func TestDispatchesAreSummed(t *testing.T) {
	launched := spec.Spec{Fixture: "transpose_conflict", Overrides: slice}
	one, three := profileOf(t, launched, 1).data.Kernels[0], profileOf(t, launched, 3)
	k := three.data.Kernels[0]
	if k.Usage.BankConflictCycles != 3*one.Usage.BankConflictCycles || k.WaveInstructions != 3*one.WaveInstructions || k.ColdDispatches != 1 {
		t.Errorf("%+v\n%+v", one.Usage, k.Usage)
	}
	if text := string(written(t, three.WriteText)); !strings.Contains(text, "in 3 dispatches") {
		t.Error(text)
	}
}

func TestAdviceOnARealCaptureIsUntested(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 900})
	out := decoded(t, build(t, c, samples, Options{}))
	if f := out.Findings[0]; f.Evidence != "untested" || f.SpeedUp != 0 || !strings.Contains(out.Basis, "untested") {
		t.Errorf("%s\n%+v", out.Basis, f)
	}
}

func TestTritonIsAdvisedInItsOwnTerms(t *testing.T) {
	p := profileOf(t, spec.Spec{Fixture: "spill_call", Overrides: slice}, 1)
	k := p.data.Kernels[0]
	k.Lines = append(k.Lines, &profile.Line{Frame: profile.Frame{File: "kernel.py", Line: 1}})
	if help := decoded(t, p).Findings[0].Help; !strings.Contains(help, "num_warps") {
		t.Error(help)
	}
}
