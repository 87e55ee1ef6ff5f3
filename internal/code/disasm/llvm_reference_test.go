//go:build reference

package disasm

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
)

const kernelsDirectory = "../../../fixtures/kernels"

// runTool runs a tool among the fixtures' sources, and returns the file that it writes.
func runTool(t testing.TB, input []byte, name string, args ...string) []byte {
	t.Helper()
	directory := t.TempDir()
	in, out := filepath.Join(directory, "in"), filepath.Join(directory, "out")
	if input != nil {
		if err := os.WriteFile(in, input, 0o644); err != nil {
			t.Fatal(err)
		}
		args = append(args, in)
	}
	cmd := exec.Command(name, append(args, "-o", out)...)
	cmd.Dir = kernelsDirectory
	if diagnostics, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%.2000s", name, err, diagnostics)
	}
	data, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parse(t testing.TB, data []byte) *codeobj.Object {
	t.Helper()
	object, err := codeobj.Parse("object", data)
	if err != nil {
		t.Fatal(err)
	}
	return object
}

// buildWithLLVM assembles and links text, and checks on the way that our linker agrees with ld.lld.
func buildWithLLVM(t *testing.T, text, processor string, args ...string) *codeobj.Object {
	t.Helper()
	unlinked := runTool(t, []byte(text), "llvm-mc-22", append(args, "-triple=amdgcn-amd-amdhsa", "-mcpu="+processor, "-filetype=obj")...)
	linked := parse(t, runTool(t, unlinked, "ld.lld-22", "-shared"))
	checkSame(t, parse(t, unlinked), linked)
	return linked
}

func checkSameLines(t *testing.T, got, want *codeobj.Object) {
	t.Helper()
	for _, k := range want.Kernels {
		for address := k.Entry; address < k.End; address += 4 {
			if !slices.Equal(got.Source(address), want.Source(address)) {
				t.Fatalf("%#x comes from %v (%v), want %v", address, got.Source(address), got.SourceError(), want.Source(address))
			}
		}
	}
}

func TestLLVMAssemblesListingsToTheSameBytes(t *testing.T) {
	eachFixture(t, func(t *testing.T, object *codeobj.Object) {
		t.Parallel()
		checkSame(t, buildWithLLVM(t, listing(t, object), object.Processor.Name), object)
	})
}

// The same bytes at the same addresses give the same results.
func TestCompilerOutputAssemblesToTheFixture(t *testing.T) {
	eachFixture(t, func(t *testing.T, object *codeobj.Object) {
		t.Parallel()
		text := runTool(t, nil, "clang++-22", "@compile_flags.txt", "--offload-arch="+object.Processor.Name, "-S", object.Name+".hip")
		assembled := assemble(t, string(text))
		checkSame(t, assembled, object)
		checkSameLines(t, assembled, object)
	})
}

func TestGlobalsAndCalls(t *testing.T) {
	source, err := filepath.Abs("testdata/linking.hip")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ processor, clang, mc string }{
		{"gfx900", "-mcode-object-version=4 -gdwarf-4", ""},
		{"gfx90a", "-mcode-object-version=5 -ffunction-sections -fdata-sections", ""},
		{"gfx942", "-O0", ""},
		{"gfx950", "-mllvm -amdgpu-kernarg-preload-count=3", ""},
		{"gfx1100", "-O2", ""},
		{"gfx1201", "-O2", ""},
		{"gfx1250", "-mllvm -amdgpu-kernarg-preload-count=3", ""},
		{"gfx1101", "-mwavefrontsize64", "+wavefrontsize64"},
	} {
		t.Run(c.processor, func(t *testing.T) {
			t.Parallel()
			args := append([]string{"@compile_flags.txt", "--offload-arch=" + c.processor, "-S", source}, strings.Fields(c.clang)...)
			text := string(runTool(t, nil, "clang++-22", args...))
			want, got := buildWithLLVM(t, text, c.processor, "-mattr="+c.mc), assemble(t, text)
			checkSame(t, got, want)
			checkSameLines(t, got, want)

			text = listing(t, want)
			checkSame(t, assemble(t, text), want)
			checkSame(t, buildWithLLVM(t, text, c.processor, "-mattr="+c.mc), want)

			readelf := exec.Command("llvm-readelf-22", "--all", "--hash-symbols", "-")
			readelf.Stdin = bytes.NewReader(got.ELF)
			if out, err := readelf.CombinedOutput(); err != nil || bytes.Contains(out, []byte("warning")) {
				t.Errorf("llvm-readelf: %v\n%s", err, out)
			}
		})
	}
}

func TestLLVMAssemblesListingsOfRandomWords(t *testing.T) {
	for _, target := range isa.Targets() {
		object := objectOf(t, target, randomCode(40000))
		checkSame(t, buildWithLLVM(t, listing(t, object), target.String()), object)
	}
}

// BenchmarkAgainstObjdump prints 8 MB of the fixtures' code with both disassemblers.
func BenchmarkAgainstObjdump(b *testing.B) {
	var code []byte
	for _, fixture := range fixtures.All() {
		data, err := fixture.Object("gfx942")
		if err != nil {
			b.Fatal(err)
		}
		object := parse(b, data)
		k := object.Kernels[0]
		code = append(code, object.BytesAt(k.Entry)[:k.End-k.Entry]...)
	}
	code = bytes.Repeat(code, 8<<20/len(code)+1)
	file := objectOf(b, isa.GFX942, code).ELF
	b.Run("wavesim", func(b *testing.B) {
		b.SetBytes(int64(len(code)))
		for b.Loop() {
			if _, err := Write(io.Discard, parse(b, file)); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("llvm-objdump", func(b *testing.B) {
		b.SetBytes(int64(len(code)))
		for b.Loop() {
			objdump := exec.Command("llvm-objdump-22", "-d", "-")
			objdump.Stdin = bytes.NewReader(file)
			if err := objdump.Run(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func TestLLVMAssemblesDistancesAlike(t *testing.T) {
	sources := []string{preloading}
	for _, code := range labelledDistances {
		sources = append(sources, kernelWith(code))
	}
	for _, source := range sources {
		text := listing(t, assemble(t, source))
		checkSame(t, buildWithLLVM(t, text, "gfx942"), assemble(t, source))
		checkSame(t, buildWithLLVM(t, padded(text), "gfx942"), assemble(t, padded(source)))
	}
}
