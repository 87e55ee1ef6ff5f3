package isa

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

var (
	gfx900 = Arch{Target: GFX900}
	gfx942 = Arch{Target: GFX942}
	gfx11  = Arch{Target: GFX1100}
)

// spellings are ways to write an instruction that LLVM never prints. The reference tests hold them to llvm-mc.
var spellings = []struct {
	arch         Arch
	source, text string
}{
	{gfx942, "V_ADD_F32\tv0 v1 v2", "v_add_f32_e32 v0, v1, v2"},
	{gfx942, "v_add_f32 v0, v1, s2", "v_add_f32_e64 v0, v1, s2"},
	{gfx942, "v_add_f32 v[0], neg(abs(v[1:1])), [v2], clamp", "v_add_f32_e64 v0, -|v1|, v2 clamp"},
	{gfx942, "v_add_f32 v0, neg(1.0), v1", "v_add_f32_e32 v0, -1.0, v1"},
	{gfx942, "v_add_f32 v0, 0x3f800000, v1", "v_add_f32_e32 v0, 1.0, v1"},
	{gfx942, "v_add_f32 v0, lit(1.0), v1", "v_add_f32_e32 v0, lit(0x3f800000), v1"},
	{gfx942, "v_add_f32 v0, v1, v2 mul:1", "v_add_f32_e64 v0, v1, v2"},
	{gfx942, "v_fma_f32_e64 v0, v1, v2, v3", "v_fma_f32 v0, v1, v2, v3"},
	{gfx942, "v_cmp_lt_f32 v0, v1", "v_cmp_lt_f32_e32 vcc, v0, v1"},
	{gfx942, "v_cndmask_b32 v0, v1, v2", "v_cndmask_b32_e32 v0, v1, v2, vcc"},
	{gfx942, "v_mov_b32 v0, v1 src0_sel:WORD_1", "v_mov_b32_sdwa v0, v1 dst_sel:DWORD dst_unused:UNUSED_PRESERVE src0_sel:WORD_1"},
	{gfx942, "v_mov_b32 v0, v1 row_shl:1 bound_ctrl:0", "v_mov_b32_dpp v0, v1 row_shl:1 row_mask:0xf bank_mask:0xf bound_ctrl:1"},
	{gfx942, "v_pk_add_f16 v0, v1, v2 op_sel:[1] op_sel_hi:[1,1,0]", "v_pk_add_f16 v0, v1, v2 op_sel:[1,0]"},
	{gfx942, "v_accvgpr_write acc3, scc", "v_accvgpr_write_b32 a3, src_scc"},
	{gfx942, "v_mfma_f32_4x4x1f32 acc[0:3], v0, v1, 0", "v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, 0"},
	{gfx942, "s_mov_b64 [exec_lo, exec_hi], s[2*2:4+1]", "s_mov_b64 exec, s[4:5]"},
	{gfx942, "s_load_dword s0, s[0:1]", "s_load_dword s0, s[0:1], 0x0"},
	{gfx942, "s_load_dword s0, s[0:1] glc", "s_load_dword s0, s[0:1], 0x0 glc"},
	{gfx942, "s_waitcnt 0", "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)"},
	{gfx942, "s_waitcnt lgkmcnt(1) & vmcnt_sat(99), expcnt(2)", "s_waitcnt expcnt(2) lgkmcnt(1)"},
	{gfx942, "s_getreg_b32 s0, hwreg(1, 0, 32)", "s_getreg_b32 s0, hwreg(HW_REG_MODE)"},
	{gfx942, "s_getreg_b32 s0, {size: 4, id: 1}", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 4)"},
	{gfx942, "s_sendmsg sendmsg(MSG_GS, 1)", "s_sendmsg sendmsg(MSG_GS, GS_OP_CUT, 0)"},
	{gfx942, "s_branch -1", "s_branch 65535"},
	{gfx942, "s_set_gpr_idx_mode 9", "s_set_gpr_idx_mode gpr_idx(SRC0,DST)"},
	{gfx942, "global_load_dword v0, v[0:1], off offset:0 sc1 nosc0 nt", "global_load_dword v0, v[0:1], off nt sc1"},
	{gfx942, "ds_swizzle_b32 v0, v1 offset:0x41f", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)"},
	{gfx900, "tbuffer_load_format_x v0, off, s[0:3], nfmt:7, dfmt:4, 0", "tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]"},
	{gfx900, "exp mrt0, v0, v0, off, off compr", "exp mrt0 v0, v0, off, off compr"},
	{gfx11, "tbuffer_load_format_x v0, off, s[0:3], format:22, 0", "tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_FMT_32_FLOAT]"},
	{gfx11, "tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_NUM_FORMAT_UINT]", "tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_FMT_8_UINT]"},
	{gfx11, "s_load_dwordx2 s[0:1], s[2:3], 0", "s_load_b64 s[0:1], s[2:3], null"},
	{gfx11, "v_add_f16 v0, v1, v2", "v_add_f16_e32 v0.l, v1.l, v2.l"},
	{gfx11, "v_add_f16 v0.h, v1.l, v200.h", "v_add_f16_e64 v0.h, v1.l, v200.h op_sel:[0,1,1]"},
	{gfx11, "v_fma_f32 v0, v1, v2, 1 dpp8:[0,1,2,3,4,5,6,7] fi:0", "v_fma_f32_e64_dpp v0, v1, v2, 1 dpp8:[0,1,2,3,4,5,6,7]"},
	{gfx11, "s_delay_alu instid1(NO_DEP) | instid0(SALU_CYCLE_1)", "s_delay_alu instid0(SALU_CYCLE_1)"},
	{gfx11, "s_waitcnt_depctr 0x0f9f", "s_waitcnt_depctr depctr_va_vdst(0)"},
	{gfx11, "image_load v0, [v1], s[0:7] dmask:1 dim:1D", "image_load v0, v1, s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_1D"},
	{gfx11, "v_not_b32 v3, v4 row_shr:2 bound_ctrl:0", "v_not_b32_dpp v3, v4 row_shr:2 row_mask:0xf bank_mask:0xf"},
	{gfx11, "v_cmp_tru_u32 vcc_lo, 7, v9", "v_cmp_t_u32_e32 vcc_lo, 7, v9"},
	{gfx11, "v_interp_p2_new_f32 v9, -v8, v7, v6 wait_exp:2", "v_interp_p2_f32 v9, -v8, v7, v6 wait_exp:2"},
	{gfx942, "v_smfmac_i32_16x16x64i8 a[4:7], v[8:9], v[12:15], v20", "v_smfmac_i32_16x16x64_i8 a[4:7], v[8:9], v[12:15], v20"},
	{gfx11, "lds_param_load v1, attr2.y", "lds_param_load v1, attr2.y wait_vdst:0"},
}

func TestSpellings(t *testing.T) {
	for _, c := range spellings {
		in, err := Parse(c.arch, c.source, nil)
		if err != nil || in.String() != c.text {
			t.Errorf("%s: got %v, %v; want %s", c.source, &in, err, c.text)
		}
	}
}

// mistakes have a ^ where the error must point. The reference tests check that llvm-mc rejects them too.
var mistakes = []struct {
	arch          Arch
	source, cause string
}{
	{gfx942, "^v_frobnicate v0", "unknown instruction"},
	{gfx942, "^v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v2", "gfx942 has no instruction v_dual_mov_b32; it exists on gfx1100"},
	{gfx942, "^v_fma_f32_e32 v0, v1, v2, v3", "has no _e32 form"},
	{gfx942, "s_add_u32 s0, ^v1, s2", "wrong operand class: expected an SGPR or an inline constant or a literal, found v1"},
	{gfx942, "v_add_f32 v0, ^a1, v2 clamp", "wrong operand class"},
	{gfx942, "v_add_f32 ^s0, v1, v2", "wrong operand class: expected a VGPR, found s0"},
	{gfx942, "v_add_f32 v0, v1^", "expected another operand"},
	{gfx942, "v_add_f32 v0, v1, v2, ^v3", "or the end of the line"},
	{gfx942, "v_add_f32 v0, v1, ^v256", "has v0 to v255"},
	{gfx942, "s_mov_b32 ^s102, 0", "has s0 to s101"},
	{gfx942, "s_mov_b32 s0, ^null", "gfx942 has no register null"},
	{gfx942, "s_mov_b64 ^s[1:2], 0", "misaligned register range"},
	{gfx942, "s_load_dwordx4 ^s[2:5], s[0:1], 0", "must start at a multiple of 4"},
	{gfx942, "v_add_f64 v[0:1], ^v[3:4], v[4:5]", "must start at an even register"},
	{gfx942, "v_add_f64 v[0:1], ^v2, v[4:5]", "expected 2 registers here, found 1"},
	{gfx942, "s_add_u32 s0, 100, ^200", "too many literals"},
	{gfx11, "v_fma_f32 v0, 100, v1, ^200", "too many literals"},
	{gfx942, "v_fma_f32 v0, v1, v2, ^1.5", "no room for a literal"},
	{gfx942, "v_add_f16 v0, ^1e9, v1", "does not fit"},
	{gfx942, "v_add_f32 v0, s1, ^s2", "constant bus violation"},
	{gfx942, "v_cndmask_b32 v0, s1, v2, ^vcc", "constant bus violation"},
	{gfx11, "v_fma_f32 v0, s1, s2, ^s3", "at most 2"},
	{gfx11, "v_lshlrev_b64 v[0:1], s1, ^s[2:3]", "at most 1"},
	{gfx11, "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 ^v2, v2", "one destination must be even"},
	{gfx11, "v_dual_mul_f32 v0, v1, v2 :: v_dual_add_f32 v3, v4, ^v6", "VOPD bank violation: v2 and v6 are both src1"},
	{gfx11, "v_dual_and_b32 ^v0, v1, v2 :: v_dual_mov_b32 v1, v2", `only after "::"`},
	{gfx11, "v_cmp_eq_u32 ^vcc, v0, v1", "expected 1 register here, found 2"},
	{gfx11, "v_add_f16_e32 v0.l, ^v128.l, v1.l", "only v0 to v127"},
	{gfx11, "v_add_f16 v0.l, ^v1.l, v2.l op_sel:[1,0,0]", "op_sel contradicts"},
	{gfx942, "v_and_b32_e64 v0, ^-v1, v2", "takes no such modifier"},
	{gfx942, "v_add_f32 v0, v1, v2 clamp ^clamp", "repeats"},
	{gfx942, "global_load_dword v0, ^v1, off", "expected 2 registers here, found 1"},
	{gfx942, "global_load_dword v0, v[0:1], off offset:^4096", "from -4096 to 4095"},
	{gfx942, "global_load_dword v0, v[0:1], off ^glc", "a modifier of global_load_dword"},
	{gfx942, "global_atomic_add ^v0, v[0:1], v2, off", "only with glc, sc0 or th"},
	{gfx942, "ds_write2_b32 v0, v1, ^a2", "same register file"},
	{gfx942, "v_mfma_f32_16x16x1_4b_f32 a[0:15], v0, v1, ^a[2:17]", "accumulator"},
	{gfx942, "s_waitcnt vmcnt(^64)", "from 0 to 63"},
	{gfx11, "s_getreg_b32 s0, hwreg(^HW_REG_XCC_ID)", "gfx1100 has no HW_REG_XCC_ID"},
	{gfx11, "v_mov_b32 v0, v1 row_bcast^:15", "gfx1100 has no such row_bcast"},
	{gfx11, "image_load v0, ^v1, s[0:7] dmask:1 dim:2D", "the address takes"},
}

func TestMistakes(t *testing.T) {
	for _, c := range mistakes {
		_, err := Parse(c.arch, strings.Replace(c.source, "^", "", 1), nil)
		got, ok := errors.AsType[*expr.Error](err)
		if !ok || got.Column != strings.Index(c.source, "^")+1 || !strings.Contains(got.Message, c.cause) {
			t.Errorf("%s: got %v, want %s", c.source, err, c.cause)
		}
	}
}

func TestOperandsByRole(t *testing.T) {
	for _, c := range []struct {
		arch   Arch
		source string
		got    func(in *Inst) string
		want   string
	}{
		{gfx942, "v_fmamk_f32 v0, v1, 2.5, v2", func(in *Inst) string { return fmt.Sprintf("%x %d", in.Src[1].Bits, in.Src[2].Reg) }, "40200000 2"},
		{gfx942, "v_ceil_f64 v[0:1], 1.5", func(in *Inst) string { return fmt.Sprintf("%x", in.Src[0].Bits) }, "3ff8000000000000"},
		{gfx942, "s_ashr_i64 s[0:1], -100, 1", func(in *Inst) string { return fmt.Sprint(int64(in.Src[0].Bits)) }, "-100"},
		{gfx942, "v_pk_add_f16 v0, 1.0, v0", func(in *Inst) string { return fmt.Sprintf("%x %b", in.Src[0].Bits, in.OpSelHi) }, "3c00 11"},
		{gfx942, "v_fma_mix_f32 v0, 1.0, 1.0, v0 op_sel_hi:[1,0,0]", func(in *Inst) string { return fmt.Sprintf("%x %x", in.Src[0].Bits, in.Src[1].Bits) }, "3c00 3f800000"},
		{gfx942, "buffer_atomic_cmpswap v[2:3], off, s[0:3], 0 sc0", func(in *Inst) string { return fmt.Sprint(in.Dst.Reg, in.Dst.Width) }, "2 1"},
		{gfx942, "global_load_lds_dword v[0:1], off offset:-8", func(in *Inst) string { return fmt.Sprint(in.LDS, in.Offset, in.Base.Kind) }, "true -8 0"},
		{gfx11, "s_mov_b32 m0, null", func(in *Inst) string { return fmt.Sprint(in.Dst.Reg == M0, in.Src[0].Reg == Null) }, "true true"},
		{gfx11, "v_add_f16 v0.h, v1.l, v2.h", func(in *Inst) string { return fmt.Sprintf("%b %d", in.OpSel, in.Src[1].Reg) }, "1010 2"},
		{gfx11, "v_dual_mov_b32 v0, v1 :: v_dual_cndmask_b32 v3, v2, v3", func(in *Inst) string { return fmt.Sprint(in.Y.Dst.Reg, in.Y.Src[2].Reg) }, "3 106"},
		{gfx11, "s_waitcnt vmcnt(5) lgkmcnt(33)", func(in *Inst) string {
			return fmt.Sprint(in.WaitsFor(GFX1100.CounterOf(VectorLoad)), in.WaitsFor(GFX1100.CounterOf(VectorStore)), in.WaitsFor(GFX1100.CounterOf(LocalAccess)))
		}, "5 63 33"},
	} {
		code, err := assemble(c.arch, c.source)
		if err != nil {
			t.Fatal(err)
		}
		parsed, _ := Parse(c.arch, c.source, nil)
		decoded, _ := Decode(c.arch, code)
		if c.got(&parsed) != c.want || c.got(&decoded) != c.want {
			t.Errorf("%s: parsed %s, decoded %s, want %s", c.source, c.got(&parsed), c.got(&decoded), c.want)
		}
	}
}

func TestLenientDecoding(t *testing.T) {
	for code, want := range map[string]string{
		"\x00\x00\x00\xd8\x0a\x01\x00\x02": "ds_add_u32 v10, v1",
		"\xfa\x02\x00\x7e\x01\x42\x01\xff": "v_mov_b32_dpp v0, v1 row_bcast:15 row_mask:0xf bank_mask:0xf",
	} {
		_, strictErr := Decode(gfx11, []byte(code))
		if in, err := (&Decoder{Lenient: true}).Decode(gfx11, []byte(code)); err != nil || in.String() != want || strictErr == nil {
			t.Errorf("%x: got %v, %v, and strictly %v; want %s", code, in, err, strictErr, want)
		}
	}
}

// checkStable makes sure that whatever encodes, decodes and encodes to the same bytes.
func checkStable(t *testing.T, arch Arch, in *Inst) {
	code, err := Encode(nil, in)
	if err != nil {
		return
	}
	again, err := Decode(arch, code)
	if err != nil {
		t.Fatalf("%v: %v encodes to %x, which does not decode: %v", arch, in, code, err)
	}
	if back, err := Encode(nil, &again); err != nil || !bytes.Equal(back, code) {
		t.Fatalf("%v: %v encodes to %x, then as %v to %x (%v)", arch, in, code, &again, back, err)
	}
}

func TestRandomCodeOfEveryFormIsStable(t *testing.T) {
	for _, arch := range testArchs {
		g, decoded, forms := newGenerator(arch, 1), 0, formsOf(arch)
		for _, f := range forms {
			for range 4 {
				if in, err := Decode(arch, g.code(f)); err == nil {
					checkStable(t, arch, &in)
					decoded++
					if parsed, err := Parse(arch, g.mutate(f, in.String()), nil); err == nil {
						checkStable(t, arch, &parsed)
					}
				}
			}
		}
		if decoded < 3*len(forms) {
			t.Errorf("%v: only %d instructions of %d forms decode", arch, decoded, len(forms))
		}
	}
}

func addSeeds(f *testing.F, add func(arch uint8, v vector)) {
	count := 0
	eachSample(f, func(arch Arch, v vector) {
		if count++; count%8 == 0 {
			add(uint8(arch.Target)+uint8(bit(arch.Wave64)), v)
		}
	})
}

func FuzzDecode(f *testing.F) {
	addSeeds(f, func(arch uint8, v vector) { f.Add(arch, v.code, false) })
	f.Fuzz(func(t *testing.T, index uint8, code []byte, lenient bool) {
		arch := testArchs[int(index)%len(testArchs)]
		if in, err := (&Decoder{Lenient: lenient}).Decode(arch, code); err == nil {
			if in.Size > len(code) || in.String() == "" {
				t.Errorf("%x gives %d bytes, %q", code, in.Size, in)
			}
			checkStable(t, arch, in)
		}
	})
}

func FuzzParse(f *testing.F) {
	addSeeds(f, func(arch uint8, v vector) { f.Add(arch, v.source) })
	f.Fuzz(func(t *testing.T, index uint8, text string) {
		arch := testArchs[int(index)%len(testArchs)]
		in, err := Parse(arch, text, nil)
		if _, ok := errors.AsType[*expr.Error](err); err != nil && !ok {
			t.Errorf("%q: the error has no column: %v", text, err)
		} else if err == nil {
			checkStable(t, arch, &in)
		}
	})
}

func BenchmarkLoadTable(b *testing.B) {
	for b.Loop() {
		loadTable(GFX942)
	}
}

func BenchmarkDecodeAndPrint(b *testing.B) {
	var archs []Arch
	var codes [][]byte
	eachSample(b, func(arch Arch, v vector) { archs, codes = append(archs, arch), append(codes, v.code) })
	var d Decoder
	var text []byte
	for i := 0; b.Loop(); i = (i + 1) % len(codes) {
		in, _ := d.Decode(archs[i], codes[i])
		text = in.AppendText(text[:0])
	}
}
