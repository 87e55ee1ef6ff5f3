package emu

import (
	"math/rand/v2"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

func TestSeriesOfProductsEqualSingleSteps(t *testing.T) {
	const vgprs = 128
	random, formed := rand.New(rand.NewPCG(6, 5)), 0
	for _, arch := range testArchs {
		for _, op := range isa.Opcodes(arch.Target) {
			in, ok := plainInstruction(arch, op)
			if !ok || !matrixMnemonic.MatchString(op.Name) {
				continue
			}
			insts := make([]isa.Inst, 10)
			for i := range insts {
				// Mostly apart, but now and then a result overlaps a source or another result.
				place := func(o isa.Operand, first, step int) isa.Operand {
					if o.Kind, o.Reg = isa.VGPR, uint16(first+step*random.IntN(2)); random.IntN(12) == 0 {
						o.Reg = uint16(60 + 2*random.IntN(8))
					}
					return o
				}
				insts[i] = in
				insts[i].Src[0], insts[i].Src[1], insts[i].Dst = place(in.Src[0], 0, 8), place(in.Src[1], 16, 8), place(in.Dst, 64, 32)
				insts[i].Src[2].Kind, insts[i].Src[2].Reg = isa.VGPR, insts[i].Dst.Reg
			}
			w := waveFor(Config{Arch: arch, VGPRs: vgprs, Mode: DefaultMode}, insts...)
			for i := range w.VGPR {
				for lane := range w.VGPR[i] {
					// Few of these are NaNs or infinities, in any format.
					if w.VGPR[i][lane] = random.Uint32(); random.IntN(500) > 0 {
						w.VGPR[i][lane] &^= 0x40404040
					}
				}
			}
			if w.Next().block.length > 1 {
				formed++
			}
			want := copyOf(w)
			done, _ := w.Run(len(insts))
			for range done {
				want.Step()
			}
			if !sameState(w, want) {
				t.Errorf("%v: running these differs from stepping: %v", arch, insts)
			}
		}
	}
	if formed < 30 {
		t.Errorf("only %d kinds of product formed a series", formed)
	}
}
