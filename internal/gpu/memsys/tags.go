package memsys

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// Key identifies a cache line. It is the line's number folded into 30 bits.
type Key uint32

const keyBits = 30

// KeyOf returns the key of the line that holds an address.
func KeyOf(addr uint64, lineBytes int) Key {
	line := addr >> bits.TrailingZeros(uint(lineBytes))
	return Key((line + line>>keyBits*0x2545f491) & (1<<keyBits - 1))
}

// Line is a cache's record of one line: its key plus one, a dirty bit, and the
// low bits of the cycle at which its data arrives. Zero is an empty way.
type Line uint64

const (
	dirty    Line = 1 << 32
	keyShift      = 33
	// horizon tells a fill that is on its way from one so old that its cycle has wrapped.
	horizon = 1 << 24
)

func (l Line) key() Key { return Key(l>>keyShift) - 1 }

// Ready returns the later of a cycle and the arrival of the line's data.
func (l Line) Ready(cycle int64) int64 {
	if wait := uint32(l) - uint32(cycle); wait < horizon {
		return cycle + int64(wait)
	}
	return cycle
}

// SetReady records when the line's data arrives.
func (l *Line) SetReady(cycle int64) { *l = *l>>32<<32 | Line(uint32(cycle)) }

// Tags are the contents of a set-associative cache.
type Tags struct {
	// lines holds each set from the line that entered last or, under LRU, was used last.
	lines      []Line
	sets, ways uint32
	// fills counts the lines that have entered, from which random replacement draws.
	fills uint32
	// foldBits is the step in which higher bits of a key join the number of its set.
	foldBits    uint8
	replacement chip.Replacement
	heedsHints  bool
}

// NewTags returns an empty cache.
func NewTags(bytes, lineBytes int, policy chip.Policy) Tags {
	return newTags(bytes, lineBytes, policy, hostcache.Make[Line])
}

func newTags(bytes, lineBytes int, policy chip.Policy, allocate func(int) []Line) Tags {
	lines := max(bytes/lineBytes, 1)
	ways := min(policy.Ways, lines)
	sets := lines / ways
	foldBits := keyBits
	if policy.SetHash == chip.Folded {
		foldBits = max(bits.Len(uint(sets-1)), 1)
	}
	return Tags{
		lines: allocate(sets * ways), sets: uint32(sets), ways: uint32(ways),
		foldBits: uint8(foldBits), replacement: policy.Replacement, heedsHints: policy.Streaming == chip.EvictFirst,
	}
}

// set may mix in higher bits, so that power-of-two strides reach all sets while
// consecutive lines still fill them evenly.
func (t *Tags) set(key Key) []Line {
	k := uint32(key)
	_, index := divide(k+k>>t.foldBits+k>>t.foldBits>>t.foldBits, t.sets)
	return t.lines[index*t.ways:][:t.ways]
}

// Touch returns a line and counts that as a use, or returns nil. The pointer is
// good until the next Touch or Fill.
func (t *Tags) Touch(key Key) *Line {
	set, tag := t.set(key), Line(key+1)
	for i, line := range set {
		if line>>keyShift == tag {
			if i == 0 || t.replacement != chip.LRU {
				return &set[i]
			}
			copy(set[1:], set[:i])
			set[0] = line
			return &set[0]
		} else if line == 0 {
			break
		}
	}
	return nil
}

// Place returns where the host keeps the set of a line.
func (t *Tags) Place(key Key) hostcache.Span { return hostcache.OfSlice(t.set(key)) }

// All returns where the host keeps the tags, if they are few enough to prefetch.
func (t *Tags) All() hostcache.Span {
	const few = 512
	if len(t.lines) > few {
		return 0
	}
	return hostcache.OfSlice(t.lines)
}

// Peek is Touch without counting a use.
func (t *Tags) Peek(key Key) *Line {
	set := t.set(key)
	for i := range set {
		if set[i].key() == key {
			return &set[i]
		}
	}
	return nil
}

// Fill adds a line that is absent, and returns it and the line it evicted.
// A streaming line may be the next to go from a full set.
func (t *Tags) Fill(key Key, streaming bool) (line *Line, evicted Line) {
	set := t.set(key)
	victim := len(set) - 1
	if t.replacement == chip.Random && set[victim] != 0 {
		t.fills++
		victim = int(rand.NewPCG(uint64(key), uint64(t.fills)).Uint64() % uint64(len(set)))
	}
	evicted = set[victim]
	if streaming && t.heedsHints && evicted != 0 {
		line = &set[victim]
	} else {
		copy(set[1:], set[:victim])
		line = &set[0]
	}
	*line = Line(key+1) << keyShift
	return line, evicted
}

// Drop removes a line, if it is there.
func (t *Tags) Drop(key Key) {
	set := t.set(key)
	if i := slices.IndexFunc(set, func(l Line) bool { return l.key() == key }); i >= 0 {
		copy(set[i:], set[i+1:])
		set[len(set)-1] = 0
	}
}

// Settle makes every line's data present from cycle 0.
func (t *Tags) Settle() {
	for i := range t.lines {
		t.lines[i].SetReady(0)
	}
}

// Clear empties the cache.
func (t *Tags) Clear() { clear(t.lines) }
