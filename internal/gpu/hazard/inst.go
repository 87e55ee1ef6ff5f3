package hazard

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// An Inst is an instruction as the rules see it.
type Inst struct {
	// opens and closes have a bit for each rule whose first or second instruction it can be.
	opens, closes uint64
	// reach is the most wait states that any rule needs after it.
	reach int
	// waitStates is how many it counts for.
	waitStates int

	kind     kind
	passes   int
	overlap  int // how many VALU instructions can start while it runs
	target   isa.Target
	opcode   *isa.Opcode
	operands [numRoles][]traits.Range
}

// A kind is a set of the groups of instructions that the rules name.
type kind uint32

const (
	salu kind = 1 << iota
	valu      // but for matrix instructions
	vmem
	lds
	sgemm // matrix instructions on f32, where they have their own pipe
	dgemm // those on f64
	xdl   // the others
	dot
	dpp
	trans
	shiftsResult // its result does not start at bit 0
	readlane
	writelane
	permlane
	divFmas
	fma64
	wideStore
	usesM0
	getreg
	setreg
	setregVSkip
	setvskip

	// Only overlapRules name these, and no instruction of their targets is of the kinds above.
	wmma
	overlappingWMMA
	overlappingTrans
	plainVALU

	mfma = sgemm | dgemm | xdl
)

// A role picks some of an instruction's registers.
type role uint8

const (
	results role = iota // these six are vector registers
	sources
	firstSource
	factors // the sources but for the addend
	addend
	storeData
	scalarResults
	constants // scalar sources but for a carry-in or a select's mask, which are forwarded
	laneSelect
	zeroFlags // VCC for vccz and EXEC for execz
	execMask
	vcc
	m0
	hardwareRegister
	whole // noRegister, for rules that hold whatever the operands
	numRoles
)

const (
	// noRegister and the hardware registers are numbered after the others.
	noRegister            traits.Register = traits.NumRegisters
	firstHardwareRegister                 = noRegister + 1

	modeID, vskipBit = 1, 28
	// longestNop is in wait states: the hardware reads four bits of s_nop's operand.
	longestNop = 16
)

func nameOf(r traits.Register) string {
	if r >= firstHardwareRegister {
		return fmt.Sprintf("hwreg(%d)", r-firstHardwareRegister)
	}
	return r.String()
}

func only(r traits.Register) []traits.Range { return []traits.Range{{First: r, End: r + 1}} }

var implicitOperands = [numRoles][]traits.Range{
	execMask: {{First: isa.ExecLo, End: isa.ExecHi + 1}},
	vcc:      {{First: isa.VCCLo, End: isa.VCCHi + 1}},
	m0:       only(isa.M0),
	whole:    only(noRegister),
}

// Applies reports whether the package knows a target's hazards.
func Applies(target isa.Target) bool {
	return slices.Contains(columns[:], target) || target.Has(isa.VALUWaitStates)
}

// Of describes an instruction of a kernel whose AGPRs follow so many VGPRs. A
// word that is no instruction is nil.
func Of(in *isa.Inst, vgprs int) Inst {
	if in == nil || !Applies(in.Arch.Target) {
		return Inst{waitStates: 1}
	}
	t := traits.Of(in)
	var h Inst
	if in.Arch.Target.Has(isa.VALUWaitStates) {
		h = ofOverlapping(in, &t)
	} else {
		h = ofCDNA(in, &t, vgprs)
	}
	for i := range rules {
		r := &rules[i]
		if need := r.need(&h); need > 0 && r.first.isIn(&h) {
			h.opens |= 1 << i
			h.reach = max(h.reach, need)
		}
		if r.second.isIn(&h) {
			h.closes |= 1 << i
		}
	}
	return h
}

func ofCDNA(in *isa.Inst, t *traits.Traits, vgprs int) Inst {
	h := Inst{waitStates: 1, kind: kindOf(in, t), target: in.Arch.Target, opcode: in.Op, operands: implicitOperands}
	if in.Op.Name == "s_nop" {
		h.waitStates += int(in.Imm) % longestNop
	}
	if h.kind&mfma != 0 {
		h.passes = passesOf(in, h.kind)
	}
	h.setVectorOperands(in, t)
	for r := range scalarResults {
		h.operands[r] = traits.Unalias(h.operands[r], vgprs)
	}
	h.setScalarOperands(in)
	return h
}

var kindByPrefix = map[string]kind{
	"v_dot": dot, "v_readlane": readlane, "v_readfirstlane": readlane, "v_writelane": writelane, "v_permlane": permlane,
	"v_div_fmas": divFmas, "v_fma_f64": fma64, "v_fmac_f64": fma64,
	"s_getreg": getreg, "s_setreg": setreg, "s_setvskip": setvskip,
	"s_sendmsg": usesM0, "s_ttracedata": usesM0, "s_movrel": usesM0, "ds_read_addtid": usesM0, "ds_write_addtid": usesM0,
}

func kindOf(in *isa.Inst, t *traits.Traits) (k kind) {
	for prefix, named := range kindByPrefix {
		if strings.HasPrefix(in.Op.Name, prefix) {
			k |= named
		}
	}
	include := func(more kind, condition bool) {
		if condition {
			k |= more
		}
	}
	_, firstBit, _ := in.HWReg()
	switch t.Class {
	case arbiter.Matrix:
		return matrixKind(in)
	case arbiter.Scalar:
		include(salu, in.Enc != isa.SMEM)
		include(setregVSkip, k&setreg != 0 && hardwareID(in) == modeID && firstBit == vskipBit)
	case arbiter.Vector:
		k |= valu
		include(dpp, in.Ext == isa.DPP16)
		include(trans, t.Rate == traits.Transcendental || t.Rate == traits.F64Transcendental)
		include(shiftsResult, writesPart(in))
	case arbiter.LDS:
		k |= lds
	case arbiter.Flat, arbiter.Global, arbiter.Buffer:
		k |= vmem
		include(usesM0, in.LDS && !strings.HasPrefix(in.Op.Name, "buffer_load"))
		include(wideStore, in.Data[0].Width > 2 && in.SOffset.Kind != isa.SGPR)
	}
	return k
}

func hardwareID(in *isa.Inst) int {
	id, _, _ := in.HWReg()
	return id
}

// writesPart reports whether the result is moved to another part of its register.
func writesPart(in *isa.Inst) bool {
	const highHalf, oddByte = 1 << 3, 1 << 2
	switch name := in.Op.Name; {
	case in.Ext == isa.SDWA:
		return in.DstSel != isa.Dword
	case in.Enc != isa.VOP3:
		return false
	case strings.Contains(name, "_sr_fp8_") || strings.Contains(name, "_sr_bf8_") || strings.Contains(name, "_pk_fp4_"):
		return in.OpSel&(highHalf|oddByte) != 0
	}
	return in.OpSel&highHalf != 0
}

// mergers read their result's register, to keep the rest of it.
var mergers = regexp.MustCompile(`^v_(fma_mix(lo|hi)|cvt_(scalef32_)?(pk|sr)_(fp8|bf8))_`)

func (h *Inst) setVectorOperands(in *isa.Inst, t *traits.Traits) {
	h.operands[results], h.operands[scalarResults] = byFile(t.Writes)
	h.operands[sources], _ = byFile(t.Reads)
	if mergers.MatchString(in.Op.Name) {
		h.operands[sources] = append(h.operands[sources], traits.RangesOf(in.Dst)...)
	}
	h.operands[firstSource], _ = byFile(traits.RangesOf(in.Src[0]))
	h.operands[storeData] = traits.RangesOf(in.Data[0])
	if h.kind&(mfma|wmma|dot) == 0 {
		return
	}
	sum, others := in.Src[2], []isa.Operand{in.Src[0], in.Src[1], in.Scale[0], in.Scale[1]}
	if h.kind&wmma != 0 {
		others = others[:2] // its scales are read by an instruction of their own
	}
	if traits.Accumulates(in) {
		sum, others = in.Dst, append(others, in.Src[2])
	}
	h.operands[addend], _ = byFile(traits.RangesOf(sum))
	h.operands[factors], _ = byFile(traits.RangesOf(others...))
}

func (h *Inst) setScalarOperands(in *isa.Inst) {
	read := []isa.Operand{in.Src[0], in.Src[1], in.Src[2], in.Base, in.SOffset}
	for _, o := range read {
		switch {
		case o.Kind != isa.Special:
		case o.Reg == isa.SrcVCCZ:
			h.operands[zeroFlags] = append(h.operands[zeroFlags], implicitOperands[vcc]...)
		case o.Reg == isa.SrcExecZ:
			h.operands[zeroFlags] = append(h.operands[zeroFlags], implicitOperands[execMask]...)
		}
	}
	read = slices.DeleteFunc(read, func(o isa.Operand) bool { return o.Type == isa.Mask })
	_, h.operands[constants] = byFile(traits.RangesOf(read...))
	switch {
	case h.kind&(readlane|writelane) != 0:
		h.operands[laneSelect] = traits.RangesOf(in.Src[1])
	case h.kind&(getreg|setreg) != 0:
		h.operands[hardwareRegister] = only(firstHardwareRegister + traits.Register(hardwareID(in)))
	case h.kind&setvskip != 0:
		h.operands[hardwareRegister] = only(firstHardwareRegister + modeID)
	}
}

func byFile(ranges []traits.Range) (vector, scalar []traits.Range) {
	for _, r := range ranges {
		if r.IsVector() {
			vector = append(vector, r)
		} else {
			scalar = append(scalar, r)
		}
	}
	return vector, scalar
}
