package emu

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/minifloat"
)

func scramble(reg, lane, element int) uint32 {
	return uint32((reg*64+lane)*8+element) * 2654435761 >> 16
}

// An elementCoder turns small integers into the elements of a matrix, and back.
type elementCoder struct {
	bits   int
	encode func(x float64) uint64
	decode func(code uint64) float64
}

func coderOf(name string, target isa.Target) elementCoder {
	formats := map[string]*minifloat.Format{
		"f32": minifloat.F32, "xf32": minifloat.F32, "f16": minifloat.F16, "bf16": minifloat.BF16,
		"fp8": minifloat.FP8, "bf8": minifloat.BF8, "fp6": minifloat.FP6, "bf6": minifloat.BF6, "fp4": minifloat.FP4,
	}
	if target == isa.GFX942 {
		formats["fp8"], formats["bf8"] = minifloat.FP8FNUZ, minifloat.BF8FNUZ
	}
	if f := formats[name]; f != nil {
		return elementCoder{f.Bits(), func(x float64) uint64 { return uint64(f.Encode(x)) }, func(code uint64) float64 { return f.Decode(uint32(code)) }}
	}
	if name == "f64" {
		return elementCoder{64, math.Float64bits, math.Float64frombits}
	}
	bits := map[string]int{"i32": 32, "i8": 8, "iu8": 8, "i4": 4, "iu4": 4}[name]
	return elementCoder{bits, func(x float64) uint64 { return uint64(int64(x)) }, func(code uint64) float64 { return float64(int32(code)) }}
}

// put sets one of the elements that fill a lane from a register on.
func (r *memoryRig) put(c elementCoder, reg, lane, element int, x float64) {
	for i, code := 0, c.encode(x); i < c.bits; i++ {
		at := element*c.bits + i
		word := &r.VGPR[reg+at/32][lane]
		*word = *word&^(1<<(at%32)) | uint32(code>>i&1)<<(at%32)
	}
}

// fillScrambled gives every element a value from -3 to 3. Lanes repeat after period.
func (r *memoryRig) fillScrambled(c elementCoder, first, count, period int) {
	for reg := first; reg < first+count; reg += max(c.bits/32, 1) {
		for lane := range 64 {
			for element := range max(32/c.bits, 1) {
				r.put(c, reg, lane, element, float64(scramble(reg, lane%period, element)%7)-3)
			}
		}
	}
}

func TestMatrixLayoutsAgreeWithAMDsCalculator(t *testing.T) {
	table, err := os.ReadFile("testdata/matrix_products.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		if line[0] == '#' {
			continue
		}
		fields := strings.SplitN(line, " ", 4)
		target, _ := isa.LookupTarget(fields[0])
		r := newMemoryRig(t, isa.Arch{Target: target, Wave64: fields[1] == "64"})
		in := r.compile(fields[3]).Ops[0].Inst
		parts := matrixMnemonic.FindStringSubmatch(strings.Fields(fields[3])[0])
		result, period := coderOf(parts[2], target), 64>>(2*bit[int](target == isa.GFX1100))
		r.fillScrambled(coderOf(parts[5], target), 0, 8, period)
		r.fillScrambled(coderOf(parts[5+bit[int](parts[6] != "")], target), 8, 8, period)
		r.fillScrambled(result, 32, 32, 64)
		for lane := range 64 {
			for i := range 8 {
				r.VGPR[72][lane] |= []uint32{4, 8, 12, 9, 13, 14}[scramble(72, lane, i)%6] << (4 * i)
			}
		}
		r.run(fields[3])

		var results []byte
		for reg := 32; reg < 32+int(in.Dst.Width); reg += max(result.bits/32, 1) {
			for lane := range r.arch.Lanes() {
				code := (uint64(r.VGPR[reg+1][lane])<<32 | uint64(r.VGPR[reg][lane])) >> (4 * (in.OpSel & 4))
				results = binary.LittleEndian.AppendUint16(results, uint16(int16(result.decode(code))))
			}
		}
		if got := fmt.Sprintf("%08x", crc32.ChecksumIEEE(results)); got != fields[2] {
			t.Errorf("got %s for %s", got, line)
		}
	}
}

// The CDNA4 manual: four lanes share a row's 128 elements, 32 in a run for fp6
// and fp4, and two runs of 16 that lie 64 apart for fp8.
func TestScaledProductsOfMixedFormats(t *testing.T) {
	formats := []string{"fp8", "bf8", "fp6", "bf6", "fp4"}
	value := func(source, index, k int) float64 { return float64(scramble(source, index, k)%7) - 3 }
	exponent := func(source, index, k int) int { return (source+index+k/32)%5 - 2 }
	for cbsz := range formats {
		r, blgp := newMemoryRig(t, rigCDNA4), (cbsz+2)%len(formats)
		var operands [2]string
		for source, name := range []string{formats[cbsz], formats[blgp]} {
			c := coderOf(name, isa.GFX950)
			operands[source] = fmt.Sprintf("v[%d:%d]", 8*source, 8*source+c.bits-1)
			for index := range 16 {
				for k := range 128 {
					group, element := k/32, k%32
					if c.bits == 8 {
						group, element = k/16%4, k%16+k/64*16
					}
					r.put(c, 8*source, 16*group+index, element, value(source, index, k))
					r.VGPR[20+source][k/32*16+index] = uint32(127+exponent(source, index, k)) << (24 * source)
				}
			}
		}
		r.run(fmt.Sprintf("v_mfma_scale_f32_16x16x128_f8f6f4 v[32:35], %s, %s, 1.0, v20, v21 op_sel:[0,1,0] op_sel_hi:[0,1,0] cbsz:%d blgp:%d",
			operands[0], operands[1], cbsz, blgp))
		for cell := range 256 {
			i, j, want := cell/16, cell%16, 1.0
			for k := range 128 {
				want += math.Ldexp(value(0, i, k)*value(1, j, k), exponent(0, i, k)+exponent(1, j, k))
			}
			r.expect(32+i%4, i/4*16+j, math.Float32bits(float32(want)))
		}
	}
}

func TestMatrixArithmeticAtTheEdges(t *testing.T) {
	f := math.Float32bits
	for _, c := range []struct {
		arch          isa.Arch
		text          string
		a, b, c, want uint32
	}{
		// (1+2⁻¹²)² - 1 keeps its last bit only if fused.
		{rigCDNA3, "v_mfma_f32_16x16x1_4b_f32 v[32:47], v0, v8, v[32:47]", f(1 + 0x1p-12), f(1 + 0x1p-12), f(-1), f(0x1p-11 + 0x1p-24)},
		{rigCDNA3, "v_mfma_f32_16x16x4_f32 v[32:35], v0, v8, v[36:39]", 0x7f800000, 0, 0, 0x7fc00000},
		{rigCDNA3, "v_mfma_f32_16x16x8_xf32 v[32:35], v[0:1], v[8:9], 0", f(1 + 0x1p-11), f(1), 0, f(8)},
		{rigCDNA3, "v_mfma_f32_16x16x16_f16 v[32:35], v[0:1], v[8:9], 0", 0x00010001, 0x3c003c00, 0, f(0x1p-20)},
		{rigCDNA2, "v_mfma_f32_16x16x16f16 v[32:35], v[0:1], v[8:9], 2.0", 0x03ff03ff, 0x3c003c00, 0, f(2)}, // flushed
		{rigCDNA3, "v_mfma_f32_16x16x32_fp8_fp8 v[32:35], v[0:1], v[8:9], 0", 0x40404040, 0x40404040, 0, f(32)},
		{rigCDNA4, "v_mfma_f32_16x16x32_fp8_fp8 v[32:35], v[0:1], v[8:9], 0", 0x40404040, 0x40404040, 0, f(128)},
		{rigCDNA4, "v_mfma_i32_16x16x64_i8 v[32:35], v[0:3], v[8:11], v[32:35]", 0x80808080, 0x80808080, 1<<31 - 1, 1<<31 - 1 + 1<<20},
		{rigRDNA3, "v_wmma_i32_16x16x16_iu8 v[32:39], v[0:3], v[8:11], v[32:39] neg_lo:[1,0,0]", 1<<32 - 1, 1<<32 - 1, 16 * 255, 0},
		{rigRDNA3, "v_wmma_i32_16x16x16_iu4 v[32:39], v[0:1], v[8:9], v[32:39] clamp", 1<<32 - 1, 1<<32 - 1, 1<<31 - 9, 1<<31 - 1},
		{rigRDNA3, "v_wmma_f32_16x16x16_f16 v[32:39], v[0:7], v[8:15], v[40:47] neg_lo:[1,0,1]", 0x40003c00, 0x3c003c00, f(1), f(7)},
		{rigRDNA3, "v_wmma_f16_16x16x16_f16 v[32:39], v[0:7], v[8:15], v[32:39]", 0x3c003c00, 0x3c003c00, 0xabcd3c00, 0xabcd4c40},
	} {
		r := newMemoryRig(t, c.arch)
		for reg := range 16 {
			r.fill(reg, []uint32{c.a, c.b}[reg/8], 0)
			r.fill(32+reg, c.c, 0)
		}
		r.SetExec(1) // which a matrix instruction ignores
		r.run(c.text)
		r.expect(33, 21, c.want)
	}
}

func BenchmarkMatrix(b *testing.B) {
	for text, multiplies := range map[string]float64{
		"v_mfma_f32_32x32x2_f32 a[0:15], v0, v8, a[0:15]":              32 * 32 * 2,
		"v_mfma_f32_16x16x4_f32 a[0:3], v0, v8, a[0:3]":                16 * 16 * 4,
		"v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[8:9], a[0:3]":       16 * 16 * 16,
		"v_mfma_f32_32x32x8_bf16 a[0:15], v[0:1], v[8:9], a[0:15]":     32 * 32 * 8,
		"v_mfma_f32_32x32x16_fp8_fp8 a[0:15], v[0:1], v[8:9], a[0:15]": 32 * 32 * 16,
		"v_mfma_i32_32x32x16_i8 a[0:15], v[0:1], v[8:9], a[0:15]":      32 * 32 * 16,
		"v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[8:9], a[0:7]":        16 * 16 * 4,
	} {
		b.Run(strings.Fields(text)[0], func(b *testing.B) {
			r := newMemoryRig(b, rigCDNA3)
			clear(r.VGPR)
			r.run(text)
			for b.Loop() {
				r.op = &r.Program.Ops[0]
				r.Step()
			}
			b.ReportMetric(2*multiplies*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}
