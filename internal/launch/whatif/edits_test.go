package whatif

import (
	"slices"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/report/explain"
)

func TestEveryEditSuitsEveryChip(t *testing.T) {
	for _, name := range chip.Names {
		c, err := chip.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		utmost, err := c.With("dram.queue=65536", "unit.vgprs=65536", "lds.bytes=16777216", "dram.bandwidth=10000000", "matrix.speed=1000")
		if err != nil {
			t.Fatal(err)
		}
		for _, limit := range slices.Concat(All, Edits) {
			for _, c := range []*chip.Chip{c, utmost} {
				if _, err := limit.Chip(c); err != nil {
					t.Errorf("%s on %s: %v", limit.ID, name, err)
				}
			}
		}
	}
	if !slices.EqualFunc(Edits, explain.Edits, func(edit Limit, id string) bool { return edit.ID == id }) {
		t.Error("the findings know other edits:", explain.Edits)
	}
}

// A program goes on with what a kernel has computed under an edit.
func TestEditsChangeOnlyTheTime(t *testing.T) {
	everything := []string{
		"compute_units=8", "what_if.coalesced=1", "what_if.converged=1", "what_if.free_scratch=1", "what_if.near_atomics=1",
		"what_if.spared_valu=0.5", "what_if.spared_lds=0.5", "what_if.spared_loops=1", "what_if.spared_address=0.5", "what_if.laps_ahead=1",
	}
	for _, run := range [][2]string{
		{"divergent", "mi300x"}, {"spill_call", "mi210"}, {"histogram", "rx7900xtx"}, {"gemm", "mi210"}, {"grid_barrier", "mi300x"}, {"strided_copy", "rx7900xtx"},
	} {
		fixture, _ := fixtures.Lookup(run[0])
		sized := fixture.Launch(1)
		var cycles, instructions [2]uint64
		for i, overrides := range [][]string{everything[:1], everything} {
			c, _ := chip.Load(run[1])
			c, err := c.With(overrides...)
			if err != nil {
				t.Fatal(err)
			}
			j, _ := launch.OfFixture(fixture, sized, c)
			loaded, err := j.Load()
			if err != nil {
				t.Fatal(err)
			}
			d, err := loaded.Run(t.Context(), nil)
			if err != nil || sized.Check(loaded.Buffers) != nil {
				t.Fatal(run, err, sized.Check(loaded.Buffers))
			}
			cycles[i], instructions[i] = d.Cycles, d.WaveInstructions
		}
		if polls := run[0] == "grid_barrier"; cycles[1] >= cycles[0] || !polls && instructions[1] != instructions[0] {
			t.Errorf("%v takes %v cycles for %v instructions", run, cycles, instructions)
		}
	}
}

// The gather reads one float of each line, so side by side it would read a 32nd of them.
func TestSpareLines(t *testing.T) {
	_, base := run(t, "strided_copy")
	var lines, spare, executed uint64
	for _, i := range base.Instructions {
		if i.SpareLines > 0 {
			lines, spare, executed = lines+i.Lines, spare+i.SpareLines, executed+i.Executed
		}
	}
	if executed == 0 || lines != 64*executed || spare != 62*executed {
		t.Errorf("%d accesses touch %d lines, of which %d are spare", executed, lines, spare)
	}
}

// Each lap of this loop waits for a whole trip to memory, so with two laps in flight it takes about half the time.
func TestLoadingALapAhead(t *testing.T) {
	prefetched, _ := Lookup(explain.Prefetched)
	for _, name := range []string{"mi300x", "rx7900xtx", "rx9070xt"} {
		j, err := new(spec.Loader).Job(t.Context(), spec.Spec{Fixture: "pointer_chase", Chip: name, Grid: [3]int{2, 1, 1}})
		if err != nil {
			t.Fatal(err)
		}
		base, err := j.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if speedUp, err := prefetched.SpeedUp(t.Context(), *j, base); err != nil || speedUp < 1.5 || speedUp > 2.2 {
			t.Errorf("%s gains %.2f (%v)", name, speedUp, err)
		}
	}
}
