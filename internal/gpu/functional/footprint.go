package functional

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/emu/memory"
)

// A Footprint counts a sample of the cache lines that a workgroup touches.
type Footprint struct {
	// Reached[i] counts those that are touched in the first 1/2ⁱ of the longest wave.
	Reached [12]int64
	// InUse[i] counts those that are touched over fewer than 2ⁱ instructions of a wave, but not fewer than half that.
	InUse [24]int64
}

// Footprints are worked out from one in sixteen lines of this size.
const sampledLineBytes = 128

func appendSampled(addresses []uint64, lines []memory.Line) []uint64 {
	const golden, sampledBits = 0x9e3779b97f4a7c15, 4
	for _, line := range lines {
		if line.Addr()*golden>>(64-sampledBits) == 0 {
			addresses = append(addresses, line.Addr())
		}
	}
	return addresses
}

// lineUses holds, for cache lines, the fewest and the most instructions after which any wave touched them.
type lineUses map[uint64]struct{ first, last int64 }

func (u lineUses) add(addr uint64, executed int64) {
	const mostLines = 1 << 16
	use, known := u[addr]
	if !known {
		use.first = executed
	}
	if known || len(u) < mostLines {
		use.first, use.last = min(use.first, executed), max(use.last, executed)
		u[addr] = use
	}
}

func (u lineUses) footprint(longest int64) (f Footprint) {
	for _, use := range u {
		for i := 0; i < len(f.Reached) && use.first <= longest>>i; i++ {
			f.Reached[i]++
		}
		f.InUse[min(bits.Len64(uint64(use.last-use.first)), len(f.InUse)-1)]++
	}
	return f
}
