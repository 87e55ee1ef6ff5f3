package emu

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/matrix"
)

// matrixMnemonic picks out the family, the result's type, the shape and the sources' types.
var matrixMnemonic = regexp.MustCompile(
	`^v_(mfma|mfma_scale|smfmac|wmma|wmma_scale|wmma_scale16|swmmac)_([a-z0-9]+)_(\d+)x\d+x(\d+)(?:_\d+b)?_?([a-z][a-z0-9]+)(?:_([bf][fp]8))?(?:_1k)?$`)

const summedInOrder = "terms are added in order of k, each rounded to f32; the hardware rounds less often"

// defineMatrix adds MFMA, SMFMAC, WMMA and SWMMAC, whose mnemonics say all about them.
func defineMatrix(t *table) {
	for _, op := range isa.Opcodes(t.target) {
		if op.Enc != isa.VOP3P {
			continue
		}
		parts := matrixMnemonic.FindStringSubmatch(op.Name)
		if parts == nil {
			continue
		}
		if t.target.Has(isa.WideWMMA) && slices.ContainsFunc(isa.Opcodes(isa.GFX1201), func(older *isa.Opcode) bool { return older.Name == op.Name }) {
			t.refuse(op.Name, "LLVM encodes RDNA 4's shapes for gfx1250, but its manual has none of them")
			continue
		}
		build := func(p *Program, op *Op) (handler, error) { return p.matrixProduct(op, parts) }
		if t.target.Has(isa.UnrepeatedWMMA) {
			build = func(p *Program, op *Op) (handler, error) { return p.waveProduct(op, parts) }
		}
		if result, source := parts[2], parts[5]; result == "i32" || result == source && result != "f16" && result != "bf16" {
			t.exact(op.Name, build)
		} else {
			t.approximate(op.Name, summedInOrder, build)
		}
	}
	t.refuse("v_mfma_ld_scale_b32 v_wmma_ld_scale_paired_b32 v_wmma_ld_scale16_paired_b64",
		"it means something only as the first half of a scaled matrix instruction")
}

// matrixType returns the type that a mnemonic names. Where the instruction's
// fields choose it, signed and format are those of the source at hand.
func matrixType(name string, target isa.Target, signed bool, format uint8) (matrix.Type, bool) {
	switch {
	case name == "f8f6f4":
		formats := []matrix.Type{matrix.FP8, matrix.BF8, matrix.FP6, matrix.BF6, matrix.FP4}
		return formats[int(format)%len(formats)], int(format) < len(formats)
	case strings.HasPrefix(name, "iu") && signed:
		name = "i" + name[2:]
	case target.Has(isa.FP8FNUZ) && strings.HasSuffix(name, "8") && name != "i8":
		name += "fnuz"
	}
	t, ok := matrixTypes[name]
	return t, ok
}

var matrixTypes = map[string]matrix.Type{
	"f64": matrix.F64, "f32": matrix.F32, "xf32": matrix.XF32, "f16": matrix.F16, "bf16": matrix.BF16,
	"fp8": matrix.FP8, "bf8": matrix.BF8, "fp8fnuz": matrix.FP8FNUZ, "bf8fnuz": matrix.BF8FNUZ,
	"i32": matrix.I32, "i8": matrix.I8, "iu8": matrix.U8, "i4": matrix.I4, "iu4": matrix.U4, "f4": matrix.FP4,
}

// signBits are the bits to clear and then to invert in each dword of C.
type signBits struct{ clear, flip uint32 }

func matrixSpec(in *isa.Inst, parts []string) (spec matrix.Spec, signsC signBits, err error) {
	family, result, nameA, nameB := parts[1], parts[2], parts[5], parts[6]
	if nameB == "" {
		nameB = nameA
	}
	spec.Size, _ = strconv.Atoi(parts[3])
	spec.K, _ = strconv.Atoi(parts[4])
	var knownA, knownB bool
	spec.A, knownA = matrixType(nameA, in.Arch.Target, in.NegLo&1 != 0, in.CBSZ)
	spec.B, knownB = matrixType(nameB, in.Arch.Target, in.NegLo&2 != 0, in.BLGP)
	if !knownA || !knownB {
		return spec, signsC, unsupported(in, "cbsz or blgp names no format")
	}
	if strings.Contains(family, "wmm") {
		family = "wmma"
	}
	spec.Result, spec.Blocks = matrixTypes[result], 1
	if family != "wmma" {
		spec.Blocks = int(in.Dst.Width) * 32 / spec.Result.Bits() * lanes.Count / (spec.Size * spec.Size)
	}
	const sign = 1 << 31
	switch halves := func(i int) uint32 { return uint32(in.NegLo>>i&1)<<15 | uint32(in.NegHi>>i&1)<<31 }; {
	case family == "wmma" && result == "i32":
		spec.WMMALanes, spec.Saturate = in.Arch.Lanes(), in.Clamp
	case family == "wmma":
		spec.WMMALanes, spec.HighHalf = in.Arch.Lanes(), in.OpSel&4 != 0
		spec.FlipA, spec.FlipB = halves(0), halves(1)
		signOfC := uint32(sign) >> (16 * bit[int](result != "f32" && !spec.HighHalf))
		signsC = signBits{uint32(in.NegHi>>2&1) * signOfC, uint32(in.NegLo>>2&1) * signOfC}
	case family == "smfmac":
		spec.Sparse, spec.CBSZ, spec.ABID = true, in.CBSZ, in.ABID
	case result == "f64" && in.Arch.Target.Has(isa.NegatingF64Matrix):
		spec.FlipA, spec.FlipB, signsC.flip = uint32(in.BLGP&1)*sign, uint32(in.BLGP>>1&1)*sign, uint32(in.BLGP>>2&1)*sign
	case result != "f64" && nameA != "f8f6f4":
		spec.CBSZ, spec.ABID, spec.BLGP = in.CBSZ, in.ABID, in.BLGP
		spec.FlushInputs = in.Arch.Target.Has(isa.FlushedHalfProducts) && spec.A.Bits() == 16
	}
	return spec, signsC, nil
}

// matrixProduct builds the handler of a matrix instruction. It ignores EXEC, as the hardware does.
func (p *Program) matrixProduct(op *Op, parts []string) (handler, error) {
	spec, signsC, err := matrixSpec(op.Inst, parts)
	if err != nil {
		return nil, err
	}
	return p.productOf(op, spec, signsC, parts[5] == "f32")
}

func (p *Program) productOf(op *Op, spec matrix.Spec, signsC signBits, followsMode bool) (handler, error) {
	in, product := op.Inst, matrix.New(spec)
	countA, countB, countD := product.Registers()
	if !in.Src[0].IsVector() || !in.Src[1].IsVector() || countA > int(in.Src[0].Width) || countB > int(in.Src[1].Width) {
		return nil, unsupported(in, "A and B must be vector registers of the full width")
	}
	a, b, d := p.vectorIndex(in.Src[0]), p.vectorIndex(in.Src[1]), p.vectorIndex(in.Dst)
	accumulate := p.matrixAccumulator(in, product, signsC)
	run := func(w *Wave, _ *Op) Status {
		product.Read(&w.Temps.matrix, w.VGPR[a:a+countA], w.VGPR[b:b+countB])
		accumulate(w, w.VGPR[d:d+countD])
		return Running
	}
	if !followsMode {
		if in.Src[2].IsVector() && p.vectorIndex(in.Src[2]) == d && signsC == (signBits{}) && in.CBSZ|in.BLGP == 0 && in.Scale[0].Kind == isa.None {
			op.term = &term{product, a, b, d}
		}
		return run, nil
	}
	// Only the products of f32 follow MODE's denormal bits.
	spec.FlushInputs = true
	flushing := matrix.New(spec)
	return func(w *Wave, op *Op) Status {
		if w.Mode&modeKeepInputs32 != 0 {
			run(w, op)
		} else {
			flushing.Read(&w.Temps.matrix, w.VGPR[a:a+countA], w.VGPR[b:b+countB])
			accumulate(w, w.VGPR[d:d+countD])
		}
		if w.Mode&modeKeepOutputs32 == 0 {
			matrix.FlushDenormals(w.VGPR[d : d+countD])
		}
		return Running
	}, nil
}

// matrixAccumulator returns what sets d to C plus the product of the sources just read.
func (p *Program) matrixAccumulator(in *isa.Inst, product *matrix.Product, signsC signBits) func(*Wave, []lanes.Vec) {
	if product.Sparse {
		index := p.vectorIndex(in.Src[2])
		return func(w *Wave, d []lanes.Vec) {
			w.Temps.index = w.VGPR[index]
			product.Accumulate(&w.Temps.matrix, d, &w.Temps.index)
		}
	}
	setC := p.matrixAddend(in, product, signsC)
	if in.Scale[0].Kind == isa.None {
		return func(w *Wave, d []lanes.Vec) {
			setC(w, d)
			product.Accumulate(&w.Temps.matrix, d, nil)
		}
	}
	return func(w *Wave, d []lanes.Vec) {
		scalesA, scalesB := w.matrixScales(in, 0), w.matrixScales(in, 1)
		setC(w, d)
		product.AccumulateScaled(&w.Temps.matrix, d, &scalesA, &scalesB)
	}
}

// matrixAddend returns what puts C in the registers of D.
func (p *Program) matrixAddend(in *isa.Inst, product *matrix.Product, signs signBits) func(*Wave, []lanes.Vec) {
	source, c, constant := in.Src[2], p.vectorIndex(in.Src[2]), scalarSourceOf(in.Src[2])
	if source.IsVector() && signs == (signBits{}) && (product.Result.Bits() != 16 || c == p.vectorIndex(in.Dst)) {
		return func(w *Wave, d []lanes.Vec) {
			if &d[0] != &w.VGPR[c] {
				copy(d, w.VGPR[c:])
			}
		}
	}
	var kept uint32 // the half of D that a 16-bit result leaves
	if product.Result.Bits() == 16 {
		kept = 0xffff << (16 * bit[int](!product.HighHalf))
	}
	perElement := max(product.Result.Bits()/32, 1)
	return func(w *Wave, d []lanes.Vec) {
		addend := w.Temps.addend[:len(d)]
		if source.IsVector() {
			copy(addend, w.VGPR[c:])
		} else {
			fillConstant(addend, constant.u64(w), product.Result.Bits())
		}
		for i := range d {
			s := signs
			if i%perElement != perElement-1 {
				s = signBits{}
			}
			for lane, word := range &addend[i] {
				d[i][lane] = d[i][lane]&kept | (word&^s.clear^s.flip)&^kept
			}
		}
	}
}

// fillConstant repeats an element of the given size through regs.
func fillConstant(regs []lanes.Vec, value uint64, bits int) {
	for ; bits < 64; bits *= 2 {
		value = value<<bits | value&(1<<bits-1)
	}
	for i := range regs {
		for lane := range regs[i] {
			regs[i][lane] = uint32(value >> (32 * (i % 2)))
		}
	}
}

// matrixScales reads the scales of A (0) or B (1): one byte of a register, or an inline constant's exponent.
func (w *Wave) matrixScales(in *isa.Inst, source int) (scales matrix.Scales) {
	scale, shift := in.Scale[source], 8*(in.OpSel>>source&1|in.OpSelHi>>source&1<<1)
	uniform := scalarSourceOf(scale).u32(w)
	if isInteger := int32(uniform) >= -16 && int32(uniform) <= 64; scale.Kind == isa.Inline && !isInteger {
		shift = 23
	}
	for lane := range scales {
		scales[lane] = uint8(uniform >> shift)
		if scale.IsVector() {
			scales[lane] = uint8(w.VGPR[w.Program.vectorIndex(scale)][lane] >> shift)
		}
	}
	return scales
}
