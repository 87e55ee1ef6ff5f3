package emu

// Mode is the MODE hardware register.
type Mode uint32

// The fields of MODE that bear on results.
const (
	modeRound32       Mode = 3 << 0
	modeRound64       Mode = 3 << 2 // also f16
	modeKeepInputs32  Mode = 1 << 4 // denormals
	modeKeepOutputs32 Mode = 1 << 5
	modeKeepInputs64  Mode = 1 << 6 // also f16
	modeKeepOutputs64 Mode = 1 << 7
	modeDX10Clamp     Mode = 1 << 8 // clamp turns NaN into 0
	modeIEEE          Mode = 1 << 9
	modeHighVGPRs     Mode = 0xff << 12 // gfx1250: what s_set_vgpr_msb sets
	modeFP16Overflow  Mode = 1 << 23    // f16 and fp8 results saturate
	modeGPRIndex      Mode = 1 << 27    // gfx9: M0 offsets VGPR numbers
	modeVectorSkip    Mode = 1 << 28    // gfx9: vector instructions do nothing
)

// DefaultMode is what compilers ask for unless told otherwise: round to
// nearest even, denormals kept, IEEE NaN rules.
const DefaultMode = modeKeepInputs32 | modeKeepOutputs32 | modeKeepInputs64 | modeKeepOutputs64 |
	modeDX10Clamp | modeIEEE
