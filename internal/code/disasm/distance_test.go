package disasm

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// kernelAround has a label some way before the code under test, one after it, and data.
const kernelAround = `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.globl k
.type k,@function
k:
back:
	.rept 20
	v_mov_b32 v0, 1
	.endr
	%s
	v_mov_b32 v0, 2
there:
	v_mov_b32 v0, 3
further:
	s_endpgm
.rodata
table: .long 1, 2, 3, 4
.p2align 6
.amdhsa_kernel k
	.amdhsa_next_free_vgpr 4
	.amdhsa_next_free_sgpr 16
	.amdhsa_accum_offset 4
.end_amdhsa_kernel
`

// kernelWith takes statements that end in "|" too, and reads "pc" as the result of s_getpc_b64.
func kernelWith(code string) string {
	code = strings.NewReplacer("getpc", "here: s_getpc_b64 s[0:1]", "-pc", "-here-4", " | ", "\n\t").Replace(code)
	return fmt.Sprintf(kernelAround, code)
}

const (
	addS2      = " | s_add_u32 s0, s0, s2 | s_addc_u32 s1, s1, 0 | s_setpc_b64 s[0:1]"
	subtractS2 = " | s_abs_i32 s2, s2 | s_sub_u32 s0, s0, s2 | s_subb_u32 s1, s1, 0 | s_setpc_b64 s[0:1]"
	eitherWay  = " | s_cmp_ge_i32 s2, 0 | s_cbranch_scc1 ahead" + subtractS2 + " | ahead:" + addS2
)

var labelledDistances = map[string]string{
	"through a register":  "getpc | s_add_i32 s2, there-pc-4, 4" + addS2,
	"backward":            "getpc | s_add_i32 s2, back-pc-4, 4" + subtractS2,
	"either way, forward": "getpc | s_add_i32 s2, there-pc-4, 4" + eitherWay,
	"either way, back":    "getpc | s_add_i32 s2, back-pc-4, 4" + eitherWay,
	"set up before":       "s_mov_b32 s2, there-pc | getpc" + addS2,
	"subtracted":          "getpc | s_sub_u32 s0, s0, here+4-back | s_subb_u32 s1, s1, 0 | s_setpc_b64 s[0:1]",
	"literal first":       "getpc | s_add_u32 s4, there-pc, s0 | s_addc_u32 s5, 0, s1 | s_setpc_b64 s[4:5]",
	"copied":              "getpc | s_mov_b64 s[4:5], s[0:1] | s_add_u32 s4, s4, there-pc | s_addc_u32 s5, s5, 0 | s_setpc_b64 s[4:5]",
	"in two steps":        "getpc | s_add_u32 s0, s0, there-pc | s_cbranch_vccz go | s_add_u32 s0, s0, further-there | go: | s_setpc_b64 s[0:1]",
	"one of two":          "getpc | s_mov_b32 s2, there-pc | s_cbranch_vccz go | s_mov_b32 s2, further-pc | go:" + addS2,
	"data": "getpc | s_add_u32 s0, s0, table@rel32@lo+(.-here) | s_addc_u32 s1, s1, table@rel32@hi+(.-here) | " +
		"s_add_u32 s0, s0, s9 | s_load_dword s2, s[0:1], 8",
	"GOT": "getpc | s_add_u32 s0, s0, k@gotpcrel32@lo+(.-here) | s_addc_u32 s1, s1, k@gotpcrel32@hi+(.-here) | " +
		"s_load_dwordx2 s[0:1], s[0:1], 0 | s_swappc_b64 s[4:5], s[0:1]",
	"call and fork":    "s_call_b64 s[0:1], there | s_cbranch_i_fork s[2:3], back",
	"a changed return": "here: s_call_b64 s[0:1], f | s_endpgm | f: | s_add_u32 s0, s0, there-pc | s_setpc_b64 s[0:1]",
	"a loop":           "getpc | v_mov_b32 v1, 0 | s_cbranch_vccz there | s_add_u32 s0, s0, back@rel32@lo+(.-here) | s_setpc_b64 s[0:1]",
}

var instructionLine = regexp.MustCompile(`(?m)^\t?(\S+:)?[ \t]*[sv]_.*$`)

// padded puts an instruction before and after every other.
func padded(text string) string {
	return instructionLine.ReplaceAllString(text, "\ts_nop 5\n$0\n\ts_nop 6")
}

func TestDistancesFollowEdits(t *testing.T) {
	for name, code := range labelledDistances {
		t.Run(name, func(t *testing.T) {
			source := kernelWith(code)
			object := assemble(t, source)
			text := listing(t, object)
			checkSame(t, assemble(t, text), object)
			if strings.Contains(text, FixedMark) {
				t.Errorf("a distance is fixed in\n%s", text)
			}
			checkSame(t, assemble(t, padded(text)), assemble(t, padded(source)))
		})
	}
}

func TestFixedDistancesAreMarkedAndWarnedOf(t *testing.T) {
	const tableAddress = "getpc | s_add_u32 s0, s0, table@rel32@lo+4 | s_addc_u32 s1, s1, table@rel32@hi+12"
	for code, marked := range map[string]string{
		"getpc | s_add_u32 s0, s0, 12 | s_addc_u32 s1, s1, 0 | s_setpc_b64 s[0:1]": "s_add_u32 s0, s0, 12",
		"getpc | s_addk_i32 s0, 8 | s_setpc_b64 s[0:1]":                            "s_addk_i32",
		"getpc | s_movk_i32 s2, 16" + addS2:                                        "s_add_u32 s0, s0, s2",
		"getpc | s_lshl_b32 s2, s9, 2" + addS2:                                     "s_add_u32 s0, s0, s2",
		"getpc | s_lshl2_add_u32 s0, s9, s0":                                       "s_lshl2_add_u32",
		"getpc | s_load_dword s2, s[0:1], 0x10":                                    "s_load_dword",
		"getpc | global_load_dword v0, v1, s[0:1]":                                 "global_load_dword",
		"getpc | v_add_u32 v0, s0, v1":                                             "v_add_u32",
		"getpc | s_add_u32 s0, s0, 0x100000":                                       "s_add_u32",
		"getpc | again: | s_add_u32 s0, s0, lit(8) | s_cbranch_vccz again":         "s_add_u32",
		tableAddress + " | s_load_dword s2, s[0:1], s9" + addS2:                    "s_setpc_b64",
		"s_branch 1000":                         "s_branch",
		".long 0xba810001 ; s_call_b64 with s1": ".long 0xba810001",
	} {
		object := assemble(t, kernelWith(code))
		var text strings.Builder
		warnings, err := Write(&text, object)
		_, after, _ := strings.Cut(text.String(), FixedMark)
		if _, next, _ := strings.Cut(after, "\n\t"); err != nil || len(warnings) != 1 || !strings.HasPrefix(next, marked) {
			t.Errorf("%s: got %v, %v, want a warning of %s in\n%s", code, warnings, err, marked, &text)
		}
		checkSame(t, assemble(t, text.String()), object)
	}
}

func TestRandomAddressArithmeticSurvives(t *testing.T) {
	pieces := strings.Split("s_getpc_b64 s[0:1] | s_getpc_b64 s[2:3] | s_call_b64 s[0:1], N | s_add_u32 s0, s0, lit(N) | s_add_u32 s0, s0, s2 | "+
		"s_add_u32 s2, lit(-N), s0 | s_sub_u32 s0, s0, lit(N) | s_sub_u32 s0, s0, s2 | s_addc_u32 s1, s1, lit(0) | s_mov_b32 s2, lit(N) | "+
		"s_mov_b64 s[2:3], s[0:1] | s_add_i32 s2, s2, s2 | s_add_i32 s2, lit(-N), 4 | s_abs_i32 s2, s2 | s_cbranch_scc1 -N | "+
		"s_cmp_ge_i32 s2, 0 | s_swappc_b64 s[2:3], s[0:1] | s_load_dword s2, s[0:1], N", " | ")
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var code []string
		for range 25 {
			code = append(code, strings.ReplaceAll(pieces[r.IntN(len(pieces))], "N", fmt.Sprint(r.IntN(20)<<r.IntN(4))))
		}
		object := assemble(t, fmt.Sprintf(kernelAround, strings.Join(code, "\n")))
		checkSame(t, assemble(t, listing(t, object)), object)
	}
}

const preloading = `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.globl k
.type k,@function
k:
	s_load_dword s2, s[0:1], 0
	s_branch start
.p2align 8
start:
	s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
	.amdhsa_next_free_vgpr 4
	.amdhsa_next_free_sgpr 16
	.amdhsa_accum_offset 4
	.amdhsa_user_sgpr_kernarg_segment_ptr 1
	.amdhsa_user_sgpr_kernarg_preload_length 1
.end_amdhsa_kernel
`

func TestTheEntryForPreloadedArgumentsStaysInPlace(t *testing.T) {
	checkSame(t, assemble(t, padded(listing(t, assemble(t, preloading)))), assemble(t, padded(preloading)))
}
