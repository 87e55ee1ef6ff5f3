package emu

import (
	"unsafe"

	"github.com/wavesim/wavesim/internal/base/hostcache"
)

// A stride follows how far one load of one wave moves. The host's own prefetcher cannot see that among the emulator's accesses.
type stride struct {
	// step is from one execution to the next.
	last, step uintptr
	// jump is from the first execution by one wave to that by the next wave in its place.
	first, jump uintptr
	wave        int64
	jumpRepeats bool
}

const strideBits = 8

type strides [1 << strideBits]stride

func hostAddress(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

// prefetches is false of a timed wave, whose next turn is too far off for a prefetch to last.
func (w *Wave) prefetches() bool { return !w.Temps.Record }

// foresee takes the address at which m reads, and returns how far on it will do so later, or 0.
func (w *Wave) foresee(m *move, at uintptr) uintptr {
	hash := uint64(uintptr(unsafe.Pointer(w))*31+uintptr(unsafe.Pointer(m))) * 0x9e3779b97f4a7c15
	s := &w.Temps.strides[hash>>(64-strideBits)]
	if s.wave != w.Number {
		s.jumpRepeats = at-s.first == s.jump
		s.wave, s.first, s.jump = w.Number, at, at-s.first
	}
	stepRepeats := at-s.last == s.step
	s.last, s.step = at, at-s.last
	switch {
	case stepRepeats:
		return s.step
	case s.jumpRepeats:
		return s.jump
	}
	return 0
}

// anticipate starts to load what m, which has just read at the temporary offsets, will read later.
func (w *Wave) anticipate(m *move, data []byte, lane int) {
	const pageBytes = 4096
	offsets, laneBytes := &w.Temps.offsets, m.Bytes
	ahead := w.foresee(m, hostAddress(data)+uintptr(offsets[lane]))
	if ahead < hostcache.LineBytes {
		return
	}
	// What lies nearer is mostly in the cache already, and not worth asking for lane by lane.
	if ahead >= pageBytes {
		laneBytes = max(laneBytes, int(min(offsets[1]-offsets[0], hostcache.LineBytes)))
	}
	hostcache.PrefetchLanes(hostAddress(data)+ahead, offsets, laneBytes)
}
