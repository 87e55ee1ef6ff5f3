package emu

import (
	"encoding/binary"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// isALU reports whether an opcode is neither a memory nor a matrix instruction.
func isALU(op *isa.Opcode) bool {
	matrix := strings.Contains(op.Name, "mfma") || strings.Contains(op.Name, "wmma")
	return op.Enc != isa.SMEM && op.Enc <= isa.VINTERP && !matrix
}

var effort = flag.Int("effort", 1, "how many times to repeat the random trials of each instruction")

// distinctOpcodes lists a target's ALU opcodes, less those that are the same on a like target before it.
func distinctOpcodes(target isa.Target) []*isa.Opcode {
	inherited := map[string]bool{}
	if target != isa.GFX900 && target != isa.GFX1100 {
		for _, op := range isa.Opcodes(target - 1) {
			inherited[op.Name+op.Enc.String()] = !strings.Contains(op.Name, "fp8") && !strings.Contains(op.Name, "bf8")
		}
	}
	return slices.DeleteFunc(isa.Opcodes(target), func(op *isa.Opcode) bool { return !isALU(op) || inherited[op.Name+op.Enc.String()] })
}

// plainInstruction encodes an opcode without modifiers, on registers that do not overlap.
func plainInstruction(arch isa.Arch, op *isa.Opcode) (isa.Inst, bool) {
	const vgpr, literal = 256, 0x4248
	code, vop3, vop3p := uint64(op.Code), uint64(0xd0000000), uint64(0xd3800000)
	if arch.Target.Has(isa.Wave32) {
		vop3, vop3p = 0xd4000000, 0xcc000000
	}
	for _, last := range [...]uint64{vgpr + 48, 4, 0} {
		sources := vgpr<<32 | (vgpr+32)<<41 | last<<50
		if strings.HasPrefix(op.Name, "v_s_") {
			sources = 0
		} else if strings.HasPrefix(op.Name, "v_permlane_") {
			sources = vgpr<<32 | 2<<41 | last<<50
		}
		word := map[isa.Encoding]uint64{
			isa.SOP2:  0x80000000 | code<<23 | 8<<16 | 2<<8 | literal<<32,
			isa.SOPK:  0xb0000000 | code<<23 | 8<<16 | 0xfffe,
			isa.SOP1:  0xbe800000 | 8<<16 | code<<8,
			isa.SOPC:  0xbf000000 | code<<16 | 2<<8,
			isa.VOP2:  code<<25 | 64<<17 | 32<<9 | vgpr | literal<<32,
			isa.VOP1:  0x7e000000 | 64<<17 | code<<9 | vgpr,
			isa.VOPC:  0x7c000000 | code<<17 | 32<<9 | vgpr,
			isa.VOP3:  vop3 | code<<16 | 64 | sources,
			isa.VOP3P: vop3p | code<<16 | 64 | sources | 1<<14 | 3<<59,
		}[op.Enc]
		if strings.Contains(op.Name, "mfma") {
			word &^= 1<<14 | 3<<59 // which are other fields there
		}
		if in, err := (&isa.Decoder{Lenient: true}).Decode(arch, append(binary.LittleEndian.AppendUint64(nil, word), 0, 0, 0xf8, 0x3f)); err == nil && in.Op == op {
			return *in, true
		}
	}
	return isa.Inst{}, false
}

// edgeWords are where some integer type or float format changes its ways.
var edgeWords = []uint32{
	0, 0, 1, 2, 12, 24, 31, 32, 33, 63, 0x7f, 0x80, 0xff, 0x3ff, 0x400, 0x3800, 0x3c00, 0x7bff, 0x7c00, 0x7d00, 0x7e00,
	0x7fff, 0x8000, 0xfc00, 0xffff, 0x00080004, 0x000fffff, 0x00100000, 0x007fffff, 0x00800000, 0x00ffffff, 0x0c0b0d08,
	0x33000000, 0x3c003c00, 0x3f000000, 0x3f800000, 0x3fc00000, 0x3fe00000, 0x3ff00000, 0x40200000, 0x41e00000,
	0x477ff000, 0x4f000000, 0x4f800000, 0x7f000000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000, 0x7fefffff,
	0x7ff00000, 0x7ff40000, 0x7fffffff,
}

func interestingWord(random *rand.Rand) uint32 {
	switch random.IntN(5) {
	case 0:
		return random.Uint32()
	case 1:
		return math.Float32bits(float32(math.Ldexp(random.NormFloat64(), random.IntN(12)-4)))
	}
	return edgeWords[random.IntN(len(edgeWords))] ^ random.Uint32()<<31
}

// scrambleOperands fills the registers that in names, and EXEC, VCC and SCC.
func scrambleOperands(w *Wave, in *isa.Inst, random *rand.Rand) {
	w.SetSGPR64(isa.VCCLo, random.Uint64())
	for o := range in.Operands() {
		for i := range int(o.Width) {
			if o.Kind == isa.SGPR {
				w.SGPR[int(o.Reg)+i] = interestingWord(random)
			} else if o.IsVector() {
				v := &w.VGPR[w.Program.vectorIndex(*o)+i]
				for lane := range v {
					v[lane] = interestingWord(random)
				}
			}
		}
	}
	w.SCC = random.IntN(2) == 0
	w.SetExec([...]uint64{w.allLanes, random.Uint64() | random.Uint64()}[random.IntN(2)])
}

// copyOf returns a wave with the same registers.
func copyOf(w *Wave) *Wave {
	other := *w
	other.VGPR = append(other.VGPR[:0:0], w.VGPR...)
	return &other
}

var testTemps = new(Temps)

func waveFor(config Config, insts ...isa.Inst) *Wave {
	p, w := compileInsts(config, 0x1000, insts), &Wave{Temps: testTemps}
	w.Reset(p, &p.Ops[0])
	return w
}

// testModes has each rounding direction and each treatment of denormals and NaNs.
var testModes = []Mode{
	DefaultMode, DefaultMode, DefaultMode | 0x5, DefaultMode | 0xa, DefaultMode | 0xf,
	DefaultMode &^ 0x30, DefaultMode &^ 0xf0 &^ modeIEEE, DefaultMode &^ 0x50, DefaultMode&^0xa0 | modeFP16Overflow,
}

var testArchs = []isa.Arch{
	{Target: isa.GFX900}, {Target: isa.GFX90A}, {Target: isa.GFX942}, {Target: isa.GFX950},
	{Target: isa.GFX1100}, {Target: isa.GFX1100, Wave64: true},
	{Target: isa.GFX1151}, {Target: isa.GFX1201}, {Target: isa.GFX1201, Wave64: true}, {Target: isa.GFX1250},
}

// compileInsts is Compile for decoded instructions, laid out from addr.
func compileInsts(config Config, addr uint64, insts []isa.Inst) *Program {
	p := &Program{Config: config}
	for i := range insts {
		p.Ops = append(p.Ops, Op{Addr: addr, Inst: &insts[i]})
		addr += uint64(insts[i].Size)
	}
	p.Ops = append(p.Ops, Op{Addr: addr, Err: ErrEndOfCode})
	p.link()
	return p
}
