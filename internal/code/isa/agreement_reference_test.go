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

var (
	update = flag.Bool("update", false, "rewrite "+samplePath)
	seed   = flag.Uint64("seed", 1, "the seed of the random instructions")
)

const vectorsPerArch = 50000

type formVector struct {
	vector
	form *form
}

// llvmVectors makes count random instructions of each form, and returns those
// that LLVM can both disassemble and assemble. Our own code has no say in which.
func llvmVectors(mc llvmMC, g *generator, forms []*form, count int) []formVector {
	forms = slices.Repeat(forms, count)
	codes := make([][]byte, len(forms))
	for i, f := range forms {
		codes[i] = g.code(f)
	}
	sources := mc.disassemble(codes)
	for i, f := range forms {
		if g.chance(25) {
			sources[i] = g.mutate(f, sources[i])
		} else if f.ext == Plain && f.enc != SOPP && f.enc != SOPK && f.enc <= VOPD && g.chance(10) {
			sources[i] = g.collide(sources[i])
		}
	}
	codes = mc.assemble(sources)
	var vectors []formVector
	for i, text := range mc.disassemble(codes) {
		if codes[i] != nil {
			vectors = append(vectors, formVector{vector{sources[i], codes[i], text}, forms[i]})
		}
	}
	return vectors
}

func TestEveryFormAgreesWithLLVM(t *testing.T) {
	samples := make([][]formVector, len(testArchs))
	t.Run("all", func(t *testing.T) {
		for i, arch := range testArchs {
			t.Run(arch.String(), func(t *testing.T) {
				t.Parallel()
				samples[i] = checkArch(t, arch)
			})
		}
	})
	if *update {
		writeSample(t, samples)
	}
}

// illegalButAssembled matches two mistakes that LLVM lets through on gfx1250: literals of two
// sizes, which the manual forbids, and null for a barrier, which becomes barrier 20.
var illegalButAssembled = regexp.MustCompile(`lit(64)?\(.*, 0x|0x\w+, (.*, )?lit(64)?\(|^s_barrier_signal\w* null`)

// tooWide matches 32 bits for a 16-bit source, which LLVM refuses everywhere but in these instructions.
var tooWide = regexp.MustCompile(`^v_cvt_scalef32_sr_[bf][fp]8_b?f16 \w+, 0x\w{8},`)

func checkArch(t *testing.T, arch Arch) []formVector {
	mc, g, forms := llvmMC{t: t, arch: arch}, newGenerator(arch, *seed), formsOf(arch)
	vectors := llvmVectors(mc, g, forms, vectorsPerArch*5/4/len(forms)+1)
	// Random operands seldom suit some forms, such as VOPD and image instructions.
	scarce := func(least int) []*form {
		counts := map[*form]int{}
		for _, v := range vectors {
			counts[v.form]++
		}
		return slices.DeleteFunc(slices.Clone(forms), func(f *form) bool { return counts[f] >= least })
	}
	vectors = append(vectors, llvmVectors(mc, g, scarce(8), 60)...)
	mc.true16 = true
	vectors = append(vectors, llvmVectors(mc, g, slices.DeleteFunc(scarce(1), func(f *form) bool { return !f.halvesOnly }), 60)...)
	for _, f := range scarce(1) {
		t.Errorf("LLVM accepts no instruction of the form %s", f.mnemonic)
	}
	vectors = slices.DeleteFunc(vectors, func(v formVector) bool {
		_, err := assemble(arch, v.source)
		refused := err != nil && (arch.Target.Has(Literal64) && illegalButAssembled.MatchString(v.source) || tooWide.MatchString(v.source))
		if refused {
			t.Logf("only LLVM takes %s", v.source)
		}
		return refused
	})
	failures := 0
	for _, v := range vectors {
		if err := v.check(arch); err != nil {
			if failures++; failures <= 20 {
				t.Error(err)
			}
		}
	}
	t.Logf("%d of %d instructions agree, of %d opcodes in %d forms", len(vectors)-failures, len(vectors), len(Opcodes(arch.Target)), len(forms))
	if len(vectors) < vectorsPerArch {
		t.Errorf("only %d instructions were compared", len(vectors))
	}
	return vectors
}

// writeSample keeps one vector for each kind of table line and form.
func writeSample(t *testing.T, samples [][]formVector) {
	text := []byte("# From llvm-mc 22: target, wave size, bytes, text, and the source if it differs.\n")
	seen := map[string]bool{}
	for i, vectors := range samples {
		arch := testArchs[i]
		for _, v := range vectors {
			line := v.form.op.line
			kind := fmt.Sprint(arch.Target.Has(Wave32), arch.Wave64 && strings.Contains(line, "mask"), v.form.op.format.name, v.form.enc, v.form.ext, line)
			if !seen[kind] {
				source := strings.TrimSuffix("\t"+v.source, "\t"+v.text)
				text, seen[kind] = fmt.Appendf(text, "%s\t%d\t%x\t%s%s\n", arch.Target, arch.Lanes(), v.code, v.text, source), true
			}
		}
	}
	if err := os.WriteFile(samplePath, text, 0o644); err != nil {
		t.Fatal(err)
	}
}

// TestTableLacksNoOpcode puts every unlisted opcode into instructions of its format.
func TestTableLacksNoOpcode(t *testing.T) {
	for _, target := range Targets() {
		arch := Arch{Target: target}
		g := newGenerator(arch, *seed)
		var codes [][]byte
		// The order is fixed so that the seed alone decides the words.
		formats := tableOf(target).formats
		for _, name := range slices.Sorted(maps.Keys(formats)) {
			layout := formats[name]
			var forms []*form
			for _, op := range layout.opcodes {
				if op != nil && op.form(layout.enc, Plain) != nil {
					forms = append(forms, op.form(layout.enc, Plain))
				}
			}
			for code := range layout.opcodes {
				for try := 0; !isListed(formats, layout, code) && forms != nil && try < 4; try++ {
					if g.code(pick(g, forms...)); try == 0 {
						g.w = layout.value
					}
					layout.op.put(&g.w, uint32(code))
					// Enough follows for any literal, and is itself harmless.
					raw, _ := binary.Append(nil, binary.LittleEndian, slices.Concat(g.w[:layout.size/4], []uint32{0xbf800000, 0xbf800000, 0xbf800000}))
					codes = append(codes, raw)
				}
			}
		}
		for i, text := range (llvmMC{t: t, arch: arch}).disassemble(codes) {
			name, _, _ := strings.Cut(text, " ")
			bare := suffix.ReplaceAllString(name+" ", "$1")
			if op := tableOf(target).byName()[bare]; text != "" && op == nil {
				t.Errorf("%s: LLVM decodes %x as %s", target, codes[i], text)
			}
		}
	}
}

func TestAliasesAgreeWithLLVM(t *testing.T) {
	for _, target := range Targets() {
		arch := Arch{Target: target}
		mc := llvmMC{t: t, arch: arch}
		aliases, forms := map[*Opcode][]string{}, []*form{}
		for name, op := range tableOf(target).byName() {
			if name != op.Name {
				aliases[op] = append(aliases[op], name)
			}
		}
		for _, op := range Opcodes(target) {
			if aliases[op] != nil {
				forms = append(forms, op.allForms()[0])
			}
		}
		var sources []string
		var vectors []vector
		for _, v := range llvmVectors(mc, newGenerator(arch, *seed), forms, 30) {
			for _, alias := range aliases[v.form.op] {
				source := alias + strings.TrimPrefix(v.source, v.form.op.Name)
				sources, vectors = append(sources, source), append(vectors, vector{source, v.code, v.text})
			}
			delete(aliases, v.form.op)
		}
		for i, code := range mc.assemble(sources) {
			vectors[i].code = code
			checkVector(t, arch, vectors[i])
		}
		for _, names := range aliases {
			t.Errorf("%s: no instruction tried %s", target, names)
		}
	}
}

func TestSpellingsAndMistakesAgreeWithLLVM(t *testing.T) {
	for _, arch := range []Arch{gfx900, gfx942, gfx11} {
		var good, bad []string
		for _, c := range spellings {
			if c.arch == arch {
				good = append(good, c.source)
			}
		}
		for _, c := range mistakes {
			if c.arch == arch {
				bad = append(bad, strings.Replace(c.source, "^", "", 1))
			}
		}
		mc := llvmMC{t: t, arch: arch}
		codes := mc.assemble(good)
		for i, text := range mc.disassemble(codes) {
			checkVector(t, arch, vector{good[i], codes[i], text})
		}
		for i, code := range mc.assemble(bad) {
			if code != nil {
				t.Errorf("%v: LLVM accepts %s", arch, bad[i])
			}
		}
	}
}

// isListed reports whether the table has the opcode, in this format or in one
// that shares its bits, as MFMA does VOP3P's. llvm-mc crashes on some listed
// matrix opcodes when they are given another format's operands.
func isListed(formats map[string]*format, layout *format, code int) bool {
	for _, other := range formats {
		if other.mask == layout.mask && other.value == layout.value && slices.Equal(other.op, layout.op) && other.opcodes[code] != nil {
			return true
		}
	}
	return false
}
