package isa

// Kind says where an operand's value lives.
type Kind uint8

// The kinds of operand.
const (
	None    Kind = iota // absent, or written "off"
	SGPR                // Reg is 0..127: s0 upwards, or one of the named scalar registers
	VGPR                // Reg is 0..255, unless ExtendVGPRs has extended it
	AGPR                // Reg is 0..255
	Inline              // an inline constant: Bits is its value, Reg its source code
	Literal             // a constant in the instruction stream: Bits is its value
	Special             // Reg is one of the Src constants
)

// Scalar registers with names. The numbers are the same on every target,
// although gfx11 encodes m0 and null the other way round.
const (
	FlatScratchLo = 102 // gfx9 only; s102 on gfx11
	FlatScratchHi = 103
	XnackMaskLo   = 104 // gfx9 only; s104 on gfx11
	XnackMaskHi   = 105
	VCCLo         = 106
	VCCHi         = 107
	TTMP0         = 108 // sixteen trap temporaries
	M0            = 124
	Null          = 125 // reads as zero and drops writes, at any width
	ExecLo        = 126
	ExecHi        = 127
)

// Read-only sources, of kind Special.
const (
	SrcFlatScratchBaseLo = 230
	SrcFlatScratchBaseHi = 231
	SrcSharedBase        = 235
	SrcSharedLimit       = 236
	SrcPrivateBase       = 237
	SrcPrivateLimit      = 238
	SrcPopsExitingWaveID = 239
	SrcVCCZ              = 251
	SrcExecZ             = 252
	SrcSCC               = 253
	SrcLDSDirect         = 254
)

// Type is an operand's value type, as far as it decides how constants and
// input modifiers are read. An instruction's signedness is in its mnemonic.
type Type uint8

// The value types.
const (
	B32      Type = iota // 32 bits, and any register tuple of no particular type
	B16                  // a float inline constant has its f32 bits
	B64                  // a 32-bit literal is zero-extended
	I64                  // a literal is sign-extended
	F16                  //
	BF16                 //
	F32                  //
	F64                  // a literal is the high half
	PkB16                // two halves; an inline constant reads as for B32
	PkF16                // two halves; a float inline constant fills only the low one
	PkBF16               // likewise
	PkF32                // two dwords; a constant fills only the low one
	SplatF16             // two halves; a float inline constant fills both
	Mask                 // a bit per lane: one dword in wave32, two in wave64
)

// Operand is a register range or a constant, with its input modifiers.
type Operand struct {
	// Bits is a constant as the operation sees it, expanded for Type and
	// before Neg and Abs. It has 32 bits unless Type is B64, I64, F64 or a
	// two-dword Mask; 16-bit operations use the low half.
	Bits  uint64
	Reg   uint16
	Kind  Kind
	Type  Type
	Width uint8 // in dwords; 1 for 16-bit values
	Neg   bool
	Abs   bool
	Sext  bool // SDWA: sign-extend the selected part
	Hi    bool // gfx11 true16: the high half of the register (v1.h)
}

// IsVector reports whether o is a VGPR or AGPR range.
func (o Operand) IsVector() bool { return o.Kind == VGPR || o.Kind == AGPR }

// IsConstant reports whether o's value is Bits.
func (o Operand) IsConstant() bool { return o.Kind == Inline || o.Kind == Literal }

func (o *Operand) overlaps(other *Operand) bool {
	return o.Kind == other.Kind && o.Reg < other.Reg+uint16(other.Width) && other.Reg < o.Reg+uint16(o.Width)
}
