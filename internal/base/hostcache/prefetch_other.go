//go:build !amd64 && !arm64

package hostcache

// Prefetch does nothing on this architecture.
func Prefetch(...Span) {}

// PrefetchLanes does nothing on this architecture.
func PrefetchLanes(uintptr, *[64]uint32, int) {}
