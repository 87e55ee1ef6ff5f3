//go:build reference

package isa

import (
	"encoding/binary"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var rounds = flag.Int("rounds", 4, "how many random encodings of each kind to try for each form")

// strayCodes returns machine code that no assembler would write.
func strayCodes(g *generator) (codes [][]byte) {
	add := func(code []byte) {
		// A changed bit may call for a literal. This one is also harmless as an instruction.
		const nop = 0xbf800000
		codes = append(codes, binary.LittleEndian.AppendUint32(code, nop|g.Uint32N(1<<16)))
	}
	flip := func(code []byte, bits ...int) []byte {
		for _, i := range bits {
			code[i/8] ^= 1 << (i % 8)
		}
		return code
	}
	for _, f := range slices.Repeat(formsOf(g.arch), *rounds) {
		if spare := spareBits(f); len(spare) > 0 {
			add(flip(g.code(f), pick(g, spare...)))
			add(flip(g.code(f), slices.DeleteFunc(spare, func(int) bool { return g.chance(70) })...))
		}
		add(flip(g.code(f), g.Perm(8 * f.size)[:1+g.IntN(3)]...))
	}
	formats := tableOf(g.arch.Target).formats
	for _, name := range slices.Sorted(maps.Keys(formats)) {
		layout := formats[name]
		for i := 0; layout.op != nil && i < 200**rounds; i++ {
			var code []byte
			for j := range max(layout.size, 8) / 4 {
				code = binary.LittleEndian.AppendUint32(code, g.Uint32()&^layout.mask[j]|layout.value[j])
			}
			add(code)
		}
	}
	return codes
}

// spareBits lists the bits of a form that are neither its opcode nor part of an operand or modifier.
func spareBits(f *form) (bits []int) {
	for i := range 8 * f.size {
		if f.spare[i/32]>>(i%32)&1 != 0 {
			bits = append(bits, i)
		}
	}
	return bits
}

func TestStrayEncodingsDecodeAsInLLVM(t *testing.T) {
	sample := []byte("# From llvm-mc 22: target, wave size, bytes that no assembler writes, and their text.\n")
	check := func(t *testing.T, arch Arch) {
		mc, codes := llvmMC{t: t, arch: arch}, strayCodes(newGenerator(arch, *seed))
		texts := mc.commentedText(codes)
		counts, sampled := map[string]int{}, map[string]bool{}
		var doubtful []decoding
		for i, text := range texts {
			text, _, _ = strings.Cut(text, ";") // a warning of a misaligned register, which it has rounded down
			d := decodeBothWays(arch, codes[i], strings.TrimSpace(text))
			outcome := d.outcome()
			if outcome == "" {
				doubtful = append(doubtful, d)
				continue
			}
			counts[outcome]++
			if kind := d.sampleKind(); kind != "" && !sampled[kind] {
				sampled[kind] = true
				sample = fmt.Appendf(sample, "%s\t%d\t%x\t%s\n", arch.Target, arch.Lanes(), d.code, d.llvm)
			}
		}
		judgeByAssembler(mc, doubtful, counts)
		t.Logf("%v: %d encodings", arch, len(codes))
		for _, outcome := range slices.Sorted(maps.Keys(counts)) {
			t.Logf("%8d %s", counts[outcome], outcome)
		}
	}
	for _, arch := range testArchs {
		t.Run(arch.String(), func(t *testing.T) { check(t, arch) })
	}
	if *update {
		if err := os.WriteFile(strayPath, sample, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

var (
	graphics = regexp.MustCompile(`^(image_|v_interp_)`)
	// LLVM loses a bit of these instructions' DPP control, and the lit() of a source that shares a v_dual's constant.
	lossy = regexp.MustCompile(`^v_fma_mix(lo|hi)_f16_e64_dpp|^v_dual.*lit\(|^v_cvt_pk_[bf][fp]8_f32_e64_dpp`)
	opSel = regexp.MustCompile(` op_sel:\[[01,]*\]`)
	// On gfx12, LLVM decodes what the manuals lack or forbid: gfx9's v_fma_mix, dot products in gfx1250's pairs,
	// a barrier from any source, and literals of two sizes. It also misprints two kinds of 16-bit constant.
	notInManuals = regexp.MustCompile(`^v_fma_mix|v_dual_dot2acc|^s_(barrier_init|get_barrier_state)|^s_\w+64 .*0x\w+, 0x|^v_fma[am]k_f16|^v_cvt_pk_[bf][fp]8_f16`)
)

// outcome is empty where LLVM decodes something else than one of our decoders.
func (d decoding) outcome() string {
	switch {
	case d.agrees() && d.llvm != "":
		return "decode alike"
	case strings.Contains(d.llvm, "/*"):
		return "have an operand that LLVM marks as invalid, or crash it"
	case d.llvm == "" && d.strict != "":
		return "are decoded, but refused by LLVM"
	case d.llvm == "" && d.lenient != "":
		return "are refused by both, but decoded for the emulator"
	case d.llvm == "":
		return "are refused by all"
	case d.strict == d.llvm && d.in.wholeRegisters:
		return "decode alike, but the emulator follows the op_sel that LLVM drops"
	case d.in.Op != nil && d.in.Arch.Target.Has(WholeRegisterNames) && d.strict != d.llvm && opSel.ReplaceAllString(d.strict, "") == d.llvm,
		lossy.MatchString(d.strict) && d.strict != d.llvm:
		return "differ, where LLVM's text loses bits that count"
	case graphics.MatchString(d.llvm) && d.strict != d.llvm:
		return "differ, and are image or interpolation instructions"
	case d.narrowsLiteral():
		return "differ in how a 64-bit literal for a narrower operand is written"
	case d.strict == "" && d.lenient == d.llvm && d.code[3] == 0xcf:
		return "are pairs of three words with stray bits, which only disasm refuses"
	}
	return ""
}

func (d decoding) narrowsLiteral() bool {
	if d.in.Op == nil || !d.in.Arch.Target.Has(Literal64) {
		return false
	}
	again, _ := Encode(nil, &d.in)
	return len(again) == d.in.Size-4
}

// judgeByAssembler lets a difference pass only if LLVM's assembler refuses the text of its disassembler.
func judgeByAssembler(mc llvmMC, doubtful []decoding, counts map[string]int) {
	var texts []string
	for _, d := range doubtful {
		texts = append(texts, d.llvm)
	}
	for i, code := range mc.assemble(texts) {
		switch d := doubtful[i]; {
		case code != nil && mc.arch.Target.Has(SplitCounters) && notInManuals.MatchString(d.llvm):
			counts["differ, where LLVM departs from the manuals"]++
		case code != nil:
			mc.t.Errorf("%v: %v", mc.arch, d)
		case d.strict == d.llvm:
			counts["decode alike to a text that LLVM does not assemble, which the emulator does not follow"]++
		default:
			counts["differ, in a text that LLVM does not assemble"]++
			mc.t.Logf("%v: %v", mc.arch, d)
		}
	}
}

// sampleKind groups the codes of which the sample needs only one. It is empty for those that it does not need.
func (d decoding) sampleKind() string {
	if d.in.Op == nil || !d.agrees() {
		return ""
	}
	if again, _ := Encode(nil, &d.in); string(again) == string(d.code[:d.in.Size]) {
		return ""
	}
	f := d.in.Op.form(d.in.Enc, d.in.Ext)
	return fmt.Sprint(f.op.format.name, f.enc, f.ext, f.strict)
}
