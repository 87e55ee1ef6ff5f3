package emu

import "github.com/wavesim/wavesim/internal/memory"

// The flat address ranges that reach LDS and scratch.
const (
	SharedBase    = memory.SharedAperture
	PrivateBase   = memory.PrivateAperture
	apertureBytes = memory.ApertureSpan
)

// MemoryState is the memory that a wave can reach. The scheduler sets it.
type MemoryState struct {
	// View is global memory as the wave's compute unit sees it.
	View *memory.View
	// LDS is the workgroup's local memory, which its waves share.
	LDS     []byte
	Scratch memory.Scratch
}

// memoryTemps is the memory and matrix instructions' part of Temps.
type memoryTemps struct {
	// Record makes every memory instruction describe itself in Access.
	Record bool
	Access memory.Access
}

// defineMemory adds the memory and matrix instructions to t.
func defineMemory(*table) {}
