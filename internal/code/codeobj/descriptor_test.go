package codeobj

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
)

func processor(t testing.TB, id string) Processor {
	t.Helper()
	p, err := ParseProcessor(id)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// definedBits gives, for a processor of each generation, the bits that may be set in
// RSRC3, RSRC1, RSRC2, and the properties with the preload. They are from the
// tables of LLVM's AMDGPU user guide.
var definedBits = map[string][4]uint32{
	"gfx600":  {0, 0x00aff3ff, 0x7f001fff, 0x0000087f},
	"gfx700":  {0, 0x00aff3ff, 0x7f001fff, 0x0000087f},
	"gfx803":  {0, 0x00aff3ff, 0x7f001fff, 0x0000087f},
	"gfx900":  {0, 0x04aff3ff, 0x7f001fff, 0x0000087f},
	"gfx90a":  {0x0001003f, 0x04aff3ff, 0x7f001fff, 0xffff087f},
	"gfx942":  {0x0001003f, 0x04aff3ff, 0x7f001fff, 0xffff085e},
	"gfx1030": {0x0000000f, 0xe4aff03f, 0x7f001fff, 0x00000c7f},
	"gfx1100": {0x80000fff, 0xe4aff03f, 0x7f001fff, 0x00000c5e},
}

func withBit(p Processor, bit int) *Descriptor {
	d := &Descriptor{Processor: p}
	d.Bytes[bit/8] = 1 << (bit % 8)
	return d
}

func TestEveryBitIsInOneFieldOrReserved(t *testing.T) {
	for name, masks := range definedBits {
		var defined [DescriptorSize]byte
		copy(defined[:], "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x00\x00\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff")
		for i, mask := range masks {
			binary.LittleEndian.PutUint32(defined[44+4*i:], mask)
		}
		for bit := range 8 * DescriptorSize {
			d, owners := withBit(processor(t, name), bit), 0
			for f := range fieldCount {
				if d.Enabled(f) {
					owners++
				}
			}
			want := int(defined[bit/8] >> (bit % 8) & 1)
			if err := d.Check(); owners != want || (err == nil) != (want == 1) {
				t.Errorf("%s: bit %d is in %d fields, want %d; Check gives %v", name, bit, owners, want, err)
			}
		}
	}
}

func TestReservedBitsAreNamed(t *testing.T) {
	for _, c := range []struct {
		processor string
		bit       int
		want      string
	}{
		{"gfx803", 48*8 + 26, "COMPUTE_PGM_RSRC1 bits 31:24 are reserved on gfx803"},
		{"gfx942", 48*8 + 29, "COMPUTE_PGM_RSRC1 bits 31:27 are reserved on gfx942"},
		{"gfx942", 48*8 + 20, "COMPUTE_PGM_RSRC1 bit 20 is reserved"},
		{"gfx1030", 44*8 + 10, "COMPUTE_PGM_RSRC3 bits 31:4 are reserved on gfx1030"},
		{"gfx1100", 44*8 + 12, "COMPUTE_PGM_RSRC3 bits 30:12 are reserved on gfx1100"},
		{"gfx900", 58 * 8, "KERNARG_PRELOAD bits 15:0"},
	} {
		if err := withBit(processor(t, c.processor), c.bit).Check(); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestGFX11FieldsHaveTheirOwnBits(t *testing.T) {
	for name, bit := range map[string]int{"inst_pref_size": 4, "TRAP_ON_START": 10, "TRAP_ON_END": 11, "IMAGE_OP": 31} {
		for id, want := range map[string]string{"gfx1100": name + "=1", "gfx1030": ""} {
			settings, _ := withBit(processor(t, id), 44*8+bit).Settings()
			got := ""
			for _, s := range settings {
				isNew := strings.Contains("inst_pref_size TRAP_ON_START TRAP_ON_END IMAGE_OP", s.Directive+s.Field)
				if isNew && (s.Value != 0 || id == "gfx1030") {
					got += fmt.Sprintf("%s%s=%d", s.Directive, s.Field, s.Value)
				}
			}
			if got != want {
				t.Errorf("%s with RSRC3 bit %d: got %q, want %q", id, bit, got, want)
			}
		}
	}
}

func build(p Processor, directives string) (Descriptor, error) {
	b := NewDescriptorBuilder(p, false)
	for directive := range strings.FieldsSeq(directives) {
		var value int64
		name, number, _ := strings.Cut(directive, "=")
		if _, err := fmt.Sscan(number, &value); err != nil {
			return Descriptor{}, err
		}
		if err := b.Set(name, value); err != nil {
			return Descriptor{}, err
		}
	}
	return b.Descriptor()
}

func TestDirectiveErrors(t *testing.T) {
	const counts = "next_free_vgpr=8 next_free_sgpr=8 "
	for _, c := range [][3]string{
		{"gfx803", "fp16_overflow=0", "gfx803 has no .amdhsa_fp16_overflow"},
		{"gfx942", "workgroup_processor_mode=1", "gfx942 has no .amdhsa_workgroup_processor_mode"},
		{"gfx1030", "inst_pref_size=1", "gfx1030 has no .amdhsa_inst_pref_size"},
		{"gfx942", "reserve_flat_scratch=0", "gfx942 has no"},
		{"gfx900", "accum_offset=4", "gfx900 has no"},
		{"gfx900", "next_free_vgrp=4", "the nearest is .amdhsa_next_free_vgpr"},
		{"gfx900", "ieee_mode=2", "must be from 0 to 1, not 2"},
		{"gfx900", "ieee_mode=1 ieee_mode=1", "given twice"},
		{"gfx900", "next_free_vgpr=8", "needs .amdhsa_next_free_sgpr"},
		{"gfx900", "next_free_vgpr=257 next_free_sgpr=0", "at most 256"},
		{"gfx900", "next_free_vgpr=1 next_free_sgpr=103", "at most 102"},
		{"gfx90a", counts, "needs .amdhsa_accum_offset"},
		{"gfx90a", counts + "accum_offset=12", "from 4 to 8"},
		{"gfx900", counts + "user_sgpr_dispatch_ptr=1 user_sgpr_count=1", "2 user SGPRs are enabled"},
		{"gfx942", counts + "accum_offset=4 kernarg_size=4 user_sgpr_kernarg_preload_length=2", "reach past"},
		{"gfx1100", counts + "shared_vgpr_count=1", "needs wave64"},
	} {
		if _, err := build(processor(t, c[0]), c[1]); !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%s %s: got %v, want %s", c[0], c[1], err, c[2])
		}
	}
}

func TestPreloadedArgumentsCountAsSGPRs(t *testing.T) {
	d, err := build(processor(t, "gfx942"), "next_free_vgpr=4 next_free_sgpr=1 accum_offset=4 user_sgpr_kernarg_preload_length=11")
	if err != nil || d.Get(SGPRBlocks) != 2 { // as from llvm-mc
		t.Errorf("got %d blocks, %v", d.Get(SGPRBlocks), err)
	}
}

func TestInitialRegisters(t *testing.T) {
	d, err := build(processor(t, "gfx942"), `next_free_vgpr=20 next_free_sgpr=10 accum_offset=16 user_sgpr_dispatch_ptr=1
		user_sgpr_kernarg_segment_ptr=1 user_sgpr_kernarg_preload_length=3 user_sgpr_kernarg_preload_offset=2
		user_sgpr_count=8 system_sgpr_workgroup_id_z=1 system_vgpr_workitem_id=1`)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(d.InitialSGPRs(), d.InitialVGPRs(), d.ArchVGPRs(), d.AccumVGPRs())
	want := fmt.Sprint([]InitialSGPR{
		{SGPRDispatchPtr, 0, 2, 0}, {SGPRKernargPtr, 2, 2, 0}, {SGPRPreloadedKernarg, 4, 3, 8}, {SGPRWorkgroupIDX, 8, 1, 0}, {SGPRWorkgroupIDZ, 9, 1, 0},
	}, []InitialVGPR{{0, 0, 0}, {1, 0, 10}}, 16, 8)
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// FuzzDescriptor checks that Settings calls nothing exact that has a reserved bit.
func FuzzDescriptor(f *testing.F) {
	for mach := range uint32(machineMask) {
		if p, err := processorFromFlags(mach); err == nil {
			d := NewDescriptor(p)
			f.Add(uint8(mach), d.Bytes[:])
		}
	}
	f.Fuzz(func(t *testing.T, mach uint8, data []byte) {
		p, err := processorFromFlags(uint32(mach))
		if err != nil {
			return
		}
		d := Descriptor{Processor: p}
		copy(d.Bytes[:], data)
		d.InitialSGPRs()
		d.InitialVGPRs()
		if _, exact := d.Settings(); exact && d.CheckUsable() != nil {
			t.Errorf("directives give %x, although %v", d.Bytes, d.CheckUsable())
		}
	})
}
