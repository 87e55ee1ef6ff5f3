package host

import "unsafe"

// Prefetch starts to load two cache lines.
//
//go:noescape
func Prefetch(at unsafe.Pointer)

// PrefetchRegisters starts to load the vector registers at those indices.
//
//go:noescape
func PrefetchRegisters(first *[64]uint32, indices []uint16)
