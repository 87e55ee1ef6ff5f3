package cases

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
)

func TestEachOwnCaseHasAProgramAndANameOfItsOwn(t *testing.T) {
	all, err := readOwn()
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, c := range all {
		if seen[c.ID()] || c.Measured <= 0 {
			t.Errorf("%s is repeated, or has no figure", c.ID())
		}
		seen[c.ID()] = true
	}
}

func TestFourSamplesStandForAnElimination(t *testing.T) {
	const steps = 1535
	cost := func(i int) float64 { return float64((steps - i) * (steps - i)) }
	var whole float64
	for i := range steps {
		whole += cost(i)
	}
	if got := sampled(steps, 4, cost); math.Abs(got/whole-1) > 0.02 {
		t.Errorf("%v for %v", got, whole)
	}
}

func TestTheHostsLayersSort(t *testing.T) {
	const n = 64
	var keys []byte
	for _, key := range seeded().Perm(n) {
		keys = binary.LittleEndian.AppendUint32(keys, uint32(key))
	}
	for _, l := range layersOf(n) {
		l.apply(keys)
	}
	got := make([]uint32, n)
	if _, err := binary.Decode(keys, binary.LittleEndian, got); err != nil || !slices.IsSorted(got) {
		t.Errorf("%v: %v", err, got)
	}
}
