package hazard

import (
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
)

func matrixKind(in *isa.Inst) kind {
	switch name := in.Op.Name; {
	case strings.HasSuffix(name, "f64"):
		return dgemm
	case strings.HasSuffix(name, "_f32") && in.Arch.Target.Has(isa.XDLMatrix):
		return sgemm
	}
	return xdl
}

// passesOf returns a matrix instruction's length in passes of four cycles. It
// follows from the shape, and not from the chip file, whose times may be changed at will.
func passesOf(in *isa.Inst, k kind) int {
	const firstSubByteFormat = 2 // of cbsz and blgp, after fp8 and bf8
	name, target := in.Op.Name, in.Arch.Target
	passes, blockRegisters := 8, uint8(4)
	if strings.Contains(name, "_32x32x") {
		passes, blockRegisters = 16, 16
	}
	switch small := strings.Contains(name, "_4x4x"); {
	case small && k == dgemm:
		return 4
	case small:
		return 2
	case k == dgemm && target.Has(isa.SlowF64Matrix):
		return 16
	case k != xdl || !target.Has(isa.XDLMatrix) || in.Dst.Width > blockRegisters:
		return passes
	case strings.HasSuffix(name, "_f8f6f4") && min(in.CBSZ, in.BLGP) < firstSubByteFormat:
		return passes
	}
	return passes / 2
}
