package memsys

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu/chip"
)

func TestTagsEvictTheLeastRecentlyUsed(t *testing.T) {
	const ways = 4
	tags, random := NewTags(ways*64, 64, chip.Policy{Ways: ways}), rand.New(rand.NewPCG(1, 2))
	var recent []Key // the newest first
	for range 5000 {
		key := Key(random.IntN(2 * ways))
		at := slices.Index(recent, key)
		if random.IntN(10) == 0 {
			tags.Drop(key)
			recent = slices.DeleteFunc(recent, func(k Key) bool { return k == key })
			continue
		}
		if hit := tags.Touch(key) != nil; hit != (at >= 0) {
			t.Fatalf("line %d after %v: hit is %v", key, recent, hit)
		} else if hit {
			recent = slices.Delete(recent, at, at+1)
		} else {
			tags.Fill(key, false)
		}
		recent = slices.Insert(recent, 0, key)
		recent = recent[:min(len(recent), ways)]
	}
}

func TestAStreamingLineLeavesTheOthersAlone(t *testing.T) {
	tags := NewTags(2*64, 64, chip.Policy{Ways: 2})
	for key := range Key(10) {
		tags.Fill(key, key >= 2)
	}
	if tags.Peek(1) == nil || tags.Peek(9) == nil || tags.Peek(8) != nil {
		t.Errorf("the set holds %x", tags.lines)
	}
}

func TestReplacementPolicies(t *testing.T) {
	// A loop over one line more than fits. LRU and FIFO evict each just before its use.
	loopHits := func(r chip.Replacement, alsoUse bool) (hits int) {
		tags := NewTags(4*64, 64, chip.Policy{Ways: 4, Replacement: r})
		for i := range Key(1000) {
			for _, key := range []Key{i % 5, 100}[:map[bool]int{false: 1, true: 2}[alsoUse]] {
				if tags.Touch(key) != nil {
					hits++
				} else {
					tags.Fill(key, false)
				}
			}
		}
		return hits
	}
	if lru, fifo, random := loopHits(chip.LRU, false), loopHits(chip.FIFO, false), loopHits(chip.Random, false); lru+fifo != 0 || random < 500 {
		t.Errorf("the loop hits %d times under LRU, %d under FIFO and %d at random", lru, fifo, random)
	}
	// A line that is used in every step stays under LRU, and leaves after four fills under FIFO.
	if lru, fifo := loopHits(chip.LRU, true), loopHits(chip.FIFO, true); lru != 999 || fifo != 750 {
		t.Errorf("the busy line hits %d times under LRU and %d under FIFO", lru, fifo)
	}
}

func TestSetHashes(t *testing.T) {
	const sets, ways = 64, 4
	// held returns the share of as many lines as fit, so far apart, that a cache keeps.
	held := func(hash chip.SetHash, stride Key) (share float64) {
		tags := NewTags(sets*ways*64, 64, chip.Policy{Ways: ways, SetHash: hash})
		for i := range Key(sets * ways) {
			if _, evicted := tags.Fill(i*stride, false); evicted == 0 {
				share += 1.0 / (sets * ways)
			}
		}
		return share
	}
	for _, c := range []struct {
		hash        chip.SetHash
		stride      Key
		least, most float64
	}{
		{chip.Folded, 1, 1, 1}, {chip.Folded, sets, 0.9, 1}, {chip.Modulo, 1, 1, 1}, {chip.Modulo, sets, 1.0 / sets, 1.0 / sets},
		// With a Poisson count of mean 4 in each set, 80% fit.
		{chip.Scrambled, 1, 0.75, 0.86}, {chip.Scrambled, sets, 0.75, 0.86},
	} {
		if got := held(c.hash, c.stride); got < c.least || got > c.most {
			t.Errorf("%+v: it keeps %v", c, got)
		}
	}
}

func TestAPortKeepsAFractionalRate(t *testing.T) {
	port := NewPort(48)
	for range 300 {
		port.Take(0, 128)
	}
	if free := port.Free(); free < 799 || free > 800 {
		t.Errorf("38,400 bytes at 48 a cycle end at cycle %d, want 800", free)
	}
}
