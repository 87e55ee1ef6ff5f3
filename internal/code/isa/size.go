package isa

import "math/bits"

// A sizeRule gives the dwords of an operand whose size varies. Zero means absent.
type sizeRule struct {
	width func(in *Inst, declared uint8) uint8
	// An absent operand is either written "off" or left out.
	// A trailing one is left out whatever becomes of the others.
	off, omitted, trailing bool
	// why names what the size depends on.
	why string
}

var sizeRules = map[string]*sizeRule{
	"returned": {omitted: true, why: "an atomic returns a value only with glc, sc0 or th:TH_ATOMIC_RETURN", width: func(in *Inst, n uint8) uint8 {
		return n * uint8(bit(in.GLC))
	}},
	"loaded": {omitted: true, why: "lds takes no destination, and tfe one register more", width: func(in *Inst, n uint8) uint8 {
		return (n + uint8(bit(in.TFE))) * uint8(bit(!in.LDS))
	}},
	"buffer": {off: true, why: "idxen and offen take one each", width: func(in *Inst, _ uint8) uint8 {
		return uint8(bit(in.Idxen) + bit(in.Offen))
	}},
	"global": {why: "one with a scalar base, else two", width: func(in *Inst, _ uint8) uint8 {
		return 1 + uint8(bit(in.Base.Kind == None))
	}},
	// Where the format has a bit to turn the address on, it is "optional" instead.
	"scratch": {off: true, why: "exactly one of the two addresses must be off", width: func(in *Inst, _ uint8) uint8 {
		return uint8(bit(in.Base.Kind == None))
	}},
	"optional": {off: true},
	"trailing": {trailing: true},
	"cbsz":     {why: "the format of A decides", width: func(in *Inst, n uint8) uint8 { return n / 8 * matrixBits(in.CBSZ) }},
	"blgp":     {why: "the format of B decides", width: func(in *Inst, n uint8) uint8 { return n / 8 * matrixBits(in.BLGP) }},
	"wave": {why: "wave64 needs half as many", width: func(in *Inst, n uint8) uint8 {
		return max(1, n>>bit(in.Arch.Lanes() == 64))
	}},
	"mask": {why: "a bit for each lane", width: func(in *Inst, _ uint8) uint8 { return uint8(in.Arch.Lanes() / 32) }},
	"image": {why: "dmask, d16 and tfe decide", width: func(in *Inst, _ uint8) uint8 {
		return imageDwords(in, max(1, uint8(bits.OnesCount8(in.Graphics.DMask))))
	}},
	"gather": {why: "d16 and tfe decide", width: func(in *Inst, _ uint8) uint8 { return imageDwords(in, 4) }},
}

// matrixBits is the size of an f8f6f4 element in the given format.
func matrixBits(format uint8) uint8 {
	return [8]uint8{8, 8, 6, 6, 4, 8, 8, 8}[format%8]
}

func imageDwords(in *Inst, components uint8) uint8 {
	if in.Graphics.D16 {
		components = (components + 1) / 2
	}
	return components + uint8(bit(in.TFE))
}
