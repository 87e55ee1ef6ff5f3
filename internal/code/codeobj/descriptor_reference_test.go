//go:build reference

package codeobj

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

func runTool(t *testing.T, input []byte, name string, args ...string) []byte {
	t.Helper()
	var diagnostics bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &diagnostics
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, &diagnostics)
	}
	return out
}

func llvmObject(t *testing.T, processor, source string, args ...string) []byte {
	t.Helper()
	return runTool(t, []byte(source), "llvm-mc-22", append(args, "-triple=amdgcn-amd-amdhsa", "-mcpu="+processor, "-filetype=obj", "-o", "-")...)
}

var objdumpSetting = regexp.MustCompile(`(?m)^\t(?:\.amdhsa_|; )(\w+) (\d+)$`)

// objdumpIsLaxer lists the bits that llvm-objdump passes over in silence, although the ABI reserves them.
func objdumpIsLaxer(p Processor, bit int) bool {
	const properties, preload = 56 * 8, 58 * 8
	return p.Has(isa.ArchitectedScratch) && (bit == properties || bit == properties+5) ||
		p.Name == "gfx1250" && bit == 48*8+29 || p.Name == "gfx803" && bit == properties+10 || !p.Has(isa.KernargPreload) && bit >= preload && bit < preload+16
}

// llvm-objdump cannot disassemble for gfx6 and gfx7, which only the table of definedBits covers.
func TestEveryBitAgreesWithObjdump(t *testing.T) {
	for _, name := range []string{"gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"} {
		p := processor(t, name)
		source := ".rodata\n"
		for bit := range 8 * DescriptorSize {
			source += fmt.Sprintf(".type k%d.kd,@object\n.size k%[1]d.kd,64\nk%[1]d.kd: .zero %d\n.byte %d\n.zero %d\n", bit, bit/8, 1<<(bit%8), 63-bit/8)
		}
		blocks := strings.Split(string(runTool(t, llvmObject(t, name, source), "llvm-objdump-22", "-D", "-j", ".rodata", "-")), ".kd>:")[1:]
		if len(blocks) != 8*DescriptorSize {
			t.Fatalf("%s: llvm-objdump printed %d descriptors", name, len(blocks))
		}
		for bit, block := range blocks {
			d := withBit(p, bit)
			err := d.Check()
			if rejected := strings.Contains(block, "error decoding"); rejected != (err != nil) && (rejected || !objdumpIsLaxer(p, bit)) {
				t.Errorf("%s, byte %d bit %d: Check gives %v, but llvm-objdump says %.150s", name, bit/8, bit%8, err, block)
			} else if err == nil {
				compareSettings(t, d, block)
			}
		}
	}
}

func compareSettings(t *testing.T, d *Descriptor, listing string) {
	ours := map[string]string{}
	settings, _ := d.Settings()
	for _, s := range settings {
		ours[s.Directive+s.Field] = fmt.Sprint(s.Value)
	}
	for _, match := range objdumpSetting.FindAllStringSubmatch(listing, -1) {
		name, want := match[1], match[2]
		if name == nextFreeVGPR && !d.Processor.Has(isa.Wave64) && !d.Enabled(WavefrontSize32) {
			continue // llvm-objdump counts for a wave size that the processor lacks
		}
		if name == nextFreeSGPR { // which llvm-objdump gives with nothing reserved
			ours[name] = fmt.Sprint((d.Get(SGPRBlocks) + 1) * sgprGranule)
		}
		if !strings.HasPrefix(name, "reserve_") && ours[name] != want {
			t.Errorf("%s, %x: %s is %q, want %s", d.Processor.Name, d.Bytes[44:60], name, ours[name], want)
		}
	}
}

// randomDirectives returns a valid .amdhsa_kernel block's directives, as NAME=VALUE.
func randomDirectives(p Processor, r *rand.Rand) string {
	for {
		text := fmt.Sprintf("next_free_vgpr=%d next_free_sgpr=%d", r.IntN(257), r.IntN(103))
		for _, d := range allDirectives()[2:] {
			switch {
			case !p.Has(d.on) || d.name == reserveXNACKMask || d.field == WavefrontSize32:
			case d.name == accumOffset:
				text += fmt.Sprintf(" %s=%d", d.name, 4+4*r.IntN(16))
			case r.IntN(2) == 0:
				text += fmt.Sprintf(" %s=%d", d.name, r.Int64N(d.largest+1)>>(r.IntN(2)*r.IntN(20)))
			}
		}
		if d, err := build(p, text); err == nil && d.UserSGPRs() <= 16 && d.Get(KernargSize) <= maxKernargBytes {
			return text
		}
	}
}

func TestDirectivesAgreeWithLLVM(t *testing.T) {
	for name := range definedBits {
		p, r := processor(t, name), rand.New(rand.NewPCG(1, 1))
		var source strings.Builder
		var blocks []string
		for i := range 400 {
			blocks = append(blocks, randomDirectives(p, r))
			lines := strings.NewReplacer(" ", "\n.amdhsa_", "=", " ").Replace(" " + blocks[i])
			fmt.Fprintf(&source, ".text\nk%d: s_endpgm\n.rodata\n.amdhsa_kernel k%[1]d%s\n.end_amdhsa_kernel\n", i, lines)
		}
		object, err := Parse("kernels.o", llvmObject(t, name, source.String()))
		if err != nil || len(object.Kernels) != len(blocks) {
			t.Fatalf("%s: %v", name, err)
		}
		for i, k := range object.Kernels {
			d, _ := build(p, blocks[i])
			if d.Set(EntryOffset, k.Descriptor.Get(EntryOffset)); d.Bytes != k.Descriptor.Bytes {
				t.Errorf("%s %s:\n got %x\nwant %x", name, blocks[i], d.Bytes, k.Descriptor.Bytes)
			}
			if _, exact := d.Settings(); !exact {
				t.Errorf("%s %s: its settings do not give it back", name, blocks[i])
			}
		}
	}
}
