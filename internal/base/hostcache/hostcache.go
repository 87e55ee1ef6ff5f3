// Package hostcache helps the simulator's large state through the host's own caches.
// Nothing here changes a result.
package hostcache

import "unsafe"

const (
	hugePageBytes = 2 << 20
	// An Arena's blocks grow from the first size up to the last.
	firstBlockBytes, lastBlockBytes = 64 << 10, 16 << 20
)

// Make is make([]T, n), on huge pages where the host has them. A chip's state is
// visited round and round, and spans more small pages than the host can keep mapped.
func Make[T any](n int) []T {
	s := make([]T, n)
	if bytes := n * int(unsafe.Sizeof(*new(T))); bytes >= 2*hugePageBytes {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), bytes))
	}
	return s
}

// Adopt asks for huge pages under memory from another allocator. If it is fresh, that
// also spares most of the faults of writing it.
func Adopt(memory []byte) {
	if len(memory) >= 2*hugePageBytes {
		adviseHugePages(memory[-uintptr(unsafe.Pointer(&memory[0]))%hugePageBytes:])
	}
}

// An Arena hands out slices that lie side by side. The zero Arena is ready to use.
type Arena[T any] struct {
	rest       []T
	blockBytes int
}

// Take returns n zero values.
func (a *Arena[T]) Take(n int) []T {
	if len(a.rest) < n {
		a.blockBytes = min(max(4*a.blockBytes, firstBlockBytes), lastBlockBytes)
		a.rest = Make[T](max(a.blockBytes/int(unsafe.Sizeof(*new(T))), n))
	}
	taken := a.rest[:n:n]
	a.rest = a.rest[n:]
	return taken
}
