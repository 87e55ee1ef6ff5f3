package emu

import (
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

func TestNarrowAndScaledScalarLoads(t *testing.T) {
	r := newMemoryRig(t, rigCDNA5)
	r.run(`s_load_i8 s12, s[0:1], 0x81; s_load_u16 s13, s[0:1], 0x83; s_buffer_load_u8 s14, s[4:7], 0xff; s_buffer_load_i16 s15, s[4:7], 0x100;
		s_mov_b32 s20, 2; s_load_b96 s[16:18], s[0:1], s20 offset:4 scale_offset`)
	if got, want := [7]uint32(r.SGPR[12:]), [...]uint32{0xffffff81, 0x8382, 0xff, 0, 0x1f1e1d1c, 0x23222120, 0x27262524}; got != want {
		t.Errorf("got %#x, want %#x", got, want)
	}
}

func TestVectorOffsetsAreSignedAndScaled(t *testing.T) {
	r := newMemoryRig(t, rigCDNA5)
	r.fill(1, 0xffffffff, 1)
	r.run(`global_load_b32 v10, v1, s[0:1] offset:4; global_load_b64 v[12:13], v1, s[0:1] offset:8 scale_offset;
		flat_load_u16 v14, v1, s[0:1] offset:2 scale_offset`)
	r.expectLanes(10, 0, 0x06050403, 0x07060504)
	r.expectLanes(12, 0, 0x03020100, 0x0b0a0908)
	r.expectLanes(14, 0, 0x0100, 0x0302)
}

func TestFlatAddressesOfScratchHoldTheLane(t *testing.T) {
	r := newMemoryRig(t, rigCDNA5)
	r.run(`scratch_store_b32 off, v0, off offset:8; v_mov_b32 v4, 8; v_lshlrev_b32 v5, 18, v0;
		v_add_nc_u64 v[4:5], src_flat_scratch_base_lo, v[4:5]; flat_load_b32 v10, v[4:5]`)
	r.expectLanes(10, 0, 0, 4, 8)
}

func TestWideBufferResourcesCountBytes(t *testing.T) {
	r := newMemoryRig(t, rigCDNA5)
	r.run("buffer_load_b32 v10, v0, s[4:7], null offen offset:248")
	r.expectLanes(10, 0, 0xfbfaf9f8, 0xfffefdfc, 0)
	r.SGPR[7] = 24 << 12 // the stride
	r.run("buffer_load_b32 v10, v0, s[4:7], null idxen")
	r.expectLanes(10, 1, 0x63626160, 0xc3c2c1c0, 0)
}

func TestAsyncTransfersAddTheOffsetAtBothEnds(t *testing.T) {
	r := newMemoryRig(t, rigCDNA5)
	r.fill(1, 1024, 8)
	r.run("global_load_async_to_lds_b32 v1, v0, s[0:1] offset:16")
	r.expectWords(r.LDS, 1040, 0x13121110, 0x17161514, 0x17161514)
	r.run("global_store_async_from_lds_b8 v[2:3], v1, off offset:24")
	r.View.Commit()
	r.expectWords(r.buffer.Data, 24, 0x1b1a1914, 0x1f1e1d18)
}

func TestBlockMovesSkipWhatM0LeavesOut(t *testing.T) {
	r := newMemoryRig(t, rigRDNA4)
	r.run("s_mov_b32 m0, 5; global_load_block v[16:47], v0, s[0:1]")
	r.expect(16, 1, 0x07060504)
	r.expect(17, 1, 0)
	r.expect(18, 1, 0x0f0e0d0c)
}

func TestConditionalSubtractions(t *testing.T) {
	r := newMemoryRig(t, rigRDNA4)
	r.fill(1, 0x04000000, 0)
	r.run("ds_cond_sub_u32 v0, v1; ds_sub_clamp_u32 v0, v1 offset:256")
	r.expectWords(r.LDS, 0, 0x03020100, 0x03060504)
	r.expectWords(r.LDS, 256, 0, 0x03060504)
}

func TestPermutesOnGFX12(t *testing.T) {
	r := newMemoryRig(t, isa.Arch{Target: isa.GFX1201, Wave64: true})
	r.fill(10, 100, 1)
	r.SetExec(r.Exec() &^ 0b100)
	r.run("ds_bpermute_b32 v11, v0, v10 offset:4; ds_bpermute_fi_b32 v12, v0, v10 offset:4")
	r.expect(11, 31, 132)
	r.expect(12, 1, 102)
}

// The expected lanes are those of Triton's layouts for these loads, and of AMD's rocjitsu.
func TestTransposedLoadsOnGFX1250(t *testing.T) {
	r := newMemoryRig(t, rigCDNA5)
	r.fill(1, 0, 16)
	r.run("ds_load_tr16_b128 v[12:15], v1")
	r.expect(12, 9, 0x93928382)
	r.expect(15, 9, 0xf3f2e3e2)
	r.fill(1, 0, 8)
	r.run("global_load_tr8_b64 v[12:13], v1, s[0:1]; ds_load_tr4_b64 v[14:15], v1")
	r.expect(12, 9, 0x39312921)
	r.expect(13, 17, 0xd9d1c9c1)
	r.expect(14, 17, 0x77665544)
	r.expect(15, 17, 0xffeeddcc)
}
