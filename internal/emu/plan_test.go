package emu

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

func TestKernelsEqualTheLaneByLaneDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 1))
	for _, arch := range testArchs {
		for _, op := range distinctOpcodes(arch.Target) {
			s := semanticsOf(arch.Target, op.Name)
			in, ok := plainInstruction(arch, op)
			if s.steps == nil || !ok {
				continue
			}
			w := waveFor(Config{Arch: arch, VGPRs: 96, AGPRs: 96}, in)
			for trial := range 30 * *effort {
				in.Clamp = trial%5 == 4
				fast, _ := newPlan(w.Program, &in, s.steps)
				slow, _ := newPlan(w.Program, &in, s.steps)
				if !dropKernels(slow) {
					break
				}
				w.Mode = testModes[random.IntN(len(testModes))]
				scrambleOperands(w, &in, random)
				before, want := copyOf(w), copyOf(w)
				fast.run(w, nil)
				slow.run(want, nil)
				if lane := firstDifference(w, want, &in); lane >= 0 {
					t.Errorf("%v, MODE %#x: %v: lane %d: %#x gave %#x, want %#x", arch, w.Mode, &in, lane,
						exampleOf(before, &in, lane).src, operandValue(w, in.Dst, lane), operandValue(want, in.Dst, lane))
					break
				}
			}
		}
	}
}

// dropKernels reports whether any step had both a kernel and a definition.
func dropKernels(p *plan) (dropped bool) {
	for i := range p.steps {
		if s := p.steps[i]; s.lane != nil && s.kernel != lanes.None {
			s.kernel, p.calls[i].Kernel, dropped = lanes.None, lanes.None, true
		}
	}
	return dropped
}

func firstDifference(a, b *Wave, in *isa.Inst) int {
	for lane := range in.Arch.Lanes() {
		for reg := int(in.Dst.Reg); reg < int(in.Dst.Reg)+int(in.Dst.Width); reg++ {
			if a.VGPR[reg][lane] != b.VGPR[reg][lane] {
				return lane
			}
		}
		if masks := a.Exec() ^ b.Exec() | (a.SGPR64(uint8(in.SDst.Reg)) ^ b.SGPR64(uint8(in.SDst.Reg))); masks>>lane&1 != 0 {
			return lane
		}
	}
	return -1
}

func TestBlocksEqualSingleSteps(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 4))
	for _, arch := range testArchs {
		var choices []isa.Inst
		for _, op := range isa.Opcodes(arch.Target) {
			if in, ok := plainInstruction(arch, op); ok && semanticsOf(arch.Target, op.Name).steps != nil {
				choices = append(choices, in)
			}
		}
		for range 100 * *effort {
			insts := make([]isa.Inst, 12)
			for i := range insts {
				insts[i] = choices[random.IntN(len(choices))]
				// Few registers make for many dependences, through masks too.
				for o := range insts[i].Operands() {
					if o.Kind == isa.VGPR {
						o.Reg = uint16(2 * random.IntN(3))
					}
				}
				if src := &insts[i].Src[0]; src.Width <= 2 && random.IntN(3) == 0 {
					src.Kind, src.Reg = isa.SGPR, isa.VCCLo
				}
			}
			w := waveFor(Config{Arch: arch, VGPRs: 40, AGPRs: 96, Mode: testModes[random.IntN(len(testModes))]}, insts...)
			if len(w.Program.Unsupported()) > 0 { // such as a swap with an SGPR
				continue
			}
			scrambleOperands(w, &insts[0], random)
			scrambleOperands(w, &insts[1], random)
			want, budget := copyOf(w), len(insts)-random.IntN(2)
			done, _ := w.Run(budget)
			for range done {
				want.Step()
			}
			if !sameState(w, want) {
				t.Fatalf("%v: running %d of these differs from stepping: %v", arch, budget, insts)
			}
		}
	}
}

func sameState(a, b *Wave) bool {
	return a.op == b.op && a.SGPR == b.SGPR && slices.Equal(a.VGPR, b.VGPR)
}

func TestInstructionsDoNotAllocate(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 2))
	for _, arch := range testArchs {
		for _, op := range distinctOpcodes(arch.Target) {
			in, ok := plainInstruction(arch, op)
			if d, _ := definitionOf(unpacked(op.Name)); d == nil || !ok {
				continue
			}
			w := waveFor(Config{Arch: arch, VGPRs: 96, Mode: DefaultMode}, in)
			// Scaling an f64 out of its normal range is the one thing that takes math/big.
			if op.Name != "v_ldexp_f64" && op.Name != "v_div_fmas_f64" {
				scrambleOperands(w, &in, random)
			}
			if testing.AllocsPerRun(2, func() { w.op = &w.Program.Ops[0]; w.Step() }) > 0 {
				t.Errorf("%v: %v allocates", arch, &in)
			}
		}
	}
}

// runAnything steps through every instruction of code that decodes, whatever the others did.
func runAnything(t testing.TB, arch isa.Arch, vgprs int, code []byte) {
	rig := newMemoryRig(t, arch)
	p := Compile(Config{Arch: arch, VGPRs: vgprs, AGPRs: vgprs, Mode: DefaultMode}, Code{Bytes: code})
	w, sgprs := rig.Wave, rig.SGPR
	w.Reset(p, &p.Ops[0])
	w.SGPR = sgprs
	random := rand.New(rand.NewPCG(uint64(len(code)), 0))
	for i := range p.Ops {
		if w.op = &p.Ops[i]; w.op.Err == nil && isALU(w.op.Inst.Op) {
			scrambleOperands(w, w.op.Inst, random)
		}
		if w.Step() == Faulted && w.Fault.Error() == "" {
			t.Errorf("%v faulted without a reason", p.Ops[i].Inst)
		}
		w.View.Commit()
	}
	if slices.Max(w.SGPR[zeroSGPR:discardSGPR]) != 0 {
		t.Error("the registers that read as zero were written")
	}
}

func FuzzRandomInstructions(f *testing.F) {
	f.Add(uint8(2), uint8(255), []byte{0x81, 0x00, 0x02, 0x68, 0x08, 0x00, 0xcb, 0xd1, 0x04, 0x10, 0x06, 0x04})
	f.Fuzz(func(t *testing.T, arch, vgprs uint8, code []byte) {
		runAnything(t, testArchs[int(arch)%len(testArchs)], int(vgprs)+1, code)
	})
}

// Flipping bits of real instructions reaches far more forms than random words do.
func TestMutatedInstructionsNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 3))
	for _, arch := range testArchs {
		var code []byte
		for _, op := range isa.Opcodes(arch.Target) {
			in, ok := plainInstruction(arch, op)
			for range 8 * *effort {
				words := binary.LittleEndian.AppendUint64(nil, random.Uint64())
				if ok {
					plain, _ := isa.Encode(nil, &in)
					copy(words, plain)
					words[0] = [...]byte{words[0], words[0], 0xf9, 0xfa, 0xe9, 0x7d}[random.IntN(6)] // the extensions, and null
					for range random.IntN(5) {
						words[random.IntN(len(words))] ^= 1 << random.IntN(8)
					}
				}
				code = append(code, words...)
			}
		}
		runAnything(t, arch, 256, code)
		runAnything(t, arch, 65, code)
	}
}
