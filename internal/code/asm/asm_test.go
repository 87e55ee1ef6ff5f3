package asm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/wavesim/wavesim/internal/code/isa"
)

var includable = fstest.MapFS{"defs.inc": {Data: []byte(".set FROM_FILE, 5\n")}, "self.inc": {Data: []byte(`.include "self.inc"`)}}

func assemble(source string) (*Program, error) {
	readFile := func(path string) ([]byte, error) { return fs.ReadFile(includable, path) }
	return Assemble("k.s", []byte(source), Options{Target: "gfx942", ReadFile: readFile})
}

// equivalents pairs programs with plain ones that have the same code. The reference tests hold both to llvm-mc.
var equivalents = map[string][2]string{
	"comments":       {"# one\r\n\tS_NOP 1 ; two\r\n/* three\r\n */ s_nop /* ; */ 2 // four\r\ns_nop /*\n*/ 3", "s_nop 1\ns_nop 2\ns_nop 3"},
	"branches":       {"top: s_cbranch_scc1 out\ns_branch top\nout: s_branch .", "s_cbranch_scc1 1\ns_branch -2\ns_branch -1"},
	"numeric labels": {"1: s_branch 1f\ns_branch 1b\n1: s_branch 1b", "s_branch 1\ns_branch -2\ns_branch -1"},
	"variables":      {".set n, 2\nn = n * 3\n.equ base, 4\nv_mov_b32 v[base + 1], n << 1", "v_mov_b32 v5, 12"},
	"later values":   {"a: s_mov_b32 s0, (b - a) * 100\n.long size\n.set size, end - a\nb: end:", "s_mov_b32 s0, 1200\n.long 12"},
	"forward references": {
		".long x\na = x + 1\ny = z * 2\n.long y\ny = z * 3\n.long y\nx = 1\nx = 2\nz = 5\nz = 6\n.long a, x",
		".long 1, 10, 15, 2, 2",
	},
	"float variables": {"x = 1.0\ny = -1.0\n.quad x, y", ".quad 0x3ff0000000000000, -0x3ff0000000000000"},
	"undefining":      {"x = 1\n.set x, UNDEF\n.ifdef x\nbad\n.endif\nx = 2\n.ifdef x\ns_nop x\n.endif", "s_nop 2"},
	"equal strings":   {".ifeqs \"a,b\", \"a,b\"\ns_nop 1\n.endif\n.ifnes \"a\", \"a\"\nbad\n.endif", "s_nop 1"},
	"origin":          {"s_nop 1\nl: .org l + 4, 1\n. = . + 4\n.org 16", "s_nop 1\n.long 0x01010101, 0, 0"},
	"relative":        {"s_add_u32 s0, s0, f@rel32@lo+400\ns_add_i32 s1, f, 4\n.zero 96\nf:", "s_add_u32 s0, s0, 508\ns_add_i32 s1, 100, 4\n.zero 96"},
	"rept":            {".set i, 0\n.rept 2\n.rept 2\ns_nop i\n.set i, i+1\n.endr\n.endr\n.rept 0\nnonsense\n.endr", "s_nop 0\ns_nop 1\ns_nop 2\ns_nop 3"},
	"irp":             {".irp r, 1, 7\nv_mov_b32 v\\r, 0\n.endr\n.irpc c, 45\ns_nop \\c\n.endr", "v_mov_b32 v1, 0\nv_mov_b32 v7, 0\ns_nop 4\ns_nop 5"},
	"macros": {
		".macro op name, dst, src=v9\nv_\\name\\()_f32 \\dst, \\src, v[1:1]\nl\\@: s_branch l\\@\n.endm\nop add v0\nop mul, src=1 + 2, dst=v[2:2]",
		"v_add_f32 v0, v9, v1\ns_branch -1\nv_mul_f32 v2, 3, v1\ns_branch -1",
	},
	"recursion": {".macro down n\n.if \\n == 0\n.exitm\n.endif\ns_nop \\n\ndown (\\n-1)\n.endm\ndown 2", "s_nop 2\ns_nop 1"},
	"vararg":    {".macro emit first, rest:vararg\n.byte \\rest, \\first\n.endm\nemit 1, 2, 3, 4", ".long 0x01040302"},
	"arguments": {
		".macro m a=7 b = 1 + 1, c=\"3\"\n.byte \\a, \\b, \\c, 0\n.endm\nm 1 - 1 (2 * (1 + 1)) ' '\nm ,,5\nm c = 9, a=3==3\nm \"1 + 1\" 4 -1",
		".byte 0, 4, 32, 0, 7, 2, 5, 0, -1, 2, 9, 0, 2, 3, 3, 0",
	},
	"empty argument":  {".macro m a=5\ns_nop 1\\a\n.endm\nm \"\"\nm", "s_nop 1\ns_nop 15"},
	"square brackets": {".macro m a, b\nv_pk_add_f16 v0, v1, v2 \\a,\\b\n.endm\nm op_sel:[0, 1]", "v_pk_add_f16 v0, v1, v2 op_sel:[0,1]"},
	"counters": {
		".macro m\n.byte \\@, \\+\n.endm\n.macro n\n.endm\nm\nn\nm\n.rept 2\n.byte \\+\n.endr\n.irp x, 7, 8\nn\n.byte \\@, \\+, \\x\n.endr",
		".byte 0, 0, 2, 1, 0, 1, 3, 0, 7, 3, 1, 8",
	},
	"exit from a repetition": {".macro m\n.rept 3\ns_nop 1\n.exitm\n.endr\ns_nop 2\n.endm\nm", "s_nop 1\ns_nop 2"},
	"label before if":        {"a: .if 0\nbad\n.endif\ns_branch a", "s_branch -1"},
	"altmacro values": {
		".macro m r, n\nv_mov_b32 v\\r, \\n\n.endm\n.altmacro\ni = 3\nm %i * 2 + 1, %-i\nm n=%(i) r=%1\n.irp k, %i+1, 9\ns_nop \\k\n.endr",
		"v_mov_b32 v7, -3\nv_mov_b32 v1, 3\ns_nop 4\ns_nop 9",
	},
	"altmacro strings": {
		".altmacro\n.macro m a, b=bad\n\\a \\b\n.endm\nm <v_mov_b32 v1,>, <8 !>!> 1>\nm <s_nop> <!!0>\nm <s_nop 2 +> <1 <!> 1>",
		"v_mov_b32 v1, 4\ns_nop 1\ns_nop -1",
	},
	"altmacro names": {
		".altmacro\nn2 = 8\nn = 9\n.macro m op, n\nop&_b32 s0, n2\ns_nop n&1\ns_nop \\n&n\n.noaltmacro\n.endm\nm s_mov, 2\n.macro p n\ns_nop n&\\n\n.endm\np 3",
		"s_mov_b32 s0, 8\ns_nop 21\ns_nop 22\ns_nop 1",
	},
	"altmacro counter": {".altmacro\n.macro w vmcnt\ns_waitcnt vmcnt(0)\n.endm\nw lgkmcnt", "s_waitcnt lgkmcnt(0)"},
	"conditions": {
		".if 0\n.if 1\nbad\n.else\nbad\n.endif\n.elseif .amdgcn.gfx_generation_minor == 4\ns_nop 1\n.else\nbad\n.endif\n" +
			".ifndef x\ns_nop 2\n.endif\n.ifc a,b\nbad\n.endif\n.ifb\ns_nop 3\n.endif",
		"s_nop 1\ns_nop 2\ns_nop 3",
	},
	"data": {
		".byte 1, -1, ';'\n.ascii \"/\"\n.short 2, 3\n.float 1.5\n.quad -2\n.asciz \"a\\n;\"\n.uleb128 300\n.sleb128 -65\n.fill 2, 2, 7",
		".long 0x2f3bff01, 0x30002, 0x3fc00000, -2, -1, 0x3b0a61, 0x7fbf02ac, 0x70007",
	},
	"alignment":      {"s_nop 1\n.p2align 4\n.byte 1\n.balign 4, 9\n.p2align 8,,4\n.p2alignl 3, 7", "s_nop 1\ns_nop 0\ns_nop 0\ns_nop 0\n.long 0x09090901, 7"},
	"sections":       {"s_nop 1\n.pushsection .rodata\n.long 5\n.popsection\ns_nop 2\n.data\n.previous\ns_nop 3", "s_nop 1\ns_nop 2\ns_nop 3"},
	"register count": {"v_mov_b32 v6, s9\n.long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr", "v_mov_b32 v6, s9\n.long 7, 10"},
	"functions":      {".long totalnumvgprs(a, 5), extrasgprs(0, 0, 0), max(a, 1, 2)\n.set a, 3", ".long 11, 6, 3"},
}

func code(t *testing.T, source string) []byte {
	t.Helper()
	program, err := assemble(source)
	if err != nil {
		t.Fatal(err)
	}
	return program.Object.Code()[0].Data
}

func TestEquivalents(t *testing.T) {
	for name, pair := range equivalents {
		t.Run(name, func(t *testing.T) {
			if got, want := code(t, pair[0]), code(t, pair[1]); !bytes.Equal(got, want) {
				t.Errorf("got %x, want %x", got, want)
			}
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, source := range []string{"\ufeffs_nop 5", "\xff\xfes\x00_\x00n\x00o\x00p\x00 \x005\x00", ".include \"defs.inc\"\rs_nop FROM_FILE\n.end\nrubbish"} {
		if got := code(t, source); string(got) != "\x05\x00\x80\xbf" {
			t.Errorf("%q gives %x", source, got)
		}
	}
}

const typedMetadata = `.amdgpu_metadata
amdhsa.version: [1, 0]
amdhsa.kernels:
values: [true, "false", True, yes, "7", 0x10, -200, 1_0, 1.5, 0.0, 1e60, !str 5, null]
.end_amdgpu_metadata`

func TestMetadataIsTypedByItsText(t *testing.T) {
	program, err := assemble(typedMetadata)
	if err != nil {
		t.Fatal(err)
	}
	const want = "\x83\xaeamdhsa.kernels\x90\xaeamdhsa.version\x92\x01\x00\xa6values\x9d\xc3\xc2\xa4True\xa3yes\x07\x10\xd1\xff\x38\xa31_0" +
		"\xca\x3f\xc0\x00\x00\xcb\x00\x00\x00\x00\x00\x00\x00\x00\xcb\x4c\x63\xe9\xe4\xe4\xc2\xf3\x44\xa15\xa4null"
	if got := program.Object.Metadata[0]; string(got) != want {
		t.Errorf("got %q", got)
	}
}

func TestSpecifierTakesTheValueOfItsLine(t *testing.T) {
	if got := code(t, "x = 100\nx = 200\ns_mov_b32 s0, x@abs32@lo\nx = 300"); binary.LittleEndian.Uint32(got[4:]) != 200 {
		t.Errorf("got %x", got)
	}
}

// The numbers are llvm-mc's.
func TestGenericProcessors(t *testing.T) {
	const numbers = "\n.byte .amdgcn.gfx_generation_number, .amdgcn.gfx_generation_minor, .amdgcn.gfx_generation_stepping, 0"
	for _, c := range []struct{ generic, target, want string }{
		{"gfx9-4-generic", "gfx950", "\x09\x04\x00\x00"},
		{"gfx11-generic", "gfx1101", "\x0b\x00\x03\x00"},
	} {
		program, err := Assemble("k.s", []byte(`.amdgcn_target "amdgcn-amd-amdhsa--`+c.generic+`"`+numbers), Options{Target: c.target})
		if err != nil {
			t.Fatal(err)
		}
		if got := program.Object.Code()[0].Data; string(got) != c.want {
			t.Errorf("%s: got %x", c.generic, got)
		}
	}
}

func TestIncludedBytes(t *testing.T) {
	if got := code(t, ".incbin \"defs.inc\", 5, 4\n.incbin \"defs.inc\", 14"); string(got) != "FROM, 5\n" {
		t.Errorf("got %q", got)
	}
}

// LLVM 14 gives this code. LLVM 22 replaces the bare n and the counter's name, and fails.
func TestSourceFromBeforeBareNames(t *testing.T) {
	got := code(t, ".altmacro\nn = 1\n.macro m n\ns_nop n\n.endm\nm %n+1\n.macro wait vmcnt\ns_waitcnt vmcnt(\\vmcnt)\n.endm\nwait 3")
	if string(got) != "\x01\x00\x80\xbf\x73\x0f\x8c\xbf" {
		t.Errorf("got %x", got)
	}
}

func TestErrorsShowWhatWasWritten(t *testing.T) {
	for source, want := range map[string]string{
		"v_mov_b32 vdst, 0":                  `1:11: "vdst" is neither`,
		"v_add_f32 v0, v1, typo + 1":         `1:19: "typo + 1" is neither`,
		"v_fma_f32 v0, -|typo|, v1, v2":      `"typo" is neither`,
		"s_load_dword s0, base, 0":           `"base" is neither`,
		"global_load_dword v0, addr, off":    `"addr" is neither`,
		"ds_read_b32 v0, 1f\n1:":             `"1f" is neither`,
		"buffer_load_dword v0, off, rsrc, 0": `"rsrc" is neither`,
		"s_nop 1b":                           `"1b" is not known`,
		".long (2f - .) * 2":                 "1:7: the label 2 is not defined",
		"x = typo * 2\n.quad x@abs64, x":     "2:7: this is not a constant",
		".long typo * 2":                     "1:7: typo is not defined",
		"a: .quad -a":                        "1:10: this is not a constant",
	} {
		if _, err := assemble(source); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func TestAllErrorsInOnePass(t *testing.T) {
	_, err := assemble(`s_branch nowhere
  v_add_f32 v0, s1, s2 ; two scalars
a:	s_mov_b64 s[1:2], 0
a:
.macro m
  .byte 256
.endm
m
.frobnicate
.amdhsa_kernel a
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .args: 3
.end_amdgpu_metadata
.if 1`)
	want := `k.s:1:10: nowhere is not defined
k.s:2:21: constant bus violation: v_add_f32 can read at most 1 of scalar registers and literals; move one to a VGPR
k.s:3:14: misaligned register range: 2 scalar registers must start at a multiple of 2
k.s:4:1: a is already defined at k.s:3
k.s:6:9: 256 does not fit in 8 bits (in a macro called at k.s:8)
k.s:9:1: unknown directive ".frobnicate"
k.s:11:3: gfx942 has no .amdhsa_wavefront_size32
k.s:13:1: the metadata is wrong: amdhsa.kernels: .args cannot be a number
k.s:17:1: this has no .endif`
	if fmt.Sprint(err) != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestRefusals(t *testing.T) {
	doubling := ".set x0, u * u\n"
	for i := range 200 {
		doubling += fmt.Sprintf(".set x%d, x%d * x%[2]d\n", i+1, i)
	}
	for source, want := range map[string]string{
		".rept 1<<60\ns_nop 0\n.endr":                            "limit of 1048576 lines",
		".rept 2000\n.rept 2000\n.endr\n.endr":                   "limit of 1048576 lines",
		".macro m\nm\n.endm\nm":                                  "nest deeper than the limit of 100",
		".macro m a\nm \\a\\a\\a\\a\\a\\a\\a\\a\n.endm\nm xx":    "or 64 MiB",
		`.include "self.inc"`:                                    "nest deeper",
		`.include "missing.inc"`:                                 "missing.inc",
		".zero 1<<40":                                            "limit of 256 MiB",
		".p2align 40":                                            "from 0 to 20",
		".rept 500\nbad\nworse\n.endr":                           "stopped after 100 errors",
		"s_branch far\n.zero 1<<17\nfar:":                        "k.s:1:10: the target is 131076 bytes away",
		".set a, b\n.set b, a\n.long a":                          "not a constant",
		doubling + ".long x200":                                  "not a constant",
		"s_branch 1f":                                            "the label 1 is not defined",
		"s_add_u32 s0, s0, f@rel32@lo":                           "f is not defined",
		"s_add_u32 s0, s0, f@plt\nf:":                            "@plt cannot be used here",
		".byte 1\ns_nop 0":                                       "must start at a multiple of 4",
		".bss\n.long 1":                                          "only zeros",
		"s_nop 0 /* open":                                        "k.s:1:9: this comment has no */",
		".rept 2":                                                "has no .endr",
		".loc 3 1":                                               "no .file has the number 3",
		".macro m a\n.endm\nm 1 2":                               "k.s:3:5: too many arguments: m takes 1",
		".macro m a\n.endm\nm b=1":                               "m has no parameter b",
		".macro m a\n.endm\nm (1, 2":                             "a ( without its )",
		".macro m a:opt\n.endm":                                  "expected req or vararg",
		".altmacro\n.macro m a\n.endm\nm %b":                     `k.s:4:4: expected a constant, but the value of "b"`,
		`.incbin "defs.inc", 99`:                                 "defs.inc has 18 bytes",
		"s_nop 0\n.org 2":                                        "at or after its offset 4",
		".exitm":                                                 "must be in a macro",
		".macro m a:req\n.endm\nm":                               "needs a value for a",
		`.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"`:             "written for gfx90a, but the target is gfx942",
		".amdgpu_metadata\na: [\n.end_amdgpu_metadata":           "k.s:2:1: the metadata is not YAML",
		".amdgpu_metadata\na: &x 1\nb: *x\n.end_amdgpu_metadata": "k.s:3:4: the metadata cannot use YAML aliases",
		"\x7fELF\x00":                                            "not assembly text",
	} {
		if _, err := assemble(source); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60q: got %.200v, want %s", source, err, want)
		}
	}
}

const descriptor = "\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 4\n%s\n.end_amdhsa_kernel\n"

func TestLines(t *testing.T) {
	const body = ".macro two\ns_nop 0\ns_nop 0\n.endm\nk: %s\ntwo\n\ns_endpgm"
	for first, want := range map[string]string{
		"s_nop 0": "k.s:5=5 k.s:6=6 k.s:6=6 k.s:8=8 ",
		".file 2 \"src\" \"k.hip\"\n.loc 2 40 1\ns_nop 0\n.loc 2 30": "src/k.hip:40=7 src/k.hip:30=9 src/k.hip:30=9 src/k.hip:30=11 ",
	} {
		program, err := assemble(fmt.Sprintf(body+descriptor, first, ".amdhsa_accum_offset 4"))
		if err != nil {
			t.Fatal(err)
		}
		got, k := "", program.Object.Kernels[0]
		for address := k.Entry; address < k.End; address += 4 {
			got += fmt.Sprintf("%s=%d ", program.Object.Comment(address), program.Line(address).Line)
		}
		if got != want {
			t.Errorf("got %s, want %s (%v)", got, want, program.Object.SourceError())
		}
	}
}

func TestDescriptorGivesTheWaveSizeOfTheCodeBeforeIt(t *testing.T) {
	for setting, mask := range map[string]string{".amdhsa_wavefront_size32 0": "vcc", "": "vcc_lo"} {
		source := fmt.Sprintf("k: v_cmp_eq_u32 %s, v0, v1"+descriptor, mask, setting)
		if _, err := Assemble("k.s", []byte(source), Options{Target: "gfx1100"}); err != nil {
			t.Error(err)
		}
	}
}

func TestAddressesInDataFollowTheLoadBase(t *testing.T) {
	program, err := assemble(".data\n.type p,@object\np: .quad x + 4\n.lcomm x, 8\n")
	if err != nil {
		t.Fatal(err)
	}
	const base = 7 << 32
	object := program.Object
	image := make([]byte, object.ImageSize)
	p, _ := object.Variable("p")
	x, _ := object.Variable("x")
	if err := object.Load(image, base); err != nil || x.Size != 8 || binary.LittleEndian.Uint64(image[p.Address:]) != base+x.Address+4 {
		t.Errorf("p holds %x, and x is %+v (%v)", image[p.Address:][:8], x, err)
	}
}

func FuzzAssemble(f *testing.F) {
	for _, pair := range equivalents {
		f.Add(pair[0])
	}
	f.Add(fmt.Sprintf(".file 0 \"k\"\n.loc 0 1\nk: s_endpgm\n.comm c, 4, 4"+descriptor, ".amdhsa_accum_offset 4") +
		".quad c\n.amdgpu_metadata\namdhsa.kernels:\n- {.symbol: k.kd, .args: [{.size: 4}]}\n.end_amdgpu_metadata")
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := assemble(source); err != nil && !strings.Contains(err.Error(), "k.s") && !strings.Contains(err.Error(), ".inc") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

func FuzzHex(f *testing.F) {
	f.Add("000081bf\r\n\n0x81, 0x00, 0x02, 0x68 ; add\ns_endpgm /* end */\nv_add_u32 v1, 1, v0")
	f.Fuzz(func(t *testing.T, text string) {
		for _, translate := range []func(io.Writer, io.Reader, isa.Arch) error{ToHex, FromHex} {
			var out strings.Builder
			err := translate(&out, strings.NewReader(text+"\n"), isa.Arch{Target: isa.GFX942})
			if strings.Count(out.String(), "\n") != strings.Count(text, "\n")+1 || (err != nil) != strings.Contains("\n"+out.String(), "\nerror:") {
				t.Errorf("%q gives %q and %v", text, out.String(), err)
			}
		}
	})
}
