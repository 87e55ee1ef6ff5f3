package memory

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestACoalescerAnswersAsIfItRememberedNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var patterns [6][64]uint32
	for i := range patterns {
		for lane := range patterns[i] {
			patterns[i][lane] = uint32(lane/(1+3*i)*random.IntN(2)*512 + lane%4*4*i)
		}
	}
	for _, lineBytes := range []int{32, 64, 128, 256} {
		c := Coalescer{LineBytes: lineBytes, TagBanks: 4}
		for range 5000 {
			offsets, lanes := patterns[random.IntN(len(patterns))], []uint64{allLanes, 0xffff_0ff0}[random.IntN(2)]
			moved := uint32(random.IntN(64)*64 + random.IntN(3) - 1024) // some lanes may wrap round
			for lane := range offsets {
				offsets[lane] += moved
			}
			var a Access
			a.Begin([]Kind{Load, Store, Atomic}[random.IntN(3)], 4<<random.IntN(2), false)
			a.Add(Global, lanes, uint64(1+random.IntN(4))<<20, &offsets, 0)
			got, cost := c.Coalesce(nil, &a)
			if want, wantCost := c.work(nil, &a); !slices.Equal(got, want) || cost != wantCost {
				t.Fatalf("offsets %v: got %x and %v, want %x and %v", offsets, got, cost, want, wantCost)
			}
		}
	}
}

func TestBusiestOfFour(t *testing.T) {
	const units, banks = 8, 4
	for n := range uint64(units * units * units * units) {
		four := []uint64{n % units, n / units % units, n / units / units % units, n / units / units / units}
		var inBank [banks]int
		for _, unit := range slices.Compact(slices.Sorted(slices.Values(four))) {
			inBank[unit%banks]++
		}
		if got, want := busiestOfFour(four[0], four[1], four[2], four[3], banks-1), slices.Max(inBank[:]); got != want {
			t.Fatalf("%v: got %d, want %d", four, got, want)
		}
	}
}
