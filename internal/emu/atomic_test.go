package emu

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// The expected values follow the manuals' pseudocode.
func TestAtomicOperations(t *testing.T) {
	const minusOne, nan, minusZero = math.MaxUint32, 0x7fc00000, 1 << 31
	f, d := func(x float32) uint64 { return uint64(math.Float32bits(x)) }, math.Float64bits
	for _, c := range []struct {
		arch                       isa.Arch
		name                       string
		old, operand, second, want uint64
	}{
		{rigCDNA3, "global_atomic_add", minusOne, 2, 0, 1},
		{rigCDNA3, "global_atomic_add_x2", minusOne, 2, 0, 1<<32 + 1},
		{rigCDNA3, "global_atomic_sub", 1, 2, 0, minusOne},
		{rigCDNA3, "global_atomic_smin", 1, minusOne, 0, minusOne},
		{rigCDNA3, "global_atomic_umin", 1, minusOne, 0, 1},
		{rigCDNA3, "global_atomic_smax_x2", 1, 1 << 63, 0, 1},
		{rigCDNA3, "global_atomic_umax_x2", 1, 1 << 63, 0, 1 << 63},
		{rigCDNA3, "global_atomic_and", 6, 3, 0, 2},
		{rigCDNA3, "global_atomic_or", 6, 3, 0, 7},
		{rigCDNA3, "global_atomic_xor", 6, 3, 0, 5},
		{rigCDNA3, "global_atomic_inc", 5, 5, 0, 0},
		{rigCDNA3, "global_atomic_inc", 4, 5, 0, 5},
		{rigCDNA3, "global_atomic_dec", 0, 5, 0, 5},
		{rigCDNA3, "global_atomic_dec", 6, 5, 0, 5},
		{rigCDNA3, "global_atomic_dec", 5, 5, 0, 4},
		{rigCDNA3, "global_atomic_swap", 1, 2, 0, 2},
		{rigCDNA3, "global_atomic_cmpswap", 1, 2, 1, 2},
		{rigCDNA3, "global_atomic_cmpswap_x2", 1, 2, 1<<32 + 1, 1},
		{rigCDNA3, "global_atomic_add_f32", 1, 2, 0, 3},
		{rigCDNA2, "global_atomic_add_f32", 1, 2, 0, 0}, // which flushes denormals
		{rigCDNA3, "global_atomic_add_f64", d(1.5), d(math.MaxFloat64), 0, d(math.MaxFloat64)},
		{rigCDNA3, "global_atomic_min_f64", d(math.NaN()), d(3), 0, d(3)},
		{rigCDNA3, "global_atomic_pk_add_f16", 0x7bff_3c00, 0x7bff_4000, 0, 0x7c00_4200},
		{rigCDNA3, "global_atomic_pk_add_bf16", 0x4380_3f80, 0x3f80_4000, 0, 0x4380_4040},
		{rigRDNA3, "global_atomic_csub_u32", 1, 2, 0, 0},
		{rigRDNA3, "global_atomic_max_f32", f(-2), nan, 0, f(-2)},
		{rigRDNA3, "global_atomic_min_f32", 0, minusZero, 0, minusZero},
		{rigRDNA3, "global_atomic_cmpswap_f32", 0, 7, minusZero, 7},
		{rigCDNA3, "ds_rsub_rtn_u32", 1, 5, 0, 4},
		{rigCDNA3, "ds_add_rtn_f32", f(1.5), f(2), 0, f(3.5)},
		{rigCDNA3, "ds_mskor_rtn_b32", 0xff, 0x0f, 0x101, 0x1f1},
		{rigCDNA3, "ds_wrap_rtn_b32", 3, 4, 10, 13},
		{rigCDNA3, "ds_cmpst_rtn_b32", 1, 1, 2, 2}, // gfx9 puts the value to compare first
		{rigRDNA3, "ds_cmpstore_rtn_b64", 1, 2, 1, 2},
		{rigRDNA3, "ds_condxchg32_rtn_b64", 1<<32 | 2, 1<<63 | 7<<32 | 9, 0, 7<<32 | 2},
	} {
		r := newMemoryRig(t, c.arch)
		r.SetExec(1)
		words, data := 1+bit[int](strings.HasSuffix(c.name, "64") || strings.HasSuffix(c.name, "x2")), r.buffer.Data
		regs := func(first, count int) string { return fmt.Sprintf("v[%d:%d]", first, first+count-1) }
		text := fmt.Sprintf("%s %s, v0, ", c.name, regs(20, words))
		if strings.HasPrefix(c.name, "ds_") {
			data, text = r.LDS, text+regs(10, words)+strings.Repeat(", "+regs(10+words, words), bit[int](c.second != 0))
		} else {
			text += regs(10, words<<bit[int](c.second != 0)) + ", s[0:1] " + map[bool]string{true: "sc0", false: "glc"}[c.arch == rigCDNA3]
		}
		split := func(x uint64) []uint32 { return []uint32{uint32(x), uint32(x >> 32)}[:words] }
		for i, word := range append(split(c.operand), split(c.second)...) {
			r.fill(10+i, word, 0)
		}
		binary.LittleEndian.PutUint64(data, c.old)
		r.run(text)
		r.expect(20, 0, split(c.old)...)
		r.expectWords(data, 0, uint32(c.want), uint32(c.want>>32))
	}
}

func TestLanesTakeTurnsAtOneAddressAndGetNothingBackUnasked(t *testing.T) {
	r := newMemoryRig(t, rigCDNA3)
	r.fill(10, 1, 0)
	r.run("global_atomic_add v11, v1, v10, s[0:1] sc0; global_atomic_add v1, v10, s[0:1]; ds_add_rtn_u32 v12, v1, v10; ds_append v13")
	r.expect(10, 5, 1, 0x03020105, 0x03020105, 0x03020140)
	r.expect(0, 5, 20)
	r.expectWords(r.buffer.Data, 0, 0x03020180)
	r.expectWords(r.LDS, 0, 0x03020180)
}
