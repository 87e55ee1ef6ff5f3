package emu

import (
	"unsafe"

	"github.com/wavesim/wavesim/internal/base/hostcache"
)

// strides follow how far each load of each wave moves from one execution to the
// next. The host's own prefetcher cannot see that among the emulator's accesses.
type strides [128]struct{ last, step uintptr }

// anticipate starts to load what m will read the next time, if it keeps its stride.
func (w *Wave) anticipate(m *move, data []byte, lane int) {
	t := w.Temps
	hash := uint64(uintptr(unsafe.Pointer(w))*31+uintptr(unsafe.Pointer(m))) * 0x9e3779b97f4a7c15
	s, base := &t.strides[hash>>57], uintptr(unsafe.Pointer(unsafe.SliceData(data)))
	at := base + uintptr(t.offsets[lane])
	if at-s.last == s.step && s.step != 0 {
		hostcache.PrefetchLanes(base+s.step, &t.offsets, m.Bytes)
	}
	s.last, s.step = at, at-s.last
}
