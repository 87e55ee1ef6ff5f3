// Package record defines a PC sample, its enums and the capture that gives it
// meaning. Every producer and consumer of samples shares these types.
package record

// Sample is the state of one wave, and of its SIMD's arbiter, at one moment.
// It holds no pointer, so a batch costs the garbage collector nothing.
// Capture.Fields says which parts the source carried; the others are zero.
type Sample struct {
	Timestamp             uint64 // nanoseconds, on the dispatches' clock
	ExecMask              uint64
	DispatchID            uint64
	CorrelationID         uint64
	ExternalCorrelationID uint64
	PC                    PC
	Workgroup             Dim3  // position in the grid
	Instruction           int32 // index into Capture.Instructions, or NoInstruction
	WaveCount             uint32
	PipesIssued           PipeSet // pipes for which some wave was chosen
	PipesStalled          PipeSet // pipes that refused the chosen wave
	Hardware              HardwareID
	WaveInGroup           uint8
	Issued                bool
	Type                  InstructionType // meaningful if Issued
	Reason                StallReason     // meaningful unless Issued
	DualIssueVALU         bool
	LockError             bool
	HasMemoryCounters     bool
	Memory                MemoryCounters // meaningful if HasMemoryCounters
}

// MemoryCounters are a wave's unfinished memory instructions, as gfx1250 counts them.
type MemoryCounters struct {
	Load, Store uint8 // vector memory
	BVH, Sample uint8 // ray tracing and images
	DS          uint8 // LDS
	KM          uint8 // scalar memory and messages
	Async       uint8 // transfers to and from LDS
	Tensor      uint8
	XNACK       uint8 // accesses whose addresses are not yet translated
}

// NoInstruction is the Instruction of a sample taken in unknown code.
const NoInstruction = -1

// PC is a place in a loaded code object. In unknown code, CodeObject is 0 and
// Offset is the raw address.
type PC struct {
	CodeObject uint64
	Offset     uint64 // bytes from the code object's LoadBase
}

// Dim3 is a size or a position in a grid.
type Dim3 struct {
	X uint32 `json:"x"`
	Y uint32 `json:"y"`
	Z uint32 `json:"z"`
}

// HardwareID says where on the chip a wave ran.
type HardwareID struct {
	Chiplet       uint8
	ShaderEngine  uint8 // within the chiplet
	ShaderArray   uint8
	CU            uint8 // the WGP on RDNA
	SIMD          uint8
	WaveSlot      uint8
	WorkgroupSlot uint8 // not the position in the grid
	Pipe          uint8 // of the command processor
	Queue         uint8
	MicroEngine   uint8
	VM            uint8
}

// Fields is a set of the optional parts of a Sample. Timestamp, ExecMask,
// DispatchID, CorrelationID and Instruction are in every source.
type Fields uint8

// The optional parts of a Sample.
const (
	// FieldStall is Issued, Type, Reason and WaveCount.
	FieldStall Fields = 1 << iota
	// FieldPC is PC.
	FieldPC
	// FieldPlace is Hardware, Workgroup, WaveInGroup and ExternalCorrelationID.
	FieldPlace
	// FieldArbiter is PipesIssued, PipesStalled, DualIssueVALU and HasMemoryCounters.
	FieldArbiter
	// FieldLockError is LockError, which ROCm 7.15 added.
	FieldLockError
	// FieldMemoryCounters is Memory.
	FieldMemoryCounters
)

// Has reports whether every field of want is in the set.
func (f Fields) Has(want Fields) bool { return f&want == want }
