package isa

import (
	"encoding/hex"
	"fmt"
	"testing"
)

const strayPath = "testdata/stray.txt"

// A decoding holds the texts that LLVM and both of our decoders give. One is empty where the code is refused.
type decoding struct {
	code                  []byte
	llvm, strict, lenient string
	in                    Inst
}

func decodeBothWays(arch Arch, code []byte, llvm string) decoding {
	d := decoding{code: code, llvm: llvm}
	if in, err := Decode(arch, code); err == nil {
		d.in, d.strict = in, in.String()
	}
	if in, err := (&Decoder{Lenient: true}).Decode(arch, code); err == nil {
		d.lenient = in.String()
	}
	return d
}

func (d decoding) agrees() bool { return d.strict == d.llvm && d.lenient == d.llvm }

func (d decoding) String() string {
	return fmt.Sprintf("%x: got %q, leniently %q, want %q", d.code, d.strict, d.lenient, d.llvm)
}

func TestSampleOfStrayEncodings(t *testing.T) {
	count := 0
	eachVector(t, strayPath, func(arch Arch, v vector) {
		count++
		if d := decodeBothWays(arch, v.code, v.text); !d.agrees() {
			t.Errorf("%v: %v", arch, d)
		}
	})
	if count < 500 {
		t.Errorf("the sample has only %d encodings", count)
	}
}

// The bytes and the text are llvm-mc's.
func TestAtomicsTakeAGPRs(t *testing.T) {
	const text = "global_atomic_add_f32 v1, a0, s[2:3]"
	checkVector(t, Arch{Target: GFX942}, vector{text, []byte{0x00, 0x80, 0x34, 0xdd, 0x01, 0x00, 0x82, 0x00}, text})
}

func TestTheEmulatorIsNotGivenWhatOnlyLLVMPrints(t *testing.T) {
	for _, c := range []struct {
		target              Target
		code, llvm, lenient string
	}{
		{GFX942, "fe16707f", "v_cvt_f32_f16_e32 v184, src_lds_direct", ""},
		{GFX950, "ea00dad13c8fff03944b80bf", "v_sad_hi_u8 v234, v60, v199, 0xbf804b94", ""},
		{GFX900, "000087dcffc40000", "flat_load_ubyte_d16_hi v0, v[255:256] glc slc", ""},
		{GFX1100, "361368dca3d47c00", "flat_store_b32 v[163:164], v212 offset:4918", "flat_store_b32 v[163:164], v212 offset:822"},
		{GFX1100, "726809d77b5d0200", "v_max_u16 v114, v123, v46", "v_max_u16 v114.h, v123.h, v46.l op_sel:[1,0,1]"},
	} {
		code, _ := hex.DecodeString(c.code)
		if d := decodeBothWays(Arch{Target: c.target}, code, c.llvm); d.strict != c.llvm || d.lenient != c.lenient {
			t.Errorf("%v, and leniently %q", d, c.lenient)
		}
	}
}

// The CDNA 5 manual says so. No assembler writes it.
func TestANarrowOperandTakesTheLowBitsOfA64BitLiteral(t *testing.T) {
	in, err := Decode(Arch{Target: GFX1250}, []byte{0xfe, 0x02, 0x00, 0x7e, 0x78, 0x56, 0x34, 0x12, 1, 2, 3, 4})
	if err != nil || in.Size != 12 || in.String() != "v_mov_b32_e32 v0, 0x12345678" {
		t.Errorf("got %d bytes, %v, %v", in.Size, &in, err)
	}
}
