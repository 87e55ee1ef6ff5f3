package memsys

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu/chip"
)

func TestSearchFindsEveryWay(t *testing.T) {
	for _, ways := range []int{1, 4, 8, 12, 16, 64} {
		set := make([]Line, ways)
		for filled := range set {
			// The lower bits, all set, must not look like part of a tag.
			set[filled] = Line(filled+1)<<keyShift | (1<<keyShift - 1)
			for way := range set {
				want := way
				if way > filled {
					want = -1
				}
				if got := search(set, uint32(way+1)); got != want {
					t.Fatalf("with %d of %d ways filled, way %d was found at %d", filled+1, ways, way, got)
				}
			}
		}
	}
}

func TestAVisitIsAUseOrElseAFill(t *testing.T) {
	for _, ways := range []int{4, 8, 16, 24, 64} {
		random := rand.New(rand.NewPCG(1, 2))
		quick, plain := NewTags(ways*64, 64, chip.Policy{Ways: ways}), NewTags(ways*64, 64, chip.Policy{Ways: ways})
		for cycle := range int64(5000) {
			key := Key(random.IntN(2 * ways))
			got, gotEvicted, hit := quick.visit(0, key, false)
			want, evicted := plain.Touch(key), gotEvicted
			wantHit := want != nil
			if !wantHit {
				want, evicted = plain.Fill(key, false)
			}
			if hit != wantHit || *got != *want || gotEvicted != evicted || !slices.Equal(quick.lines, plain.lines) {
				t.Fatalf("after line %d, %d ways hold %x, want %x", key, ways, quick.lines, plain.lines)
			}
			got.SetReady(cycle)
			want.SetReady(cycle)
		}
	}
}
