package emu

import (
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

const untouched = 0xdeadbeef

func TestLoadsOfEveryWidthAndFamily(t *testing.T) {
	for _, c := range []struct {
		arch isa.Arch
		text string
		want []uint32 // in lane 1, whose v0 is 4
	}{
		{rigCDNA3, "global_load_ubyte v10, v0, s[0:1] offset:128", []uint32{0x84}},
		{rigCDNA3, "global_load_sbyte v10, v[2:3], off offset:128", []uint32{0xffffff84}},
		{rigCDNA3, "flat_load_ushort v10, v[2:3] offset:129", []uint32{0x8685}},
		{rigCDNA3, "buffer_load_sshort v10, v0, s[4:7], 64 offen offset:64", []uint32{0xffff8584}},
		{rigCDNA3, "global_load_sbyte_d16 v10, v[2:3], off offset:128", []uint32{0xdeadff84}},
		{rigCDNA3, "global_load_ubyte_d16_hi v10, v[2:3], off offset:128", []uint32{0x0084beef}},
		{rigCDNA3, "global_load_dword v10, v0, s[0:1] offset:-3", []uint32{0x04030201}},
		{rigCDNA3, "global_load_dwordx3 v[10:12], v[2:3], off offset:-4", []uint32{0x03020100, 0x07060504, 0x0b0a0908, untouched}},
		{rigCDNA3, "ds_read_i8_d16_hi v10, v0 offset:128", []uint32{0xff84beef}},
		{rigCDNA3, "ds_read_u16_d16 v10, v0", []uint32{0xdead0504}},
		{rigCDNA3, "ds_read2_b32 v[10:11], v0 offset0:3 offset1:1", []uint32{0x13121110, 0x0b0a0908}},
		{rigRDNA3, "ds_load_2addr_b64 v[10:13], v0 offset1:2", []uint32{0x07060504, 0x0b0a0908, 0x17161514, 0x1b1a1918}},
		{rigRDNA3, "ds_load_addtid_b32 v10 offset:16", []uint32{0x17161514}},
		{rigRDNA3, "global_load_d16_hi_b16 v10, v0, s[0:1]", []uint32{0x0504beef}},
		{rigRDNA3, "global_load_addtid_b32 v10, s[0:1] offset:16", []uint32{0x17161514}},
		{rigRDNA3, "buffer_load_b64 v[10:11], v0, s[4:7], 0 offen", []uint32{0x07060504, 0x0b0a0908}},
	} {
		r := newMemoryRig(t, c.arch)
		for reg := 10; reg < 14; reg++ {
			r.fill(reg, untouched, 0)
		}
		r.SetExec(r.Exec() &^ 1) // lane 0 would fault at the negative offsets
		r.run(c.text)
		r.expect(10, 1, c.want...)
		r.expect(10, 0, untouched)
	}
}

// LLVM's d16PreservesUnusedBits is false under SRAM ECC, and AMD's manuals say that the other half becomes zero.
func TestD16LoadsZeroTheOtherHalfUnderSRAMECC(t *testing.T) {
	const halves = "format:[BUF_DATA_FORMAT_16_16_16_16,BUF_NUM_FORMAT_UINT]"
	for text, want := range map[string][]uint32{
		"ds_read_u16_d16 v10, v0":                                                   {0x0504},
		"ds_read_i8_d16 v10, v0 offset:128":                                         {0xff84},
		"ds_read_i8_d16_hi v10, v0 offset:128":                                      {0xff840000},
		"global_load_short_d16_hi v10, v0, s[0:1]":                                  {0x05040000},
		"global_load_sbyte v10, v0, s[0:1] offset:128":                              {0xffffff84},
		"flat_load_sbyte_d16 v10, v[2:3] offset:128":                                {0xff84},
		"buffer_load_ubyte_d16 v10, v0, s[4:7], 0 offen":                            {0x04},
		"buffer_load_short_d16 v10, v0, s[4:7], 0 offen offset:256":                 {0}, // out of range
		"scratch_store_dword off, v0, s20; scratch_load_short_d16_hi v10, off, s20": {0x00040000},
		"tbuffer_load_format_d16_x v10, v0, s[4:7], 0 " + halves + " offen":         {0x0504, untouched},
		"tbuffer_load_format_d16_xyz v[10:11], v0, s[4:7], 0 " + halves + " offen":  {0x07060504, 0x0908},
		"buffer_load_format_d16_hi_x v10, off, s[4:7], 0 offset:60":                 {0x39f20000},
	} {
		r := newMemoryRig(t, rigCDNA3)
		r.sramECC = true
		r.fill(10, untouched, 0)
		r.fill(11, untouched, 0)
		r.SetExec(r.Exec() &^ 1)
		r.run(text)
		r.expect(10, 1, want...)
		r.expect(10, 0, untouched)
	}
}

func TestALoadMayOverwriteItsAddress(t *testing.T) {
	for _, text := range []string{
		"global_load_dwordx2 v[0:1], v0, s[0:1]", "ds_read2_b32 v[0:1], v0 offset1:1", "buffer_load_dwordx2 v[0:1], v0, s[4:7], 0 offen",
	} {
		r := newMemoryRig(t, rigCDNA3)
		r.run(text)
		r.expect(0, 2, 0x0b0a0908, 0x0f0e0d0c)
	}
}

func TestStoresAreSeenByTheirOwnWaveAndSpareInactiveLanes(t *testing.T) {
	r := newMemoryRig(t, rigCDNA3)
	r.fill(10, 0xaabbcc00, 1)
	r.SetExec(0b101)
	r.run(`global_store_dword v0, v10, s[0:1]; global_store_byte_d16_hi v0, v10, s[0:1] offset:5;
		global_load_dwordx2 v[12:13], v0, s[0:1]; ds_write2st64_b32 v0, v10, v12 offset1:1; ds_write_b16_d16_hi v0, v10 offset:6`)
	r.expect(12, 2, 0xaabbcc02, 0x0f0ebb0c)
	r.expectWords(r.buffer.Data, 0, 0xaabbcc00, 0x0706bb04, 0xaabbcc02)
	r.expectWords(r.LDS, 0, 0xaabbcc00, 0xaabb0504)
	r.expectWords(r.LDS, 256, 0xaabbcc00, 0x07060504, 0xaabbcc02)
}

func TestFlatLanesReachEachApertureAndRegion(t *testing.T) {
	r := newMemoryRig(t, rigCDNA3)
	other := r.View.Space().Map("another", make([]byte, 16))
	for lane, addr := range []uint64{SharedBase + 8, PrivateBase + 6, other.Base, r.buffer.Base} {
		r.VGPR[2][lane], r.VGPR[3][lane] = uint32(addr), uint32(addr>>32)
	}
	r.fill(10, 0x11223300, 1)
	r.SetExec(0b1111)
	r.run("flat_store_dword v[2:3], v10 offset:4; scratch_load_dwordx2 v[12:13], off, s20 offset:8; flat_load_dword v11, v[2:3] offset:4")
	r.expectWords(r.LDS, 12, 0x11223300)
	r.expect(11, 1, 0x11223301, 0x33010000, 0x1122)
	r.expectWords(other.Data, 4, 0x11223302)
	r.expectWords(r.buffer.Data, 4, 0x11223303)
	if got := r.Temps.Access.Spaces; got != memory.Global|memory.Private|memory.LDS {
		t.Errorf("the access records spaces %b", got)
	}
}

func TestScratchIsTheSameThroughItsBufferAndItsAperture(t *testing.T) {
	r := newMemoryRig(t, rigCDNA2)
	r.fill(10, 100, 1)
	r.fill(2, 24, 0)
	r.fill(3, uint32(PrivateBase>>32), 0)
	r.SGPR[32] = 16 * 64
	r.run("buffer_store_dword v10, off, s[8:11], s32 offset:8; flat_load_dword v11, v[2:3]")
	r.expect(11, 63, 163)
}

func TestBufferRangeChecks(t *testing.T) {
	for arch, text := range map[isa.Arch]string{
		rigCDNA3: "buffer_load_dwordx2 v[10:11], v0, s[4:7], 8 offen; buffer_store_dword v0, v0, s[4:7], 0 offen",
		rigRDNA3: "buffer_load_b64 v[10:11], v0, s[4:7], 8 offen; buffer_store_b32 v0, v0, s[4:7], 0 offen",
	} {
		r := newMemoryRig(t, arch)
		r.fill(0, 240, 4)
		r.VGPR[0][5] = 1 << 31 // as Triton masks a lane
		r.fill(10, untouched, 0)
		r.run(text)
		r.expect(10, 0, 0xfbfaf9f8, 0xfffefdfc)
		r.expect(10, 1, 0xfffefdfc, 0)
		r.expect(10, 2, 0, 0)
		r.expect(10, 5, 0, 0)
		r.expectWords(r.buffer.Data, 252, 252, 0x03020100)
	}
}

func TestStructuredAndSwizzledBuffers(t *testing.T) {
	r := newMemoryRig(t, rigCDNA3)
	r.fill(0, 0, 1)
	r.SGPR[5], r.SGPR[6] = r.SGPR[5]|12<<16, 10 // ten records of 12 bytes
	r.run("buffer_load_dword v10, v0, s[4:7], 0 idxen offset:4")
	r.SGPR[5] |= 1 << 31 // interleaved eight at a time: 8·12 + 8·4 + 4
	r.run("buffer_load_dword v11, v0, s[4:7], 0 idxen offset:4")
	r.expect(10, 9, 0x73727170, 0x87868584)
	r.expect(10, 10, 0, 0)
}

func TestFormattedBuffers(t *testing.T) {
	f := math.Float32bits
	r := newMemoryRig(t, rigCDNA3)
	r.run("tbuffer_load_format_xyzw v[10:13], v0, s[4:7], 0 format:[BUF_DATA_FORMAT_8_8,BUF_NUM_FORMAT_SNORM] offen offset:127")
	r.expect(10, 0, f(1), f(-1), 0, f(1))
	r.run("buffer_load_format_d16_xy v10, off, s[4:7], 0 offset:60") // 32-bit floats; 0x3f3e3d3c is 0.7431
	r.expect(10, 0, 0x39f2)

	r = newMemoryRig(t, rigRDNA3)
	for i, x := range []float32{0.25, 2, -1, 0.34} {
		r.fill(10+i, f(x), 0)
	}
	r.run("tbuffer_store_format_xyzw v[10:13], v0, s[4:7], 0 format:[BUF_FMT_2_10_10_10_UNORM] offen")
	r.expectWords(r.buffer.Data, 4, 256|1023<<10|1<<30)
	r.run("tbuffer_load_format_xy v[10:11], v0, s[4:7], 0 format:[BUF_FMT_16_16_SINT] offen offset:128")
	r.expect(10, 0, 0xffff8180, 0xffff8382)
}

func TestLoadsStraightToLDS(t *testing.T) {
	r := newMemoryRig(t, rigCDNA4)
	r.fill(0, 128, 1)
	r.SGPR[isa.M0] = 512
	r.run("global_load_lds_ubyte v0, s[0:1] offset:4")
	r.expectWords(r.LDS, 516, 0x84, 0x85)
	r.fill(0, 240, 16)
	r.run("buffer_load_dwordx4 v0, s[4:7], 0 offen lds")
	r.expectWords(r.LDS, 512+8, 0xfbfaf9f8, 0xfffefdfc, 0)

	r = newMemoryRig(t, rigCDNA2)
	r.SGPR[isa.M0] = 16
	r.SetExec(0b10)
	r.run("buffer_store_lds_dword s[4:7], 0 offset:4 lds")
	r.expectWords(r.buffer.Data, 4, 0x1b1a1918)
}

func TestADescriptorWithoutADataFormatIsUnbound(t *testing.T) {
	for arch, word3 := range map[isa.Arch]uint32{rigCDNA3: 0x00007fac, rigRDNA3: 0x31000fac} {
		r := newMemoryRig(t, arch)
		r.SGPR[7] = word3
		r.fill(10, untouched, 0)
		r.fill(11, untouched, 0)
		r.run("buffer_store_dword v10, v0, s[4:7], 0 offen; buffer_load_dword v10, v0, s[4:7], 0 offen; buffer_load_format_x v11, v0, s[4:7], 0 offen")
		r.expect(10, 1, 0, 0)
		r.expectWords(r.buffer.Data, 4, 0x07060504)
	}
}

func TestEachPartOfAScalarAddressIsAlignedByItself(t *testing.T) {
	r := newMemoryRig(t, rigCDNA3)
	r.SGPR[0] += 3
	r.SGPR[20] = 7
	r.run("s_load_dword s12, s[0:1], s20 offset:0x3; s_buffer_load_dword s13, s[4:7], s20 offset:0x3")
	if got, want := r.SGPR[12:14], []uint32{0x07060504, 0x07060504}; !slices.Equal(got, want) {
		t.Errorf("loaded %#x, want %#x", got, want)
	}
}

func TestScalarMemory(t *testing.T) {
	r := newMemoryRig(t, rigCDNA3)
	r.SGPR[20], r.SGPR[21] = 5, 0x0b0a0908
	r.run(`s_load_dwordx2 s[12:13], s[0:1], s20 offset:0x10; s_buffer_load_dwordx2 s[14:15], s[4:7], 0xfc;
		s_store_dword s20, s[0:1], 0x0; s_atomic_cmpswap s[20:21], s[0:1], 0x8 glc`)
	if got, want := r.SGPR[12:16], []uint32{0x17161514, 0x1b1a1918, 0xfffefdfc, 0}; !slices.Equal(got, want) || r.SGPR[20] != 0x0b0a0908 {
		t.Errorf("loaded %#x and swapped out %#x; want %#x and 0x0b0a0908", got, r.SGPR[20], want)
	}
	r.expectWords(r.buffer.Data, 0, 5, 0x07060504, 5)

	r.SetSGPR64(0, r.View.Space().Map("three floats", make([]byte, 12)).Base)
	r.run("s_load_dwordx4 s[12:15], s[0:1], 0x0")
	if r.try("s_load_dwordx8 s[12:19], s[0:1], 0x0") == nil {
		t.Error("a load that no compiler would widen so far did not fault")
	}
}

func TestMemoryFaultsNameLaneAndPlace(t *testing.T) {
	for text, want := range map[string]string{
		"global_store_dwordx2 v0, v[10:11], s[0:1] offset:2000": "lane 11: 8-byte store at address 0x1000000007fc is out of bounds: reaches 4 bytes past the end of the buffer (2048 bytes)",
		"global_load_dword v10, v[10:11], off":                  "a null pointer",
		"ds_add_u32 v0, v10 offset:2040":                        "lane 2: 4-byte atomic at LDS offset 0x800 is out of bounds: just past the end of the workgroup's LDS",
		"scratch_load_dword v10, v0, off offset:-8":             "8 bytes before the start of the work-item's scratch (64 bytes)",
	} {
		if err := newMemoryRig(t, rigCDNA3).try(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestAccessesAreRecordedWithoutAllocating(t *testing.T) {
	for text, want := range map[string]int{
		"global_load_dword v10, v0, s[0:1]":                2,
		"global_load_dwordx2 v[10:11], v0, s[0:1]":         3,
		"global_store_dword v[2:3], v10, off offset:4":     3,
		"buffer_load_dword v10, v0, s[4:7], 64 offen":      2,
		"scratch_store_dwordx2 off, v[10:11], s20":         4,
		"global_atomic_add v10, v0, v11, s[0:1] sc0":       2,
		"s_load_dwordx16 s[16:31], s[0:1], 0x60":           2,
		"s_store_dword s16, s[0:1], 0x60":                  1,
		"ds_write2_b32 v0, v10, v11 offset0:1 offset1:100": 0,
	} {
		r := newMemoryRig(t, rigCDNA3)
		r.run(text)
		if got := len(r.Temps.Access.AppendLines(nil, 128)); got != want {
			t.Errorf("%s touches %d lines, want %d", text, got, want)
		}
		if allocations := testing.AllocsPerRun(10, func() { r.op = &r.Program.Ops[0]; r.Step(); r.View.Commit() }); allocations != 0 {
			t.Errorf("%s allocates %v times", text, allocations)
		}
	}
}

func TestTemporaryVectorsAreAligned(t *testing.T) {
	temps := new(Temps)
	for _, at := range []unsafe.Pointer{unsafe.Pointer(&temps.offsets), unsafe.Pointer(&temps.matrix)} {
		if uintptr(at)%64 != 0 {
			t.Errorf("a vector at %p straddles cache lines", at)
		}
	}
}
