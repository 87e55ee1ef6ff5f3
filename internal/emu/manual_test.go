package emu

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// The manual_*_test.go files restate the ISA manuals' definitions in math/big,
// sharing no arithmetic with the emulator.

// A definition covers the mnemonics that match its pattern.
type definition struct {
	pattern *regexp.Regexp
	compute func(x *example)
}

func defined(pattern string, compute func(x *example)) definition {
	return definition{regexp.MustCompile("^(?:" + pattern + ")$"), compute}
}

// An example is one lane's inputs, and the outputs that a definition gives it.
type example struct {
	match  []string
	target isa.Target
	mode   Mode
	lane   int
	// src ends with the destination's old value.
	src []*big.Int
	// flag is SCC, or the lane's bit of a mask.
	flag bool
	exec *big.Int

	result *big.Int
	bits   int
	// anyNaN and ulps relax the comparison of a float result.
	anyNaN, skip bool
	format       floatFormat
	ulps         int64
}

func num(x int64) *big.Int { return big.NewInt(x) }

func bitsAt(x *big.Int, offset, width int) *big.Int {
	shifted := new(big.Int).Rsh(x, uint(offset))
	return shifted.Mod(shifted, new(big.Int).Lsh(num(1), uint(width)))
}

// sizeOf is the width of a type such as i24, bf16 or fp4.
func sizeOf(kind string) int {
	size, _ := strconv.Atoi(strings.TrimLeft(kind, "biufp"))
	return size
}

func asInteger(x *big.Int, offset int, kind string) *big.Int {
	size := sizeOf(kind)
	value := bitsAt(x, offset, size)
	if kind[0] == 'i' && value.Bit(size-1) == 1 {
		value.Sub(value, new(big.Int).Lsh(num(1), uint(size)))
	}
	return value
}

func (x *example) big(i int, kind string) *big.Int { return asInteger(x.src[i], 0, kind) }
func (x *example) int(i int, kind string) int64    { return x.big(i, kind).Int64() }
func (x *example) old() int                        { return len(x.src) - 1 }

// put appends a field to the result.
func (x *example) put(kind string, value *big.Int) {
	field := bitsAt(value, 0, sizeOf(kind))
	x.result.Or(x.result, field.Lsh(field, uint(x.bits)))
	x.bits += sizeOf(kind)
}

func (x *example) putInt(kind string, value int64) { x.put(kind, num(value)) }

var scalarFloatName = regexp.MustCompile(`^(?:s|v_s)_(\w*_f(16|32).*)`)

func isScalar(op *isa.Opcode) bool { return op.Name[0] == 's' || strings.HasPrefix(op.Name, "v_s_") }

func definitionOf(name string) (*definition, []string) {
	// A scalar instruction on floats is defined as the vector one is, and a _num one as the plain one outside IEEE mode.
	name = scalarFloatName.ReplaceAllString(strings.Replace(isa.OriginalName(name), "_num_", "_", 1), "v_$1")
	for _, family := range [][]definition{scalarDefinitions, integerDefinitions, floatDefinitions, conversionDefinitions} {
		for i := range family {
			if match := family[i].pattern.FindStringSubmatch(name); match != nil {
				return &family[i], match
			}
		}
	}
	return nil, nil
}

// unpacked is the instruction that a packed one applies to each half.
func unpacked(name string) string {
	if name == "v_pk_mov_b32" {
		return name
	}
	return strings.Replace(name, "v_pk_", "v_", 1)
}

func TestEveryOperationAgreesWithItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 2))
	for _, arch := range testArchs {
		for _, op := range distinctOpcodes(arch.Target) {
			d, match := definitionOf(unpacked(op.Name))
			if d == nil {
				continue
			}
			in, ok := plainInstruction(arch, op)
			if !ok {
				t.Errorf("%v: cannot encode %s", arch, op.Name)
				continue
			}
			w := waveFor(Config{Arch: arch, VGPRs: 96}, in)
			trials := 2
			switch {
			case isScalar(op):
				trials = 60
			case in.Dst.Width > 4:
				trials = 1
			case strings.Contains(op.Name, "_f") && !strings.HasPrefix(op.Name, "v_cmp"):
				trials = len(testModes)
			}
			for range trials * *effort {
				w.op, w.Mode = &w.Program.Ops[0], testModes[random.IntN(len(testModes))]
				scrambleOperands(w, &in, random)
				before := copyOf(w)
				if w.Step() != Running {
					t.Fatalf("%v: %v", arch, w.Fault)
				}
				if err := checkStep(before, w, &in, d, match); err != nil {
					t.Errorf("%v, MODE %#x: %v: %v", arch, w.Mode, &in, err)
					break
				}
			}
		}
	}
}

func operandValue(w *Wave, o isa.Operand, lane int) *big.Int {
	words := make([]byte, 4*int(o.Width))
	for i := range int(o.Width) {
		word := uint32(o.Bits >> (32 * i))
		if o.Kind == isa.SGPR {
			word = w.SGPR[int(o.Reg)+i]
		} else if o.IsVector() {
			word = w.VGPR[int(o.Reg)+i][lane]
		}
		for k := range 4 {
			words[len(words)-1-4*i-k] = byte(word >> (8 * k))
		}
	}
	return new(big.Int).SetBytes(words)
}

func exampleOf(w *Wave, in *isa.Inst, lane int) example {
	x := example{target: in.Arch.Target, mode: w.Mode, lane: lane, result: num(0), flag: w.SCC}
	x.exec = new(big.Int).SetUint64(w.SGPR64(isa.ExecLo))
	if strings.Contains(in.Op.Name, "_num_") {
		x.mode &^= modeIEEE
	}
	if !isScalar(in.Op) {
		x.flag = strings.HasPrefix(in.Op.Name, "v_div_fmas") && w.VCC()>>lane&1 != 0
	}
	for _, o := range in.Src {
		if o.Type == isa.Mask && in.Op.Name[0] == 'v' {
			x.flag = operandValue(w, o, 0).Bit(lane) == 1
		} else if o.Kind != isa.None {
			x.src = append(x.src, operandValue(w, o, lane))
		}
	}
	if in.Enc == isa.SOPK {
		x.src = append(x.src, num(int64(in.Imm)))
	}
	x.src = append(x.src, operandValue(w, in.Dst, lane))
	return x
}

func checkStep(before, after *Wave, in *isa.Inst, d *definition, match []string) error {
	if isScalar(in.Op) {
		x := exampleOf(before, in, 0)
		x.match = match
		d.compute(&x)
		got := operandValue(after, in.Dst, 0)
		if !x.skip && !x.accepts(got) || after.SCC != x.flag || after.SGPR64(isa.ExecLo) != x.exec.Uint64() {
			return fmt.Errorf("%#x with SCC %v gave %#x, %v, EXEC %#x; want %#x, %v, %#x",
				x.src, before.SCC, got, after.SCC, after.Exec(), x.result, x.flag, x.exec)
		}
		return nil
	}
	for lane := range in.Arch.Lanes() {
		if err := checkLane(before, after, in, lane, d, match); err != nil {
			return fmt.Errorf("lane %d: %w", lane, err)
		}
	}
	return nil
}

func checkLane(before, after *Wave, in *isa.Inst, lane int, d *definition, match []string) error {
	whole, got := exampleOf(before, in, lane), operandValue(after, in.Dst, lane)
	old, active := whole.src[whole.old()], before.Exec()>>lane&1 != 0
	parts, size := 1, 32*max(int(in.Dst.Width), 1)
	if unpacked(in.Op.Name) != in.Op.Name {
		parts, size = 2, size/2
	}
	for part := range parts {
		x := whole
		x.match, x.result = match, num(0)
		if parts > 1 {
			x.src = nil
			for _, value := range whole.src {
				x.src = append(x.src, bitsAt(value, part*size, size))
			}
		}
		if x.flag = x.flag && active; active {
			d.compute(&x)
		}
		// Of gfx9's 16-bit results, only those of the newer VOP3 opcodes keep the high half.
		clears := active && !x.target.Has(isa.Wave32) && (in.Op.Enc < isa.VOP3 || strings.Contains(in.Op.Name, "legacy"))
		if rest := size - x.bits; rest > 0 && !clears {
			x.put(fmt.Sprint("b", rest), bitsAt(old, part*size+x.bits, rest))
		}
		if value := bitsAt(got, part*size, size); !x.skip && !x.accepts(value) {
			return fmt.Errorf("%#x with flag %v gave %#x, want %#x", x.src, whole.flag, value, x.result)
		}
		if in.SDst.Kind != isa.None && !x.skip && (operandValue(after, in.SDst, 0).Bit(lane) == 1) != x.flag ||
			strings.HasPrefix(in.Op.Name, "v_cmpx") && (after.Exec()>>lane&1 == 1) != x.flag {
			return fmt.Errorf("%#x with flag %v: the mask bit is not %v", x.src, whole.flag, x.flag)
		}
	}
	return nil
}

// accepts compares a result field by field.
func (x *example) accepts(got *big.Int) bool {
	size := x.format.size()
	if got.Cmp(x.result) == 0 || !x.anyNaN && x.ulps == 0 {
		return got.Cmp(x.result) == 0
	}
	for at := 0; at < max(x.bits, got.BitLen()); at += size {
		a, b := bitsAt(got, at, size), bitsAt(x.result, at, size)
		bothNaN := math.IsNaN(x.format.value(a)) && math.IsNaN(x.format.value(b))
		if !bothNaN && new(big.Int).Sub(a, b).CmpAbs(num(x.ulps)) > 0 {
			return false
		}
	}
	return true
}
