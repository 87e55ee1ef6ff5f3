//go:build !amd64

package host

import "unsafe"

// Prefetch does nothing on this architecture.
func Prefetch(unsafe.Pointer) {}

// PrefetchRegisters does nothing on this architecture.
func PrefetchRegisters(*[64]uint32, []uint16) {}
