package loadstore

import "github.com/wavesim/wavesim/internal/emu/lanes"

func locate(offsets, low, high *Vec, delta uint64, limit uint32, mask uint64) uint64 {
	if lanes.Selected == lanes.Portable {
		return locatePortable(offsets, low, high, delta, limit, mask)
	}
	return locateNEON(offsets, low, high, delta, limit) & mask
}

func bound(offsets, addresses *Vec, delta, limit uint32, mask uint64) uint64 {
	if lanes.Selected == lanes.Portable {
		return boundPortable(offsets, addresses, delta, limit, mask)
	}
	return boundNEON(offsets, addresses, delta, limit) & mask
}

func matching(offsets, pattern *Vec, origin uint32) uint64 {
	if lanes.Selected == lanes.Portable {
		return matchingPortable(offsets, pattern, origin)
	}
	return matchNEON(offsets, pattern, origin)
}

//go:noescape
func locateNEON(offsets, low, high *Vec, delta uint64, limit uint32) uint64

//go:noescape
func boundNEON(offsets, addresses *Vec, delta, limit uint32) uint64

//go:noescape
func matchNEON(offsets, pattern *Vec, origin uint32) uint64
