package gpu_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/validate"
)

// validPointers points the registers that compilers use most at the buffer, so that more accesses succeed.
const validPointers = `s_load_dwordx2 s[4:5], s[0:1], 0
	s_waitcnt lgkmcnt(0)
	s_mov_b64 s[2:3], s[4:5]
	s_mov_b64 s[6:7], s[4:5]
	v_lshlrev_b32 v0, 2, v0
	v_mov_b32 v2, s4
	v_mov_b32 v3, s5
`

// FuzzRandomKernel runs arbitrary code under the scheduler, the checks and the sampler.
func FuzzRandomKernel(f *testing.F) {
	var chips []*chip.Chip
	for i, name := range []string{"mi210", "mi300x", "mi355x", "rx7900xtx", "radeon8060s", "rx9070xt", "gfx1250"} {
		c := loadChip(f, name, "compute_units=2", "xcds=1", "shader_engines=1", "l2.bytes=65536", "infinity_cache.bytes=0")
		chips = append(chips, c)
		for mode, piece := range piecesOfFixtures(f, c) {
			f.Add(uint8(i), uint8(mode), piece)
		}
	}
	f.Fuzz(func(t *testing.T, index, mode uint8, code []byte) {
		c := chips[int(index)%len(chips)]
		body := waitsOn(c, validPointers)
		for _, b := range code[:min(len(code)&^3, 256)] {
			body += fmt.Sprintf(".byte %d\n", b)
		}
		j := assembled(t, c, body, "next_free_vgpr 128", "next_free_sgpr 96", "group_segment_fixed_size 4096")
		j.Grid[0], j.Block[0], j.Threads, j.WaveLimit = 2, 3*c.Unit.Lanes/2, 1, 500
		j.Mode, j.CheckWaits, j.CheckLDS = gpu.Mode(mode&3), mode&4 != 0, mode&8 != 0
		j.CheckHazards = mode&16 != 0
		loaded, err := j.Load()
		if err != nil {
			t.Fatal(err)
		}
		recorder, err := loaded.Device.NewRecorder(gpu.Sampling{Method: record.Method(mode >> 4 & 1), EveryWave: true})
		if err != nil {
			t.Fatal(err)
		}
		checker := validate.NewChecker(recorder.Capture, validate.Options{})
		recorder.To = []record.Writer{checker}
		_, err = loaded.Run(t.Context(), recorder)
		if fault, ok := errors.AsType[*dispatch.Fault](err); err != nil && (!ok || !strings.Contains(fault.Place, "wave")) {
			t.Errorf("the error names no wave: %v", err)
		}
		if result := checker.Finish(); err == nil && recorder.Samples > 0 && result.Err() != nil {
			var text strings.Builder
			t.Error(result.WriteText(&text), text.String())
		}
	})
}

// piecesOfFixtures returns a few short runs of whole instructions from each of some compiled kernels.
func piecesOfFixtures(t testing.TB, c *chip.Chip) (pieces [][]byte) {
	const instructions, wanted = 8, 12
	target, err := isa.LookupTarget(c.Target)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"matrix_gemm", "histogram", "grid_barrier"} {
		j, _ := fixture(t, c, name, 1)
		object := j.File.Objects[0]
		k := object.Kernels[0]
		code := object.BytesAt(k.Entry)[:k.End-k.Entry]
		var all [][]byte
		for len(code) > 0 {
			in, err := isa.Decode(isa.Arch{Target: target}, code)
			if err != nil {
				t.Fatal(err)
			}
			all, code = append(all, code[:in.Size]), code[in.Size:]
		}
		for run := range slices.Chunk(all[:min(len(all), instructions*wanted)], instructions) {
			pieces = append(pieces, slices.Concat(run...))
		}
	}
	return pieces
}
