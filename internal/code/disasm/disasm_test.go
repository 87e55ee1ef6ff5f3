package disasm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/code/asm"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
)

func listing(t testing.TB, object *codeobj.Object) string {
	t.Helper()
	var text strings.Builder
	if _, err := Write(&text, object); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func assemble(t testing.TB, text string) *codeobj.Object {
	t.Helper()
	program, err := asm.Assemble("listing.s", []byte(text), asm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return program.Object
}

// checkSame compares all code and data, descriptors among it, and the metadata.
func checkSame(t *testing.T, got, want *codeobj.Object) {
	t.Helper()
	if len(got.Sections) != len(want.Sections) || len(got.Kernels) != len(want.Kernels) || len(got.Relocations) != len(want.Relocations) {
		t.Fatalf("%d sections, %d kernels and %d relocations; want %d, %d and %d", len(got.Sections), len(got.Kernels),
			len(got.Relocations), len(want.Sections), len(want.Kernels), len(want.Relocations))
	}
	for i, s := range want.Sections {
		if g := got.Sections[i]; g.Name != s.Name || g.Address != s.Address || g.Size != s.Size || !bytes.Equal(g.Data, s.Data) {
			t.Errorf("%s (%d bytes at %#x) differs from %s (%d bytes at %#x)", g.Name, g.Size, g.Address, s.Name, s.Size, s.Address)
		}
	}
	for i, r := range want.Relocations {
		if got.Relocations[i] != r {
			t.Errorf("relocation %+v, want %+v", got.Relocations[i], r)
		}
	}
	if !bytes.Equal(bytes.Join(got.Metadata, nil), bytes.Join(want.Metadata, nil)) || got.Processor != want.Processor || got.Version != want.Version {
		t.Error("the metadata, processor or version differs")
	}
}

func eachFixture(t *testing.T, test func(t *testing.T, object *codeobj.Object)) {
	for _, target := range fixtures.Targets() {
		for _, fixture := range fixtures.All() {
			t.Run(target+"/"+fixture.Name, func(t *testing.T) {
				data, err := fixture.Object(target)
				if err != nil {
					t.Fatal(err)
				}
				object, err := codeobj.Parse(fixture.Name, data)
				if err != nil {
					t.Fatal(err)
				}
				test(t, object)
			})
		}
	}
}

func TestFixturesAssembleToTheSameBytes(t *testing.T) {
	eachFixture(t, func(t *testing.T, object *codeobj.Object) {
		text := listing(t, object)
		checkSame(t, assemble(t, text), object)
		if strings.Contains(text, ".long") {
			t.Error("compiled code is printed as .long")
		}
	})
}

const handWritten = `.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.globl k
.type k,@function
k:
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, table@rel32@lo+4
	s_addc_u32 s1, s1, table@rel32@hi+12
again:
	%s
	s_cbranch_scc1 again
	s_endpgm
.rodata
table: .byte 1, 2, 3, 4, 5
.p2align 6
.amdhsa_kernel k
	.amdhsa_next_free_vgpr 1
	.amdhsa_next_free_sgpr 2
.end_amdhsa_kernel
`

func TestEditedListingKeepsItsAddresses(t *testing.T) {
	text := listing(t, assemble(t, fmt.Sprintf(handWritten, "s_nop 1")))
	const edit = "s_nop 1\n.fill 2000, 4, 0xbf800002"
	checkSame(t, assemble(t, strings.Replace(text, "s_nop 1", edit, 1)), assemble(t, fmt.Sprintf(handWritten, edit)))
}

func TestWordsThatTextWouldChangeStayWords(t *testing.T) {
	for words, comment := range map[string]string{
		"0xffffffff":             "",
		"0xbf89ffff":             " ; s_waitcnt vmcnt(63) expcnt(7) lgkmcnt(63)",
		"0xd7030000, 0x000200f2": " ; v_add_nc_u16 v0.l, 0x3c00, v0.l",
		"0xd59b0000, 0x00000000": " ; v_pipeflush",
		"0xd6130000, 0x000c0401": " ; v_fma_f32 v0, s1, s2, s3",
	} {
		object := assemble(t, fmt.Sprintf(handWritten, ".long "+words))
		text := listing(t, object)
		if checkSame(t, assemble(t, text), object); !strings.Contains(text, ".long "+words+comment+"\n") {
			t.Errorf("no .long %s%s in\n%s", words, comment, text)
		}
	}
}

// withDescriptorBit returns a kernel with one more bit set in its descriptor.
func withDescriptorBit(t *testing.T, offset, bit int) *codeobj.Object {
	object := assemble(t, fmt.Sprintf(handWritten, ""))
	object.ELF[bytes.Index(object.ELF, object.Kernels[0].Descriptor.Bytes[:])+offset+bit/8] |= 1 << (bit % 8)
	object, err := codeobj.Parse("k.hsaco", object.ELF)
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func TestDescriptorsThatNoDirectivesGive(t *testing.T) {
	object := withDescriptorBit(t, 44, 11)
	text := listing(t, object)
	if checkSame(t, assemble(t, text), object); !strings.Contains(text, "; TRAP_ON_START 0\n\t\t; TRAP_ON_END 1\n\t\t; IMAGE_OP 0\n") {
		t.Errorf("TRAP_ON_END is not shown in\n%s", text)
	}
	var out strings.Builder
	_, err := Write(&out, withDescriptorBit(t, 44, 12))
	if want := "k.hsaco: descriptor of k: COMPUTE_PGM_RSRC3 bits 30:12 are reserved on gfx1100 and must be 0"; fmt.Sprint(err) != want || out.Len() > 0 {
		t.Errorf("got %v and %d bytes, want %s", err, out.Len(), want)
	}
}

func randomCode(dwords int) (code []byte) {
	r := rand.New(rand.NewPCG(1, 1))
	for range dwords {
		// Half of the words have few bits set, as valid instructions do.
		code = binary.LittleEndian.AppendUint32(code, r.Uint32()&(r.Uint32()|0xfc000000|-r.Uint32N(2)))
	}
	return code
}

func objectOf(t testing.TB, target isa.Target, code []byte) *codeobj.Object {
	source := fmt.Appendf(nil, ".amdgcn_target \"%s\"\n.ascii \"", target)
	for _, b := range code {
		source = append(source, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
	}
	return assemble(t, string(append(source, '"')))
}

func TestRandomCodeSurvives(t *testing.T) {
	for _, target := range isa.Targets() {
		object := objectOf(t, target, randomCode(4000))
		checkSame(t, assemble(t, listing(t, object)), object)
	}
}

// FuzzAnyCodeSurvives puts arbitrary bytes in a kernel's place.
func FuzzAnyCodeSurvives(f *testing.F) {
	for target := range isa.Targets() {
		for code := range slices.Chunk(randomCode(64), 32) {
			f.Add(uint8(target), code)
		}
	}
	f.Fuzz(func(t *testing.T, target uint8, code []byte) {
		object := objectOf(t, isa.Targets()[int(target)%len(isa.Targets())], code)
		checkSame(t, assemble(t, listing(t, object)), object)
	})
}

// Assemblers newer than LLVM 22 leave these instructions' unused fields at zero.
func TestLongInstructionsThatLLVMRefusesStayWhole(t *testing.T) {
	for words, text := range map[string]string{
		"0xd0310000, 0x00000000, 0x7c7c0804":             "tensor_load_to_lds s[4:7], s[8:15]",
		"0xcc350000, 0x00020501, 0xcc330008, 0x04224110": "v_wmma_scale_f32_16x16x128_f8f6f4 v[8:15], v[16:31], v[32:47], v[8:15], v1, v2",
	} {
		object := assemble(t, ".amdgcn_target \"gfx1250\"\n.long "+words)
		got := listing(t, object)
		if checkSame(t, assemble(t, got), object); !strings.Contains(got, ".long "+words+" ; "+text+"\n") {
			t.Errorf("no %s in\n%s", text, got)
		}
	}
}
