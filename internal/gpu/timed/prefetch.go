package timed

import (
	"math/bits"
	"unsafe"

	"github.com/wavesim/wavesim/internal/host"
)

// prefetch starts to load the state that the unit's next window will use. The
// other units have pushed it out of the host's cache, and loads that are asked
// for together overlap.
func (u *unit) prefetch() {
	for i := range u.pipes {
		p := &u.pipes[i]
		for j := range p.accesses[:p.head] {
			if w := p.accesses[j].tickets[0].wave; w != nil {
				w.prefetchTiming()
			}
		}
	}
	end := u.next + u.run.window
	for i := range u.simds {
		s := &u.simds[i]
		if s.next >= end {
			continue
		}
		for asleep := uint32(s.asleep); asleep != 0; asleep &= asleep - 1 {
			if age := bits.TrailingZeros32(asleep) % maxWaveSlots; s.wakeTimes[age] < end {
				s.waves[age].prefetchTiming()
				s.waves[age].prefetchScalars()
			}
		}
	}
}

func (w *wave) prefetchTiming() {
	host.Prefetch(unsafe.Pointer(&w.timing))
	host.Prefetch(unsafe.Pointer(&w.counters))
	host.Prefetch(unsafe.Pointer(&w.counterRoom))
}

func (w *wave) prefetchScalars() {
	host.Prefetch(unsafe.Pointer(&w.issued))
	host.Prefetch(unsafe.Pointer(&w.script))
	host.Prefetch(unsafe.Pointer(&w.scriptRoom))
}
