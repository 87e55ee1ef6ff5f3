package functional

import "github.com/wavesim/wavesim/internal/emu/memory"

// Footprints are worked out from one in SampledLines lines of SampledLineBytes.
const SampledLines, SampledLineBytes = 16, 128

func appendSampled(addresses []uint64, lines []memory.Line) []uint64 {
	const golden = 0x9e3779b97f4a7c15
	for _, line := range lines {
		if line.Addr()*golden < 1<<64/SampledLines {
			addresses = append(addresses, line.Addr())
		}
	}
	return addresses
}

// A Footprint holds a sample of the cache lines that a workgroup touches, by their addresses.
type Footprint map[uint64]Use

// A Use is the fewest and the most instructions after which any wave touched a line.
type Use struct{ First, Last int64 }

func (f Footprint) add(addr uint64, executed int64) {
	const mostLines = 1 << 14
	if use, known := f[addr]; known {
		f[addr] = Use{min(use.First, executed), max(use.Last, executed)}
	} else if len(f) < mostLines {
		f[addr] = Use{executed, executed}
	}
}
