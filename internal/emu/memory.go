package emu

// The flat address ranges that reach LDS and scratch.
const (
	SharedBase    = 1 << 48
	PrivateBase   = 2 << 48
	apertureBytes = 1 << 32
)

// MemoryState is the memory that a wave can reach.
type MemoryState struct{}

// memoryTemps is the memory and matrix instructions' part of Temps.
type memoryTemps struct{}

// defineMemory adds the memory and matrix instructions to t.
func defineMemory(*table) {}
