package memsys

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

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
	// fills counts the lines that have entered, from which random replacement draws.
	fills uint32
	// reciprocal is 2⁶³ over sets, rounded up, and turn is golden if the set hash is folded.
	turn        uint32
	reciprocal  uint64
	scrambled   bool
	replacement chip.Replacement
	heedsHints  bool
	setBits     uint8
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
		lines: allocate(sets * ways), ways: uint32(ways),
		scrambled: policy.SetHash == chip.Scrambled, replacement: policy.Replacement, heedsHints: policy.Streaming != chip.Ignore,
	}
	if policy.SetHash == chip.Folded {
		t.turn = golden
	}
	t.useSets(uint32(sets))
	return t
}

// golden is 2³² over the golden ratio, whose multiples are spread most evenly.
const golden = 0x9e3779b9

func (t *Tags) set(key Key) []Line {
	first := t.first(key)
	return t.lines[first : first+int(t.ways)]
}

// first returns the place in lines of a key's set.
func (t *Tags) first(key Key) int {
	if t.scrambled {
		return int(uint32(uint64(scramble(uint32(key)))*uint64(t.sets)>>32) * t.ways)
	}
	// Consecutive lines fill the sets evenly, and with a turn for each lap, strides reach them all.
	if shift := t.setBits & 31; t.sets == 1<<shift {
		return int((uint32(key) + uint32(uint64(uint32(key)>>shift*t.turn)<<shift>>32)) & (t.sets - 1) * t.ways)
	}
	lap, _ := bits.Mul64(uint64(key)<<1, t.reciprocal)
	index := uint32(key) - uint32(lap)*t.sets + uint32(uint64(uint32(lap)*t.turn)*uint64(t.sets)>>32)
	if index >= t.sets {
		index -= t.sets
	}
	return int(index * t.ways)
}

// visit uses a line in the set from first on, or else fills it and returns the line that it evicts.
func (t *Tags) visit(first int, key Key, streaming bool) (line *Line, evicted Line, hit bool) {
	set := t.lines[first : first+int(t.ways)]
	if t.replacement == chip.LRU && !streaming {
		evicted = promote(set, uint32(key+1))
		return &set[0], evicted, evicted.key() == key
	}
	if line = t.use(set, key, streaming); line != nil {
		return line, 0, true
	}
	line, evicted = t.fill(set, key, streaming)
	return line, evicted, false
}

// narrow leaves a share of the sets in use, and moves into those the newest lines that fit.
func (t *Tags) narrow(share float64) {
	sets := max(uint32(math.Round(share*float64(uint32(len(t.lines))/t.ways))), 1)
	if sets == t.sets {
		return
	}
	before := slices.Clone(t.lines[:t.sets*t.ways])
	t.Clear()
	t.useSets(sets)
	for way := int(t.ways) - 1; way >= 0; way-- {
		for i := way; i < len(before); i += int(t.ways) {
			if old := before[i]; old != 0 {
				line, _ := t.Fill(old.key(), false)
				*line = old
			}
		}
	}
}

func (t *Tags) useSets(sets uint32) {
	t.sets, t.setBits, t.reciprocal = sets, uint8(bits.TrailingZeros32(sets)), (1<<63-1)/uint64(sets)+1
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

// place returns where the host keeps the set from first on.
func (t *Tags) place(first int) hostcache.Span { return hostcache.OfSlice(t.lines[first:][:t.ways]) }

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

func (t *Tags) copyFrom(other *Tags) {
	lines := append(t.lines[:0], other.lines...)
	*t = *other
	t.lines = lines
}
