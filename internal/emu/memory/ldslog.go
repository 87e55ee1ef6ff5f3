package memory

import (
	"cmp"
	"errors"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/wavesim/wavesim/internal/emu/loadstore"
)

// ErrLDSOrder says that a workgroup's results may depend on when its LDS
// accesses happen, so that they must be run in the order of simulated time.
var ErrLDSOrder = errors.New("LDS accesses that no barrier or wait separates were run out of order")

const (
	// A log is compacted when it has so many entries, and keeps so many patterns. Further accesses count as spans.
	firstCompaction, maxPatterns = 1024, 256
	// recentEntries is how far back a span looks for one to join: a loop walks a few arrays at once.
	recentEntries = 4
	noPattern     = -1
)

// An LDSLog holds what one workgroup's waves have done to LDS since their last
// barrier. It proves cheaply that their order did not matter, which lets the
// emulator run one wave far ahead of another. Unlike an LDSCheck it names no
// culprit, and may suspect a race where there is none.
type LDSLog struct {
	// Exact logs the lanes of every access. Otherwise only stores keep theirs,
	// and the rest count as the span from their first byte to their last.
	Exact bool

	entries   []ldsEntry
	patterns  []ldsPattern
	compactAt int
	// waves has a bit for each wave with an entry.
	waves         uint64
	writes, flags bool
	// inFlight holds, for each wave, the loads to LDS that no wait has covered.
	inFlight      [][]ldsTransfer
	live, arrived int
	stopped       bool
	// ahead is what the waves that have arrived may do before their next barrier.
	ahead LDSUses
	idle  bool
}

// An LDSUse is how an access meets those of other waves.
type LDSUse uint8

// The uses. Atomics take effect in any order, and a wave that asks one for its
// old value expects any order. So only stores and blind updates can surprise a load.
const (
	LDSStore LDSUse = iota
	LDSUpdate
	LDSLoad
	LDSExchange
)

// LDSUses is a set, with a bit for each LDSUse.
type LDSUses uint8

// AllLDSUses holds every use.
const AllLDSUses LDSUses = 1<<(LDSExchange+1) - 1

func (u LDSUses) mayClash() bool {
	const updateAndLoad = 1<<LDSUpdate | 1<<LDSLoad
	return u&(1<<LDSStore) != 0 || u&updateAndLoad == updateAndLoad
}

// An ldsEntry is the bytes from low to high, or those of them that a pattern picks.
type ldsEntry struct {
	low, high uint32
	// value is what a store of all lanes to one word left there, if isFlag is set.
	value   uint32
	pattern int16
	wave    uint8
	use     LDSUse
	isFlag  bool
}

// An ldsPattern is the lanes of an access, each of size bytes. The lowest lies at origin.
type ldsPattern struct {
	offsets      [64]uint32
	lanes, hash  uint64
	origin, size uint32
}

// An ldsTransfer is a load to LDS. Its number counts the wave's loads.
type ldsTransfer struct {
	low, high, number uint32
}

// An LDSAccess is size bytes at each of the offsets of some lanes.
type LDSAccess struct {
	Wave    int
	Use     LDSUse
	Size    int
	Lanes   uint64
	Offsets *[64]uint32
}

// Reset readies l for a new workgroup, whose waves may do some things before their first barrier.
func (l *LDSLog) Reset(waves int, ahead LDSUses) {
	l.inFlight = slices.Grow(l.inFlight[:0], waves)[:waves]
	for i := range l.inFlight {
		l.inFlight[i] = l.inFlight[i][:0]
	}
	l.live, l.stopped, l.ahead = waves, false, ahead
	l.startPhase()
}

// Stop gives up on a workgroup whose results no longer count.
func (l *LDSLog) Stop() { l.stopped, l.idle = true, true }

// Listens reports whether accesses need to be logged. They need not where they
// cannot clash, as when all only load. A nil log never listens.
func (l *LDSLog) Listens() bool { return l != nil && !l.idle }

func (l *LDSLog) startPhase() {
	l.entries, l.patterns, l.compactAt, l.arrived = l.entries[:0], l.patterns[:0], firstCompaction, 0
	l.waves, l.writes, l.flags = 0, false, false
	for wave, transfers := range l.inFlight {
		for _, t := range transfers {
			l.append(&ldsEntry{low: t.low, high: t.high, pattern: noPattern, wave: uint8(wave), use: LDSStore})
		}
	}
	l.idle, l.ahead = l.stopped || !l.writes && !l.ahead.mayClash(), 0
}

// Add logs an access at each of some distances from its offsets. It reports
// false if that meets one of the wave's own loads to LDS on its way.
func (l *LDSLog) Add(a LDSAccess, distances ...uint32) bool {
	e := ldsEntry{pattern: noPattern, wave: uint8(a.Wave), use: a.Use}
	low, high := a.Offsets[0], a.Offsets[(bits.Len64(a.Lanes)-1)&63]
	if exact := l.Exact || a.Use == LDSStore; !exact || !loadstore.IsRamp(a.Offsets, a.Lanes, a.Size) {
		if low, high = loadstore.Span(a.Offsets, a.Lanes); exact && low != high {
			e.pattern = l.patternOf(a, low)
		}
	}
	for _, distance := range distances {
		e.low, e.high = low+distance, high+distance+uint32(a.Size)
		for _, t := range l.inFlight[a.Wave] {
			if t.low < e.high && e.low < t.high && l.touches(&e, t) {
				return false
			}
		}
		l.append(&e)
	}
	return true
}

// AddFlag logs a store of one value to one word. Waves that agree on it do not race.
func (l *LDSLog) AddFlag(wave int, offset uint32, size int, value uint32) {
	l.flags = true
	l.append(&ldsEntry{low: offset, high: offset + uint32(size), value: value, isFlag: true, pattern: noPattern, wave: uint8(wave), use: LDSStore})
}

// AddTransfer logs a load to LDS, which may write at any time until a wait covers its number.
func (l *LDSLog) AddTransfer(a LDSAccess, number uint32) {
	low, high := loadstore.Span(a.Offsets, a.Lanes)
	t := ldsTransfer{low, high + uint32(a.Size), number}
	l.inFlight[a.Wave] = append(l.inFlight[a.Wave], t)
	l.append(&ldsEntry{low: t.low, high: t.high, pattern: noPattern, wave: uint8(a.Wave), use: LDSStore})
}

// Cover ends the wave's loads to LDS that have at least count loads after them, the newest being number.
func (l *LDSLog) Cover(wave int, number, count uint32) {
	l.inFlight[wave] = slices.DeleteFunc(l.inFlight[wave], func(t ldsTransfer) bool { return number-t.number >= count })
}

// Arrive counts a wave that reaches a barrier, and may do some things before its
// next. Like Leave, it reports false if that completes a phase which may have had a race.
func (l *LDSLog) Arrive(ahead LDSUses, judge *LDSJudge) bool {
	l.arrived, l.ahead = l.arrived+1, l.ahead|ahead
	return l.endPhaseIfComplete(judge)
}

// Leave counts a wave that ends.
func (l *LDSLog) Leave(judge *LDSJudge) bool {
	l.live--
	return l.endPhaseIfComplete(judge)
}

func (l *LDSLog) endPhaseIfComplete(judge *LDSJudge) bool {
	if l.arrived < l.live {
		return true
	}
	if l.MayRace(judge) {
		return false
	}
	l.startPhase()
	return true
}

// MayRace reports whether the order of the accesses since the last barrier may matter.
func (l *LDSLog) MayRace(judge *LDSJudge) bool {
	return l.writes && l.waves&(l.waves-1) != 0 && !l.stopped && judge.mayRace(l)
}

func (l *LDSLog) append(e *ldsEntry) {
	l.waves, l.writes = l.waves|1<<(e.wave%64), l.writes || e.use <= LDSUpdate
	for i := len(l.entries) - 1; i >= max(len(l.entries)-recentEntries, 0); i-- {
		if recent := &l.entries[i]; recent.adjoins(e) && recent.absorb(e) {
			return
		}
	}
	// Copying the whole entry would wait for the stores that have just set its fields.
	l.entries = append(l.entries, ldsEntry{})
	last := &l.entries[len(l.entries)-1]
	last.low, last.high, last.value, last.pattern = e.low, e.high, e.value, e.pattern
	last.wave, last.use, last.isFlag = e.wave, e.use, e.isFlag
	if len(l.entries) == l.compactAt {
		l.compact()
	}
}

func (e *ldsEntry) adjoins(other *ldsEntry) bool {
	return e.wave == other.wave && e.use == other.use && e.low <= other.high && other.low <= e.high
}

// absorb makes e stand for an adjoining entry too, if it can without covering any further byte.
func (e *ldsEntry) absorb(other *ldsEntry) bool {
	if e.pattern != noPattern || other.pattern != noPattern || e.isFlag || other.isFlag {
		return e.low == other.low && *e == *other
	}
	e.low, e.high = min(e.low, other.low), max(e.high, other.high)
	return true
}

// compact bounds the log of a long loop without a barrier.
func (l *LDSLog) compact() {
	for i := range l.entries {
		l.entries[i].isFlag = false // a counter would leave an entry for each of its values
	}
	slices.SortFunc(l.entries, func(a, b ldsEntry) int {
		return cmp.Or(int(a.wave)-int(b.wave), int(a.use)-int(b.use), int(a.pattern)-int(b.pattern), int(a.low)-int(b.low))
	})
	kept := l.entries[:1]
	for _, e := range l.entries[1:] {
		if last := &kept[len(kept)-1]; !last.adjoins(&e) || !last.absorb(&e) {
			kept = append(kept, e)
		}
	}
	l.entries, l.compactAt = kept, max(l.compactAt, 2*len(kept))
}

var patternSeed = maphash.MakeSeed()

func (l *LDSLog) patternOf(a LDSAccess, origin uint32) int16 {
	for i := len(l.patterns) - 1; i >= max(len(l.patterns)-recentEntries, 0); i-- {
		if p := &l.patterns[i]; p.lanes == a.Lanes && p.size == uint32(a.Size) && loadstore.IsShifted(a.Offsets, &p.offsets, origin-p.origin, a.Lanes) {
			return int16(i)
		}
	}
	if len(l.patterns) == maxPatterns {
		return noPattern
	}
	l.patterns = slices.Grow(l.patterns, 1)[:len(l.patterns)+1]
	p := &l.patterns[len(l.patterns)-1]
	p.offsets, p.lanes, p.origin, p.size = *a.Offsets, a.Lanes, origin, uint32(a.Size)
	p.hash = mix(mix(maphash.Bytes(patternSeed, loadstore.Bytes(&p.offsets)[:4*bits.Len64(a.Lanes)]), a.Lanes), uint64(a.Size))
	return int16(len(l.patterns) - 1)
}

// eachRun calls visit with the runs of bytes of an entry until it returns true, and reports whether it did.
func (l *LDSLog) eachRun(e *ldsEntry, visit func(low, high uint32) bool) bool {
	if e.pattern == noPattern {
		return visit(e.low, e.high)
	}
	p := &l.patterns[e.pattern]
	for lanes := p.lanes; lanes != 0; lanes &= lanes - 1 {
		if low := e.low + p.offsets[bits.TrailingZeros64(lanes)&63] - p.origin; visit(low, low+p.size) {
			return true
		}
	}
	return false
}

func (l *LDSLog) touches(e *ldsEntry, t ldsTransfer) bool {
	return l.eachRun(e, func(low, high uint32) bool { return t.low < high && low < t.high })
}
