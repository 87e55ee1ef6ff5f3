package hazard

import (
	"math/bits"
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// A rule asks for wait states between two accesses to one register.
type rule struct {
	first, second          access
	gfx90a, gfx942, gfx950 waits
	// when, if set, narrows the rule.
	when func(pair) bool
}

// columns are the targets for which a rule has its waits.
var columns = [...]isa.Target{isa.GFX90A, isa.GFX942, isa.GFX950}

// An access is some operands of the instructions of some kinds.
type access struct {
	kinds    kind
	operands role
	name     string
}

// waits holds the wait states after a matrix instruction of 2, 4, 8 and 16 passes.
type waits [4]int

func fixed(n int) waits { return waits{n, n, n, n} }

var none waits

var rules = slices.Concat(cdnaRules, overlapRules)

// These rules come from the CDNA manuals' tables of required wait states and
// from LLVM's hazard recognizer. Where one asks for more than the other, the
// lesser holds, since code that follows either runs on the hardware.
var cdnaRules = []rule{
	{setregWrite, getregRead, fixed(2), fixed(2), fixed(2), nil},
	{setregWrite, setregWrite, fixed(2), fixed(2), fixed(2), nil},
	{setvskipWrite, getregRead, fixed(2), fixed(2), fixed(2), nil},
	{vskipWrite, anyVector, fixed(2), fixed(2), fixed(2), nil},
	{saluWrite, m0Read, fixed(1), fixed(1), fixed(1), nil},

	{valuScalarWrite, zeroFlagRead, fixed(5), fixed(5), fixed(5), nil},
	{valuScalarWrite, laneSelectRead, fixed(4), fixed(4), fixed(4), nil},
	{valuScalarWrite, divFmasRead, fixed(4), fixed(4), fixed(4), nil},
	{valuScalarWrite, vmemRead, fixed(5), fixed(5), fixed(5), nil},
	{valuScalarWrite, dppExec, fixed(5), fixed(5), fixed(5), nil},
	{valuScalarWrite, mfmaExec, fixed(4), fixed(4), fixed(4), nil},
	{valuScalarWrite, constantRead, none, fixed(2), fixed(2), nil},
	{valuScalarWrite, laneExec, none, fixed(4), fixed(4), nil},
	{valuScalarWrite, permlaneExec, none, none, fixed(4), nil},

	{valuWrite, dppRead, fixed(2), fixed(2), fixed(2), nil},
	{valuWrite, readlaneRead, none, fixed(1), fixed(1), nil},
	{valuWrite, permlaneRead, none, none, fixed(2), nil},
	{valuWrite, mfmaRead, fixed(2), fixed(2), fixed(2), firstIsNoDot},
	{valuWrite, memoryRead, fixed(2), none, none, dgemmBetween},
	{shiftedWrite, vectorRead, none, fixed(1), fixed(1), nil},
	{transWrite, vectorRead, none, fixed(1), fixed(1), secondIsNoTrans},
	{wideStoreRead, vectorWrite, fixed(1), fixed(2), fixed(2), nil},

	{dotWrite, dotFactorRead, fixed(3), fixed(3), fixed(3), nil},
	{dotWrite, valuRead, fixed(3), fixed(3), fixed(3), otherOpcode},
	{dotWrite, valuWrite, fixed(3), fixed(3), fixed(3), otherOpcode},
	{dotWrite, memoryRead, fixed(3), fixed(3), fixed(3), nil},

	{xdlWrite, mfmaAddend, none, waits{2, 0, 0, 0}, waits{2, 0, 0, 0}, sameRegisters},
	{xdlWrite, xdlAddend, waits{2, 0, 8, 16}, waits{3, 5, 9, 17}, waits{4, 6, 10, 18}, otherRegisters},
	{xdlWrite, gemmAddend, waits{3, 0, 9, 17}, waits{3, 5, 9, 17}, waits{3, 6, 10, 18}, otherRegisters},
	{xdlWrite, mfmaFactorRead, waits{5, 0, 11, 19}, waits{5, 7, 11, 19}, waits{5, 8, 12, 20}, nil},
	{xdlWrite, valuRead, waits{5, 0, 11, 19}, waits{5, 7, 11, 19}, waits{5, 8, 12, 20}, nil},
	{xdlWrite, valuWrite, waits{5, 0, 11, 19}, waits{5, 7, 11, 19}, waits{5, 8, 12, 20}, nil},
	{xdlWrite, memoryRead, waits{5, 0, 11, 19}, waits{5, 7, 11, 19}, waits{5, 8, 12, 20}, nil},
	{xdlAddend, valuWrite, waits{1, 0, 7, 15}, waits{1, 3, 7, 15}, waits{1, 3, 7, 15}, nil},

	{sgemmWrite, gemmAddend, none, waits{2, 0, 0, 0}, waits{2, 0, 0, 0}, sameRegisters},
	{sgemmWrite, gemmAddend, none, waits{2, 4, 8, 16}, waits{2, 4, 8, 16}, otherRegisters},
	{sgemmWrite, mfmaFactorRead, none, waits{4, 6, 10, 18}, waits{4, 6, 10, 18}, nil},
	{sgemmWrite, valuRead, none, waits{4, 6, 10, 18}, waits{4, 6, 10, 18}, nil},
	{sgemmWrite, valuWrite, none, waits{4, 6, 10, 18}, waits{4, 6, 10, 18}, nil},
	{sgemmWrite, memoryRead, none, waits{4, 6, 10, 18}, waits{4, 6, 10, 18}, nil},

	{dgemmWrite, gemmAddend, waits{0, 4, 0, 0}, waits{0, 4, 0, 0}, waits{0, 4, 0, 0}, sameRegisters},
	{dgemmWrite, gemmAddend, waits{0, 4, 9, 0}, waits{0, 4, 9, 0}, waits{0, 4, 0, 17}, otherRegisters},
	{dgemmWrite, mfmaFactorRead, waits{0, 6, 11, 0}, waits{0, 6, 11, 0}, waits{0, 6, 0, 19}, nil},
	{dgemmWrite, valuRead, waits{0, 6, 11, 0}, waits{0, 6, 11, 0}, waits{0, 6, 0, 19}, nil},
	{dgemmWrite, valuWrite, waits{0, 6, 11, 0}, waits{0, 6, 11, 0}, waits{0, 6, 0, 11}, nil},
	{dgemmWrite, memoryRead, waits{0, 9, 18, 0}, waits{0, 9, 18, 0}, waits{0, 9, 0, 18}, nil},
	{anyDGEMM, anyFMA64, fixed(2), fixed(2), fixed(2), nil},
}

var (
	setregWrite   = access{setreg, hardwareRegister, "s_setreg"}
	getregRead    = access{getreg, hardwareRegister, "s_getreg"}
	setvskipWrite = access{setvskip, hardwareRegister, "s_setvskip"}
	vskipWrite    = access{setregVSkip, whole, "s_setreg of MODE.vskip"}
	anyVector     = access{valu | mfma | vmem | lds, whole, "a vector instruction"}
	saluWrite     = access{salu, scalarResults, "an SALU write"}
	m0Read        = access{usesM0, m0, "an implicit read"}

	valuScalarWrite = access{valu, scalarResults, "a VALU write"}
	zeroFlagRead    = access{valu, zeroFlags, "a read of vccz or execz"}
	laneSelectRead  = access{readlane | writelane, laneSelect, "its use as a lane select"}
	divFmasRead     = access{divFmas, vcc, "v_div_fmas"}
	vmemRead        = access{vmem, constants, "a vector memory instruction's read"}
	constantRead    = access{valu | mfma, constants, "a VALU read"}
	dppExec         = access{dpp, execMask, "a DPP instruction"}
	mfmaExec        = access{mfma, execMask, "a matrix instruction"}
	laneExec        = access{readlane | writelane, execMask, "a lane instruction"}
	permlaneExec    = access{permlane, execMask, "v_permlane"}

	valuWrite     = access{valu, results, "a VALU write"}
	vectorWrite   = access{valu | mfma, results, "a VALU write"}
	shiftedWrite  = access{shiftsResult, results, "a write through dst_sel or op_sel"}
	transWrite    = access{trans, results, "a transcendental's write"}
	valuRead      = access{valu, sources, "a VALU read"}
	vectorRead    = access{valu | mfma, sources, "a VALU read"}
	dppRead       = access{dpp, firstSource, "a DPP read"}
	readlaneRead  = access{readlane, sources, "a lane instruction's read"}
	permlaneRead  = access{permlane, sources, "v_permlane's read"}
	memoryRead    = access{vmem | lds, sources, "a memory instruction's read"}
	wideStoreRead = access{wideStore, storeData, "a store of more than 64 bits"}

	dotWrite       = access{dot, results, "a dot product's write"}
	dotFactorRead  = access{dot, factors, "a dot product's read as A or B"}
	xdlWrite       = access{xdl, results, "a matrix instruction's write"}
	sgemmWrite     = access{sgemm, results, "an f32 matrix instruction's write"}
	dgemmWrite     = access{dgemm, results, "an f64 matrix instruction's write"}
	mfmaRead       = access{mfma, sources, "a matrix instruction's read"}
	mfmaFactorRead = access{mfma, factors, "a matrix instruction's read as A, B, index or scale"}
	mfmaAddend     = access{mfma, addend, "a matrix instruction's read as C"}
	xdlAddend      = access{xdl, addend, "a matrix instruction's read as C"}
	gemmAddend     = access{sgemm | dgemm, addend, "a matrix instruction's read as C"}
	anyDGEMM       = access{dgemm, whole, "an f64 matrix instruction"}
	anyFMA64       = access{fma64, whole, "an f64 FMA"}
)

type pair struct {
	first, second *Inst
	// beforeSecond is the kind of the instruction just before the second.
	beforeSecond kind
}

func firstIsNoDot(p pair) bool    { return p.first.kind&dot == 0 }
func secondIsNoTrans(p pair) bool { return p.second.kind&trans == 0 }
func dgemmBetween(p pair) bool    { return p.beforeSecond&dgemm != 0 }
func otherOpcode(p pair) bool     { return p.first.opcode != p.second.opcode }
func otherRegisters(p pair) bool  { return !sameRegisters(p) }

// sameRegisters holds for a chain of accumulations, whose sum is forwarded.
func sameRegisters(p pair) bool {
	return slices.Equal(p.first.operands[results], p.second.operands[addend])
}

func (a *access) isIn(in *Inst) bool { return in.kind&a.kinds != 0 && len(in.operands[a.operands]) > 0 }

// need returns the wait states that the rule asks for after an instruction.
func (r *rule) need(first *Inst) int {
	if first.target.Has(isa.VALUWaitStates) {
		return r.needAfterOverlap(first)
	}
	byTarget := [len(columns)]*waits{&r.gfx90a, &r.gfx942, &r.gfx950}
	return byTarget[slices.Index(columns[:], first.target)][max(bits.Len(uint(first.passes))-2, 0)]
}

// joins returns a register through which the rule applies to the pair.
func (r *rule) joins(p pair) (traits.Register, bool) {
	register, shared := traits.Common(p.first.operands[r.first.operands], p.second.operands[r.second.operands])
	return register, shared && (r.when == nil || r.when(p))
}
