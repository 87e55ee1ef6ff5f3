package emu

import "github.com/wavesim/wavesim/internal/code/isa"

// The entries of Wave.SGPR past the architected ones, which let handlers treat
// every scalar operand as a register.
const (
	architectedSGPRs = 128
	zeroSGPR         = 128 // sixteen that are never written
	discardSGPR      = 144 // sixteen that are never read
	specialSGPR      = 160 // a pair for each of specialSources
)

// A scalarSource is an SGPR, a constant or a special source, read without a branch.
type scalarSource struct {
	constant uint64
	reg      uint8
}

// scalarSourceOf resolves a scalar operand. An absent one reads as zero.
func scalarSourceOf(o isa.Operand) scalarSource {
	switch {
	case o.IsConstant():
		return scalarSource{constant: o.Bits, reg: zeroSGPR}
	case o.Kind == isa.Special:
		return scalarSource{reg: specialRegister(o)}
	case o.Kind == isa.SGPR && o.Reg != isa.Null:
		return scalarSource{reg: uint8(o.Reg)}
	}
	return scalarSource{reg: zeroSGPR}
}

func (s scalarSource) u32(w *Wave) uint32 { return w.SGPR[s.reg] | uint32(s.constant) }
func (s scalarSource) u64(w *Wave) uint64 { return w.SGPR64(s.reg) | s.constant }

// scalarDest returns the index in Wave.SGPR to which o is written.
func scalarDest(o isa.Operand) uint8 {
	if o.Kind != isa.SGPR || o.Reg == isa.Null {
		return discardSGPR
	}
	return uint8(o.Reg)
}

// vectorIndex returns the index in Wave.VGPR of a VGPR or AGPR operand.
func (p *Program) vectorIndex(o isa.Operand) int {
	if o.Kind == isa.AGPR {
		return p.VGPRs + int(o.Reg)
	}
	return int(o.Reg)
}

// checkOperands makes sure that the wave has everything that in names.
func (p *Program) checkOperands(in *isa.Inst) (err error) {
	for o := range in.Operands() {
		switch last := int(o.Reg) + int(o.Width) - 1; {
		case o.Kind == isa.VGPR && last >= p.VGPRs+p.AGPRs: // the AGPRs are VGPRs too, from accum_offset up
			err = &RegisterError{"v", last, p.VGPRs + p.AGPRs}
		case o.Kind == isa.AGPR && last >= p.AGPRs:
			err = &RegisterError{"a", last, p.AGPRs}
		case o.Kind == isa.SGPR && o.Reg != isa.Null && last >= architectedSGPRs:
			err = &RegisterError{"s", last, architectedSGPRs}
		case o.Kind == isa.Special && specialRegister(*o) == zeroSGPR:
			err = unsupported(in, "it reads a source that only graphics shaders have")
		}
	}
	return err
}

// specialSources are the read-only scalar sources that compute kernels have.
var specialSources = [...]struct {
	code uint16
	read func(*Wave) uint64
}{
	{isa.SrcSharedBase, func(*Wave) uint64 { return SharedBase }},
	{isa.SrcSharedLimit, func(*Wave) uint64 { return SharedBase + apertureBytes - 1 }},
	{isa.SrcPrivateBase, func(*Wave) uint64 { return PrivateBase }},
	{isa.SrcPrivateLimit, func(*Wave) uint64 { return PrivateBase + apertureBytes - 1 }},
	{isa.SrcFlatScratchBaseLo, func(*Wave) uint64 { return flatScratchBase }},
	{isa.SrcFlatScratchBaseHi, func(*Wave) uint64 { return flatScratchBase >> 32 }},
	{isa.SrcVCCZ, func(w *Wave) uint64 { return bit[uint64](w.VCC() == 0) }},
	{isa.SrcExecZ, func(w *Wave) uint64 { return bit[uint64](w.Exec() == 0) }},
	{isa.SrcSCC, func(w *Wave) uint64 { return bit[uint64](w.SCC) }},
}

func specialRegister(o isa.Operand) uint8 {
	for i, source := range specialSources {
		if source.code == o.Reg {
			return uint8(specialSGPR + 2*i)
		}
	}
	return zeroSGPR
}

// withSpecialSources makes run find the special sources of op in their registers.
func withSpecialSources(op *Op, run handler) handler {
	for o := range op.Inst.Operands() {
		if o.Kind != isa.Special {
			continue
		}
		op.scalar, op.plan = scalarOp{}, nil
		reg, rest := specialRegister(*o), run
		read := specialSources[(reg-specialSGPR)/2].read
		run = func(w *Wave, op *Op) Status {
			w.SetSGPR64(reg, read(w))
			return rest(w, op)
		}
	}
	return run
}

// bit is 1 for true and 0 for false.
func bit[T ~uint32 | ~uint64 | ~int](set bool) T {
	if set {
		return 1
	}
	return 0
}
