package hazard

import (
	"strings"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// overlapRules are for gfx12, which interlocks all but the instructions that run beside the next ones of
// their wave. Only vector ALU instructions count as wait states there, so the padding is v_nop.
// The manuals give the rules, and LLVM's hazard recognizer the numbers.
var overlapRules = []rule{
	{first: wmmaWrite, second: wmmaFactorRead},
	{first: wmmaWrite, second: overlappingFactorRead},
	{first: wmmaWrite, second: plainRead},
	{first: wmmaWrite, second: plainWrite},
	{first: wmmaFactorRead, second: plainWrite},
	{first: access{overlappingTrans, results, "a transcendental's write"}, second: access{plainVALU | wmma, sources, "a VALU read"}},
	{first: access{overlappingTrans, sources, "a transcendental's read"}, second: access{plainVALU | wmma, results, "a VALU write"}},
}

var (
	wmmaWrite             = access{wmma, results, "a matrix instruction's write"}
	wmmaFactorRead        = access{wmma, factors, "a matrix instruction's read as A, B or index"}
	overlappingFactorRead = access{overlappingWMMA, factors, wmmaFactorRead.name}
	plainRead             = access{plainVALU, sources, "a VALU read"}
	plainWrite            = access{plainVALU, results, "a VALU write"}
)

// ofOverlapping describes an instruction for overlapRules.
func ofOverlapping(in *isa.Inst, t *traits.Traits) Inst {
	h := Inst{waitStates: 1, target: in.Arch.Target, opcode: in.Op}
	overlaps := h.target.Has(isa.OverlappingVALU)
	switch {
	case t.Class == arbiter.Matrix:
		h.kind = wmma
		if overlaps && !strings.HasSuffix(in.Op.Name, "_f32") { // one on f32 has the VALU to itself
			h.kind, h.overlap = wmma|overlappingWMMA, overlapOf(in)
		}
	case t.Class != arbiter.Vector && t.Class != arbiter.DualVector:
		h.waitStates = 0
	case overlaps && (t.Rate == traits.Transcendental || t.Rate == traits.F64Transcendental):
		h.kind, h.overlap = overlappingTrans, 1
	default:
		h.kind = plainVALU
	}
	h.setVectorOperands(in, t)
	return h
}

// overlapOf returns how many VALU instructions can start while a matrix instruction runs.
func overlapOf(in *isa.Inst) int {
	const fp4 = 4 // as the format of A or B
	name := in.Op.Name
	// These take four cycles. LLVM 22 pads them like the others, and later releases less.
	if strings.HasPrefix(name, "v_wmma_f") && strings.Contains(name, "_16x16x64_") || in.CBSZ == fp4 && in.BLGP == fp4 {
		return 1
	}
	n := 4
	if strings.HasPrefix(name, "v_swmmac") {
		n /= 2
	}
	if strings.HasSuffix(name, "_iu8") {
		n *= 2
	}
	return n
}

// needAfterOverlap is rule.need for overlapRules.
func (r *rule) needAfterOverlap(first *Inst) int {
	switch r.second {
	case wmmaFactorRead:
		return 1
	case overlappingFactorRead:
		return first.overlap + 1
	}
	return first.overlap
}
