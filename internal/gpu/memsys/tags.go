package memsys

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// Key identifies a cache line. It is the line's number folded into keyBits.
type Key uint32

const keyBits = 26

// KeyOf returns the key of the line that holds an address.
func KeyOf(addr uint64, lineBytes int) Key { return Key(fold(lineNumber(addr, lineBytes), keyBits)) }

func lineNumber(addr uint64, lineBytes int) uint64 {
	return addr >> bits.TrailingZeros(uint(lineBytes))
}

func fold(n uint64, width int) uint32 { return uint32((n + n>>width*0x2545f491) & (1<<width - 1)) }

// Line is a cache's record of one line. From the top, it holds its key plus one,
// the unfilled bit, the seams of its writes, four marks, and the low bits of the
// cycle at which its data arrives. Zero is an empty way.
type Line uint64

const (
	keyShift = 37
	// unfilled is set on a line that a store has brought in, and that has not been fetched.
	unfilled  Line = 1 << 36
	seamShift      = 32
	seams     Line = 0xf << seamShift
	markShift      = 28
	readyMask      = 1<<markShift - 1
	// horizon tells a fill that is on its way from one so old that its cycle has wrapped.
	horizon = 1 << 16
)

func (l Line) key() Key { return Key(l>>keyShift) - 1 }

// marks are the dirty quarters of a line in L2, and its readers in the Infinity Cache.
func (l Line) marks() uint8 { return uint8(l>>markShift) & 0xf }

func (l *Line) setMarks(marks uint8) { *l = *l&^(0xf<<markShift) | Line(marks)<<markShift }

// Ready returns the later of a cycle and the arrival of the line's data.
func (l Line) Ready(cycle int64) int64 {
	if wait := (int64(l) - cycle) & readyMask; wait < horizon {
		return cycle + wait
	}
	return cycle
}

// SetReady records when the line's data arrives.
func (l *Line) SetReady(cycle int64) { *l = *l&^readyMask | Line(cycle&readyMask) }

// Tags are the contents of a set-associative cache.
type Tags struct {
	// lines holds each set from the line that entered last or, under LRU, was used last.
	lines      []Line
	sets, ways uint32
	// closed counts the last ways of each set, which are empty and out of use.
	closed uint32
	// fills counts the lines that have entered, from which random replacement draws.
	fills uint32
	// reciprocal is 2⁶³ over sets, rounded up, and turn is golden if the set hash is folded.
	turn        uint32
	reciprocal  uint64
	scrambled   bool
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
	t := Tags{
		lines: allocate(sets * ways), sets: uint32(sets), ways: uint32(ways), reciprocal: (1<<63-1)/uint64(sets) + 1,
		scrambled: policy.SetHash == chip.Scrambled, replacement: policy.Replacement, heedsHints: policy.Streaming != chip.Ignore,
	}
	if policy.SetHash == chip.Folded {
		t.turn = golden
	}
	return t
}

// golden is 2³² over the golden ratio, whose multiples are spread most evenly.
const golden = 0x9e3779b9

func (t *Tags) set(key Key) []Line {
	var index uint32
	if t.scrambled {
		index = uint32(uint64(scramble(uint32(key))) * uint64(t.sets) >> 32)
	} else {
		// Consecutive lines fill the sets evenly, and with a turn for each lap, strides reach them all.
		lap, _ := bits.Mul64(uint64(key)<<1, t.reciprocal)
		if index = uint32(key) - uint32(lap)*t.sets + uint32(uint64(uint32(lap)*t.turn)*uint64(t.sets)>>32); index >= t.sets {
			index -= t.sets
		}
	}
	first := int(index * t.ways)
	return t.lines[first : first+int(t.ways-t.closed)]
}

// narrow leaves a share of the ways in use, but at least two.
func (t *Tags) narrow(share float64) {
	t.closed = t.ways - min(max(uint32(math.Round(share*float64(t.ways))), 2), t.ways)
	for end := t.ways; t.closed > 0 && end <= t.sets*t.ways; end += t.ways {
		clear(t.lines[end-t.closed : end])
	}
}

func scramble(n uint32) uint32 {
	n *= golden
	n = (n ^ n>>15) * golden
	return (n ^ n>>13) * golden
}

// use is Touch in the key's set, unless the access is streaming and so leaves a line's age alone.
func (t *Tags) use(set []Line, key Key, streaming bool) *Line {
	i := search(set, uint32(key+1))
	if i < 0 {
		return nil
	} else if i == 0 || t.replacement != chip.LRU || streaming && t.heedsHints {
		return &set[i]
	}
	line := set[i]
	copy(set[1:], set[:i])
	set[0] = line
	return &set[0]
}

// Touch returns a line and counts that as a use, or returns nil. The pointer is
// good until the next Touch or Fill.
func (t *Tags) Touch(key Key) *Line { return t.use(t.set(key), key, false) }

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
	if i := search(set, uint32(key+1)); i >= 0 {
		return &set[i]
	}
	return nil
}

// Fill adds a line that is absent, and returns it and the line it evicted.
// A streaming line may be the next to go from a full set.
func (t *Tags) Fill(key Key, streaming bool) (line *Line, evicted Line) {
	return t.fill(t.set(key), key, streaming)
}

func (t *Tags) fill(set []Line, key Key, streaming bool) (line *Line, evicted Line) {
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
	if i := search(set, uint32(key+1)); i >= 0 {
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
