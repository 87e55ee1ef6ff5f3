//go:build amd64 || arm64

package hostcache

import "math/bits"

// Prefetch starts to load spans. Loads that are asked for together overlap.
//
//go:noescape
func Prefetch(spans ...Span)

// PrefetchLanes starts to load a line at base plus some of the offsets: enough
// of them if the lanes, of laneBytes each, lie in runs of a line or more.
func PrefetchLanes(base uintptr, offsets *[64]uint32, laneBytes int) {
	prefetchEvery(base, offsets, LineBytes>>(bits.Len(uint(laneBytes-1))&7))
}

//go:noescape
func prefetchEvery(base uintptr, offsets *[64]uint32, step int)
