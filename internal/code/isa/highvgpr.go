package isa

// ExtendVGPRs gives the instruction's VGPRs the high bits that s_set_vgpr_msb
// sets: two each for the three sources, and then for the destination. The
// instruction can no longer be encoded, and prints both numbers as llvm-objdump does.
func (in *Inst) ExtendVGPRs(msbs uint8) {
	const src0, src1, src2, dst = 0, 1, 2, 3
	extend := func(o *Operand, place int) {
		if o.Kind == VGPR {
			o.Reg += uint16(msbs>>(2*place)&3) << 8
		}
	}
	for half := in; half != nil; half = half.Y {
		for i := range half.Src {
			extend(&half.Src[i], i)
		}
		extend(&half.Dst, dst)
	}
	extend(&in.Addr, src0)
	extend(&in.Data[1], src2)
	if in.Enc == MUBUF || in.LDS && accessKind(in.Op) == "LOAD" {
		extend(&in.Data[0], dst)
	} else {
		extend(&in.Data[0], src1)
	}
}
