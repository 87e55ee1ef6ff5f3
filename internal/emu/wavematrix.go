package emu

import (
	"math"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/matrix"
)

// The most of a matrix that one matrix.Product takes.
const pieceRows, pieceDepth = 16, 64

// A piecewiseProduct is one of gfx12's matrix instructions as several products
// whose sums have 32 bits: one for each 16 rows and each 64 values of k.
type piecewiseProduct struct {
	in             *isa.Inst
	piece          *matrix.Product
	bands, depth   int
	addend, result number
	signs          signBits
	// scaleBlock is how many values of k share a scale, or 0.
	scaleBlock int
}

// waveProduct builds the handler of gfx12's WMMA and SWMMAC.
func (p *Program) waveProduct(op *Op, parts []string) (handler, error) {
	in, family := op.Inst, parts[1]
	spec, signs, err := matrixSpec(in, parts)
	if err != nil {
		return nil, err
	}
	m := piecewiseProduct{in: in, bands: spec.Size / pieceRows, depth: (spec.K + pieceDepth - 1) / pieceDepth}
	m.addend, m.result = numbersByName[parts[2]], numbersByName[parts[2]]
	if parts[2] == "bf16f32" {
		m.addend, m.result = f32, bf16
	}
	sign := uint32(1) << 31
	m.signs = signBits{sign * bit[uint32](signs.clear != 0), sign * bit[uint32](signs.flip != 0)}
	spec.Size, spec.K, spec.Sparse = pieceRows, spec.K/m.depth, family == "swmmac"
	spec.RunA, spec.RunB = runsOf(in, &spec, parts[5])
	switch {
	case spec.Sparse && spec.RunA*spec.A.Bits() < 32:
		return nil, unsupported(in, "it is simulated only in wave32")
	case spec.A.Bits() == 32:
		spec.FlipA, spec.FlipB = sign*uint32(in.NegLo&1), sign*uint32(in.NegLo>>1&1)
	case strings.HasPrefix(family, "wmma_scale"):
		m.scaleBlock = 32 / int(in.Scale[0].Width)
	}
	if m.bands*m.depth == 1 && m.result.bits() == 32 && !spec.Sparse {
		return p.productOf(op, spec, m.signs, false)
	}
	if spec.Saturate = false; m.result.isFloat() {
		spec.Result = matrix.F32
	}
	m.piece = matrix.New(spec)
	return m.run, nil
}

// runsOf returns how many consecutive elements of a row of A, and of a column of B, lie in one lane.
func runsOf(in *isa.Inst, spec *matrix.Spec, source string) (a, b int) {
	run := func(t matrix.Type, k int) int {
		switch perLane := k * pieceRows / in.Arch.Lanes(); {
		case source == "f8f6f4" || source == "f4":
			return 32 >> bit[int](t.Bits() == 8)
		case in.Arch.Target.Has(isa.WideWMMA):
			return min(8, perLane)
		case spec.Sparse:
			return min(64/t.Bits(), perLane)
		default:
			return max(min(64/t.Bits(), perLane), 32/t.Bits())
		}
	}
	if spec.Sparse {
		return run(spec.A, spec.K/2), 2 * run(spec.A, spec.K/2)
	}
	return run(spec.A, spec.K), run(spec.B, spec.K)
}

func (m *piecewiseProduct) run(w *Wave, _ *Op) Status {
	in, t := m.in, w.Temps
	countA, countB, countD := m.piece.Registers()
	addends, sums := t.addend[:m.bands*countD], t.addend[:m.bands*countD]
	m.readAddends(w, addends)
	if !m.result.isFloat() { // clamp applies once, at the end
		sums = t.addend[len(addends):][:len(addends)]
		clear(sums)
	}
	for band := range m.bands {
		for k := range m.depth {
			d := sums[band*countD:][:countD]
			m.piece.Read(&t.matrix, w.VGPR[int(in.Src[0].Reg)+(band*m.depth+k)*countA:][:countA], w.VGPR[int(in.Src[1].Reg)+k*countB:][:countB])
			if m.scaleBlock == 0 {
				m.piece.Accumulate(&t.matrix, d, m.indexes(w, k, countA))
				continue
			}
			for first := 0; first < pieceDepth; first += m.scaleBlock {
				block := (k*pieceDepth + first) / m.scaleBlock
				rows, columns := m.scales(w, 0, band, block), m.scales(w, 1, 0, block)
				m.piece.AccumulateBlock(&t.matrix, d, first, m.scaleBlock, &rows, &columns)
			}
		}
	}
	m.writeResults(w, sums, addends)
	return Running
}

// readAddends widens C to 32 bits. A sparse product adds to its destination.
func (m *piecewiseProduct) readAddends(w *Wave, addends []lanes.Vec) {
	c, perDword := m.in.Src[2], 32/m.addend.bits()
	if m.piece.Sparse {
		c = m.in.Dst
	}
	constant := scalarSourceOf(c).u32(w)
	for i := range addends {
		for lane := range m.piece.WMMALanes {
			word := constant
			if c.IsVector() {
				word = w.VGPR[int(c.Reg)+i/perDword][lane] >> (i % perDword * 16)
			}
			if perDword > 1 {
				word = math.Float32bits(float32(m.addend.decode(uint64(word))))
			}
			addends[i][lane] = word&^m.signs.clear ^ m.signs.flip
		}
	}
}

func (m *piecewiseProduct) writeResults(w *Wave, sums, addends []lanes.Vec) {
	d := w.VGPR[m.in.Dst.Reg:]
	narrow := func(word uint32) uint32 { return numbers[m.result].format.Encode(wordF32(uint64(word))) }
	for i := range len(sums) * m.result.bits() / 32 {
		for lane := range m.piece.WMMALanes {
			switch m.result {
			case f32:
				d[i][lane] = sums[i][lane]
			case i32:
				total := int64(int32(sums[i][lane])) + int64(int32(addends[i][lane]))
				if m.in.Clamp {
					total = i32.saturate(total)
				}
				d[i][lane] = uint32(total)
			default:
				d[i][lane] = narrow(sums[2*i][lane]) | narrow(sums[2*i+1][lane])<<16
			}
		}
	}
}

// indexes returns two bits for each element of the k-th piece of a sparse A, from the set that index_key picks.
func (m *piecewiseProduct) indexes(w *Wave, k, registers int) *lanes.Vec {
	if !m.piece.Sparse {
		return nil
	}
	setBits := 2 * registers * 32 / m.piece.A.Bits()
	for lane, word := range &w.VGPR[int(m.in.Src[2].Reg)+k] {
		w.Temps.index[lane] = word >> (int(m.in.ABID) * setBits % 32)
	}
	return &w.Temps.index
}

// scales returns those of one block of k, for sixteen rows of A (0) or columns of B (1).
func (m *piecewiseProduct) scales(w *Wave, source, band, block int) (scales [pieceRows]float64) {
	scale, half := m.in.Scale[source], int(m.in.ScaleRow[source])
	if source == 0 && m.bands > 1 {
		half = band
	}
	for i := range scales {
		code := uint8(scalarSourceOf(scale).u32(w))
		if scale.IsVector() {
			code = uint8(w.VGPR[int(scale.Reg)+block/4][half*pieceRows+i] >> (block % 4 * 8))
		}
		if scales[i] = scaleValue(code, m.in.ScaleFormat[source]); scale.Kind == isa.Inline && scale.Bits == 0 {
			scales[i] = 1
		}
	}
	return scales
}

// scaleValue decodes a scale in the format E8M0 (0), E5M3 (1) or E4M3 (2). None has a sign.
func scaleValue(code, format uint8) float64 {
	const e8m0, e4m3 = 0, 2
	switch {
	case format == e4m3:
		return fp8.decode(uint64(code & 0x7f))
	case code == 0xff:
		return math.NaN()
	case format == e8m0:
		return powerOfTwo(int(code) - 127)
	case code < 8:
		return float64(code) * powerOfTwo(-17)
	}
	return float64(8+code&7) * powerOfTwo(int(code>>3)-18)
}
