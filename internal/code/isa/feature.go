package isa

import "strings"

// A family is the processors that share a column of the features.
type family uint8

const (
	noFamily family = iota
	family6
	family7
	family8
	family9
	family90a
	family942
	family950
	family10
	family11
	family115
	family12
	family125
	numFamilies = iota - 1
)

// A Feature is something that some processors have. Code asks for one, and never for a generation.
type Feature struct {
	has uint16 // a bit for each family
}

// featureRows holds every row below, for the test that none leaves a question open.
var featureRows []string

// feature reads a row: x if a family has it, - if not, and ? if nothing asks, as
// none of the family's code runs. A new family needs its answer in every row.
func feature(row string) (f Feature) {
	featureRows = append(featureRows, row)
	for column, mark := range strings.Fields(row) {
		if mark == "x" {
			f.has |= 1 << (family6 + family(column))
		}
	}
	return f
}

// The kernel descriptor, and what a wave starts with.
var (
	// gfx                         6  7  8  9  90a  942  950  10  11  115  12  125
	Descriptor          = feature("x  x  x  x  x    x    x    x   x   x    x   x") // the fields that all have
	AGPRs               = feature("-  -  -  -  x    x    x    -   -   -    -   -") // carved out of the VGPR file, with matrix instructions
	KernargPreload      = feature("-  -  -  -  x    x    x    -   -   -    -   x")
	ThreadGroupSplit    = feature("-  -  -  -  x    x    x    -   -   -    -   -")
	BufferScratch       = feature("x  x  x  x  x    -    -    x   -   -    -   -") // the kernel sets its scratch up
	ArchitectedScratch  = feature("-  -  -  -  -    x    x    -   x   x    x   x") // the hardware does
	FlatScratchSGPRs    = feature("-  x  x  x  x    -    -    x   -   -    -   -") // a kernel may reserve them
	XNACKMaskDirective  = feature("-  -  x  x  x    x    x    x   x   x    x   x")
	XNACKMaskSGPRs      = feature("-  -  x  x  x    -    -    -   -   -    -   -") // they come before flat_scratch
	FixedExtraSGPRs     = feature("-  -  -  -  -    x    x    -   -   -    -   -") // six follow the kernel's own
	SGPRs104            = feature("x  x  -  -  -    -    -    -   -   -    -   -") // with the extra ones
	CountedSGPRs        = feature("x  x  x  x  x    x    x    -   -   -    -   -") // a wave gets only as many as it asks for
	Wave32              = feature("-  -  -  -  -    -    -    x   x   x    x   x")
	Wave64              = feature("x  x  x  x  x    x    x    x   x   x    x   -")
	WorkgroupProcessors = feature("-  -  -  -  -    -    -    x   x   x    x   -") // a workgroup may spread over two compute units
	SharedVGPRs         = feature("-  -  -  -  -    -    -    x   x   x    -   -")
	FP16Overflow        = feature("-  -  -  x  x    x    x    x   x   x    x   x")
	PackedWorkItemIDs   = feature("-  -  -  -  x    x    x    -   x   x    x   x") // all three in v0
	InstructionPrefetch = feature("-  -  -  -  -    -    -    -   x   x    -   -") // and the other fields of gfx11's RSRC3
	WaveIDInGroupInfo   = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x")
	PreloadHeader       = feature("-  -  -  -  x    x    x    -   -   -    -   -") // 256 bytes of code load the arguments where firmware does not
	IEEEMode            = feature("x  x  x  x  x    x    x    x   x   x    -   -") // and DX10_CLAMP, as bits of MODE
	LongPrefetch        = feature("-  -  -  -  -    -    -    -   -   -    x   x") // and the other fields that gfx12 added
	ImageOpFlag         = feature("-  -  -  -  -    -    -    -   x   x    x   x")
	IDsInTrapRegisters  = feature("-  -  -  -  -    -    -    -   -   -    x   x") // those of the workgroup and the wave
	HighVGPRs           = feature("-  -  -  -  -    -    -    -   -   -    -   x") // up to 1,024, through s_set_vgpr_msb
	FewUserSGPRs        = feature("x  x  x  x  x    x    x    x   x   x    x   -") // fewer than 32
	NamedBarriers       = feature("-  -  -  -  -    -    -    -   -   -    -   x") // and the other fields that gfx1250 added
)

// Encodings and syntax.
var (
	// gfx                          6  7  8  9  90a  942  950  10  11  115  12  125
	AlignedVGPRs         = feature("?  ?  ?  -  x    x    x    ?   -   -    -   x") // a range starts at an even register
	LDSDirect            = feature("?  ?  ?  x  -    -    -    ?   x   x    x   -") // as a source
	VOP3Literal          = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x")
	VOP3DPP              = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x")
	DPP64                = feature("?  ?  ?  -  x    x    x    ?   -   -    -   -")
	LegacyBoundCtrl      = feature("?  ?  ?  x  x    x    x    ?   -   -    -   -") // bound_ctrl:0 sets the bit too
	WideVOP1Range        = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x") // VOP1 starts at 0x180 in VOP3, not 0x140
	NullRegister         = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x") // it swaps codes with m0, and means off
	SGPRs106             = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x")
	TwoConstantBuses     = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x")
	ScopeBits            = feature("?  ?  ?  -  -    x    x    ?   -   -    -   -") // sc0, sc1 and nt for glc, scc and slc
	WideMessageIDs       = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x")
	UnifiedBufferFormats = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x")
	DualSourceExports    = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x")
	InterpolationInVALU  = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x")
	LegacyCompareNames   = feature("?  ?  ?  x  x    x    x    ?   -   -    -   -") // v_cmp_tru for v_cmp_t
	ScalarDPPSource      = feature("?  ?  ?  -  -    -    -    ?   -   x    x   x") // VOP3's src1 may be one beside DPP
	WholeRegisterNames   = feature("?  ?  ?  -  -    -    -    ?   -   -    x   x") // LLVM writes v1 for v1.l
	Literal64            = feature("?  ?  ?  -  -    -    -    ?   -   -    -   x")
	SharedDualSources    = feature("?  ?  ?  -  -    -    -    ?   -   -    -   x") // both halves of VOPD may read one VGPR
	FreeDualMoves        = feature("?  ?  ?  -  -    -    -    ?   -   -    x   x") // two moves may read one bank
)

// What instructions compute.
var (
	// gfx                           6  7  8  9  90a  942  950  10  11  115  12  125
	FP8FNUZ               = feature("?  ?  ?  -  -    x    -    ?   -   -    -   -") // the 8-bit floats are FNUZ, not OCP
	FlushedHalfProducts   = feature("?  ?  ?  -  x    -    -    ?   -   -    -   -") // dot and matrix products flush 16-bit denormals
	FlushedAtomicF32      = feature("?  ?  ?  -  x    -    -    ?   -   -    -   -")
	KeptHighHalves        = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x") // every 16-bit result leaves the other half alone
	PackedInlineConstants = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x") // outside VOP3P, one serves both halves
	NegatingF64Matrix     = feature("?  ?  ?  -  -    x    x    ?   -   -    -   -") // blgp holds negations
	BufferRangeSelect     = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x") // the descriptor picks the range check
	HalfWavePermute       = feature("?  ?  ?  -  -    -    -    ?   x   x    -   -") // ds_permute stays within 32 lanes
	RowShareForBroadcast  = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x") // what the reserved row_bcast:15 does
	WideM0ForLDS          = feature("?  ?  ?  -  -    -    x    ?   -   -    -   -") // 18 bits address LDS
	IndexAndSkipModes     = feature("?  ?  ?  x  x    x    x    ?   -   -    -   -") // in MODE
	SplitHardwareID       = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x") // HW_ID1 and HW_ID2, with gfx11's other registers
	XCCID                 = feature("?  ?  ?  -  -    x    x    ?   -   -    -   -")
	WideShaderCycles      = feature("?  ?  ?  -  -    -    -    ?   -   -    x   x") // and gfx12's other hardware registers
	UnrepeatedWMMA        = feature("?  ?  ?  -  -    -    -    ?   -   -    x   x") // each element of A and B is in one lane only
	SignedVectorOffsets   = feature("?  ?  ?  -  -    -    -    ?   -   -    -   x") // beside a scalar base
	RepeatedPackedScalars = feature("?  ?  ?  -  -    -    -    ?   -   -    -   x") // one dword serves both halves of packed f32
	WideWMMA              = feature("?  ?  ?  -  -    -    -    ?   -   -    -   x") // a lane holds runs of eight elements
	E5M3ForClamp          = feature("?  ?  ?  -  -    -    -    ?   -   -    -   x") // in conversions of fp8
	FlatScratchBase       = feature("?  ?  ?  -  -    -    -    ?   -   -    -   x") // a flat address of scratch holds the lane
	WideBufferResources   = feature("?  ?  ?  -  -    -    -    ?   -   -    -   x") // 57 bits of address and 45 of size
)

// Order and timing.
var (
	// gfx                     6  7  8  9  90a  942  950  10  11  115  12  125
	StoreCounter    = feature("-  -  -  -  -    -    -    x   x   x    x   x") // stores count apart from loads
	SplitCounters   = feature("-  -  -  -  -    -    -    -   -   -    x   x") // each has its own s_wait
	SplitBarriers   = feature("-  -  -  -  -    -    -    -   -   -    x   x") // a wave signals, and waits later
	AsyncTransfers  = feature("?  ?  ?  -  -    -    -    ?   -   -    -   x") // between memory and LDS, with a counter of their own
	WaveCountBySIMD = feature("?  ?  ?  -  -    -    -    ?   -   -    x   x") // in a sample
	SampledCounters = feature("-  -  -  -  -    -    -    -   -   -    -   x") // a sample has the wave's, and five bits for its workgroup
	ScalarJumps     = feature("?  ?  ?  -  -    -    -    ?   -   -    -   x") // a jump takes the scalar pipe
	InOrderFlat     = feature("?  ?  ?  -  -    -    -    ?   x   x    x   x") // FLAT lowers both of its counters in its turn
	SoftwareHazards = feature("?  ?  ?  x  x    x    x    ?   -   -    -   -") // s_nop, not an interlock, waits for a matrix result
	VALUWaitStates  = feature("?  ?  ?  -  -    -    -    ?   -   -    x   x") // v_nop waits for a matrix result
	OverlappingVALU = feature("?  ?  ?  -  -    -    -    ?   -   -    -   x") // it runs beside matrix and transcendental instructions, with no interlock
	XDLMatrix       = feature("?  ?  ?  -  -    x    x    ?   -   -    -   -") // all but f32 and f64 products run at twice the rate
	SlowF64Matrix   = feature("?  ?  ?  -  -    -    x    ?   -   -    -   -")
	RefusingPipes   = feature("?  ?  ?  x  x    x    x    ?   -   -    -   -") // the arbiter chooses a wave for a pipe that is busy
)
