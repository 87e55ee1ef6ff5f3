package isa

import (
	"fmt"
	"iter"
)

// Encoding is an instruction format.
type Encoding uint8

// The formats. MFMA, SMFMAC and WMMA are VOP3P.
const (
	SOP1 Encoding = iota
	SOP2
	SOPK
	SOPC
	SOPP
	SMEM
	VOP1
	VOP2
	VOPC
	VOP3
	VOP3P
	VOPD
	VINTRP
	VINTERP
	LDSDIR
	DS
	FLAT
	GLOBAL
	SCRATCH
	MUBUF
	MTBUF
	MIMG
	EXP
	numEncodings
)

var encodingNames = [numEncodings]string{
	"SOP1", "SOP2", "SOPK", "SOPC", "SOPP", "SMEM", "VOP1", "VOP2", "VOPC", "VOP3", "VOP3P", "VOPD",
	"VINTRP", "VINTERP", "LDSDIR", "DS", "FLAT", "GLOBAL", "SCRATCH", "MUBUF", "MTBUF", "MIMG", "EXP",
}

func (e Encoding) String() string { return encodingNames[e] }

// Extension is the extra dword that may follow a vector ALU instruction.
type Extension uint8

// The extensions.
const (
	Plain Extension = iota
	SDWA
	DPP16
	DPP8
	VOPD3 // a pair of instructions with three sources each
	numExtensions
)

// Inst is one instruction, with its operands by role. A role that the
// instruction lacks has kind None.
type Inst struct {
	Op   *Opcode
	Arch Arch
	Enc  Encoding // as encoded: VOP3 for the _e64 form of a VOP1, VOP2 or VOPC opcode
	Ext  Extension
	Size int // in bytes

	// Dst is the result, in whichever register file: the SGPR of a scalar
	// operation or v_readlane, the registers that a load fills. An atomic has
	// one only if it returns a value; for SMEM, buffer and image atomics it
	// then starts at Data[0]. Operations that accumulate (v_fmac, s_addk,
	// v_smfmac) read it too, and do not repeat it in Src.
	Dst Operand
	// SDst is the lane mask that a vector operation writes: a compare's result
	// or a carry-out. It is vcc in the 32-bit forms. v_cmpx also writes EXEC,
	// and on gfx11 has no SDst.
	SDst Operand
	// Src holds the sources in arithmetic order. Src[2] is the carry-in or the
	// v_cndmask mask, vcc in the 32-bit forms. The constant of v_fmamk is
	// Src[1] and that of v_fmaak Src[2]. The register that s_cmpk or s_setreg
	// reads is Src[0], as is the constant of s_setreg_imm32_b32.
	Src [3]Operand

	Addr    Operand    // the vector address or offset; a buffer's index comes before its offset
	Base    Operand    // SMEM's sbase, the saddr of GLOBAL and SCRATCH, a buffer or image resource
	SOffset Operand    // the scalar offset of SMEM and buffer instructions
	Data    [2]Operand // what a store or atomic sends; only DS has a second
	Scale   [2]Operand // the block scales of v_mfma_scale and v_wmma_scale, for Src[0] and Src[1]

	Modifiers

	// Y is the second half of a VOPD pair, whose first half is this Inst.
	// The halves' opcodes have names of their own, such as v_dual_mul_f32.
	Y *Inst
	// Graphics holds what only image, export and interpolation instructions have.
	Graphics *Graphics

	// zeroOffset tells "s4 offset:0" from "s4", which gfx9 encodes differently.
	zeroOffset bool
	// wholeRegisters leaves .l and .h out of the text.
	wholeRegisters bool
}

// Modifiers are an instruction's immediate fields and flags.
type Modifiers struct {
	// Imm is the raw simm16 of SOPK and SOPP, or an immediate that stands in a
	// register's field (s_sendmsg_rtn, s_set_gpr_idx_on, s_atc_probe).
	Imm uint16

	Clamp bool
	Omod  Omod
	// OpSel has bit i set to read the high half of Src[i], and, outside VOP3P,
	// bit 3 to write the high half of Dst. For true16 registers it repeats
	// Operand.Hi. v_permlane16 keeps fi in bit 0 and bound_ctrl in bit 1.
	OpSel uint8
	// OpSelHi, NegLo and NegHi have bit i for Src[i] of a VOP3P instruction.
	// The v_fma_mix family has Operand.Neg and Abs in place of the last two.
	OpSelHi, NegLo, NegHi uint8
	BitOp3                uint8 // the truth table of v_bitop3

	DstSel    Sel // SDWA
	DstUnused Unused
	SrcSel    [2]Sel

	DPPCtrl           uint16 // DPP16: the hardware's dpp_ctrl
	RowMask, BankMask uint8
	BoundCtrl         bool
	FI                bool   // fetch from inactive lanes
	LaneSel           uint32 // DPP8: three bits a lane, lane 0 lowest

	// CBSZ, ABID and BLGP are raw. For f64 MFMA on gfx942 and later, BLGP
	// negates sources. The f8f6f4 forms hold formats in CBSZ and BLGP, and
	// their scaled forms pick scale i's byte with bit i of OpSel and OpSelHi.
	// WMMA's formats are in CBSZ and BLGP too, and SWMMAC's index_key in ABID.
	CBSZ, ABID, BLGP uint8
	// These are WMMA's, for A and for B: the half of the wave that holds the scales, and their format.
	ScaleRow, ScaleFormat [2]uint8
	Reuse                 [2]bool
	// ByteSel is the byte that a conversion of 8-bit floats reads or writes, and ScaleSel picks v_cvt_scale's scales.
	ByteSel, ScaleSel uint8

	Offset           int32 // in bytes, sign-extended where it is signed; the pattern of ds_swizzle
	Offset0, Offset1 uint8 // two-address DS instructions, in elements
	// Cache policy. gfx942 and gfx950 spell GLC sc0, SLC nt and SCC sc1.
	GLC, SLC, DLC, SCC bool
	// gfx12 has these in their place, and GLC only on an atomic that returns.
	Scope        Scope
	Hint         uint8 // the temporal hint, th
	NV           bool
	ScaleOffset  bool // the offset in a register counts elements
	Offen, Idxen bool
	// LDS is set if the data goes to LDS or comes from it, in place of registers.
	// An asynchronous transfer has its addresses in LDS in Data[0].
	LDS      bool
	GDS, TFE bool
	Format   uint8 // MTBUF: dfmt | nfmt<<4 on gfx9, the unified format on gfx11
}

// Omod is the output multiplier.
type Omod uint8

// The output multipliers.
const (
	OmodNone Omod = iota
	OmodMul2
	OmodMul4
	OmodDiv2
)

// Sel is the part of a dword that SDWA selects.
type Sel uint8

// The SDWA selections.
const (
	Byte0 Sel = iota
	Byte1
	Byte2
	Byte3
	Word0
	Word1
	Dword
)

// Unused says what SDWA does with the rest of the destination.
type Unused uint8

// The treatments of unselected destination bits.
const (
	UnusedPad Unused = iota
	UnusedSext
	UnusedPreserve
)

// Graphics holds the operands and fields of instructions that compute kernels do not use.
type Graphics struct {
	Sampler Operand
	NSA     [4]Operand // the image addresses after Inst.Addr, when they are not sequential
	Export  [4]Operand

	DMask, Dim                 uint8
	Unorm, R128, A16, D16, LWE bool
	ExportTarget               uint8
	Done, Compr, VM, RowEn     bool
	Attr, Chan, Param, Wait    uint8
	WaitSources                uint8
	High                       bool
}

// BranchOffset is the distance in bytes from the start of a branch to its target.
func (in *Inst) BranchOffset() int64 { return 4 + 4*int64(int16(in.Imm)) }

// HWReg splits the immediate of s_getreg and s_setreg into the register's
// number and the bit range.
func (in *Inst) HWReg() (id, offset, size int) {
	return int(in.Imm & 63), int(in.Imm >> 6 & 31), int(in.Imm>>11) + 1
}

// BranchImm is the inverse of BranchOffset.
func BranchImm(distance int64) (uint16, error) {
	dwords := (distance - 4) / 4
	if distance%4 != 0 || dwords != int64(int16(dwords)) {
		return 0, fmt.Errorf("the target is %d bytes away, but a branch reaches only multiples of 4 within 128 KiB", distance)
	}
	return uint16(dwords), nil
}

// Operands yields every operand that is present, in both halves of a VOPD pair.
func (in *Inst) Operands() iter.Seq[*Operand] {
	return func(yield func(*Operand) bool) {
		for half := in; half != nil; half = half.Y {
			all := []*Operand{
				&half.Dst, &half.SDst, &half.Src[0], &half.Src[1], &half.Src[2], &half.Addr, &half.Base, &half.SOffset,
				&half.Data[0], &half.Data[1], &half.Scale[0], &half.Scale[1],
			}
			if g := half.Graphics; g != nil {
				all = append(all, &g.Sampler)
				for i := range g.NSA {
					all = append(all, &g.NSA[i], &g.Export[i])
				}
			}
			for _, o := range all {
				if o.Kind != None && !yield(o) {
					return
				}
			}
		}
	}
}
