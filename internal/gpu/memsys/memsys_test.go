package memsys

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTagsEvictTheLeastRecentlyUsed(t *testing.T) {
	const ways = 4
	tags, random := NewTags(ways*64, 64, ways), rand.New(rand.NewPCG(1, 2))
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
	tags := NewTags(2*64, 64, 2)
	for key := range Key(10) {
		tags.Fill(key, key >= 2)
	}
	if tags.Peek(1) == nil || tags.Peek(9) == nil || tags.Peek(8) != nil {
		t.Errorf("the set holds %x", tags.lines)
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
