//go:build reference

package codeobj

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSourceLinesAgreeWithSymbolizer(t *testing.T) {
	for name, target := range map[string]string{"softmax": "gfx942", "spill_call": "gfx1100", "transpose_padded": "gfx90a"} {
		object, k := fixtureKernel(t, name, target)
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, object.ELF, 0o644); err != nil {
			t.Fatal(err)
		}
		var addresses []byte
		for address := k.Entry; address < k.End; address += 4 {
			addresses = fmt.Appendf(addresses, "%#x\n", address)
		}
		address, compared := k.Entry, 0
		for line := range strings.Lines(string(runTool(t, addresses, "llvm-symbolizer-22", "--output-style=JSON", "-e", path))) {
			var answer struct {
				Symbol []struct {
					FileName string
					Line     int
				}
			}
			if err := json.Unmarshal([]byte(line), &answer); err != nil {
				t.Fatal(err)
			}
			var want []Location
			for _, frame := range answer.Symbol {
				want = append(want, Location{filepath.Clean(frame.FileName), frame.Line})
			}
			// Code of line 0 takes the line before it, as in rocprofv3.
			if got := object.Source(address); want[0].Line != 0 {
				if compared++; fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("%s at %#x: got %v, want %v", name, address, got, want)
				}
			}
			address += 4
		}
		if compared == 0 {
			t.Errorf("%s has no lines", name)
		}
	}
}

func TestSourcesOfAnOutOfTreeBuildAreFound(t *testing.T) {
	root := t.TempDir()
	source, header := filepath.Join(root, "src", "k.cl"), filepath.Join(root, "include", "twice.h")
	for path, text := range map[string]string{
		source:                                "#include \"twice.h\"\nkernel void k(global int *x) { *x = twice(*x); }\n",
		header:                                "static int twice(int x) { return x * x; }\n",
		filepath.Join(root, "build", "empty"): "",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(root, "build"))
	for _, version := range []string{"-gdwarf-4", "-gdwarf-5"} {
		for _, tree := range []string{root, ".."} {
			object, err := Parse("k", runTool(t, nil, "clang-22", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2", "-c",
				version, "-I"+tree+"/include", tree+"/src/k.cl", "-o", "-"))
			if err != nil {
				t.Fatal(err)
			}
			files := map[string]bool{}
			for k, address := object.Kernels[0], object.Kernels[0].Entry; address < k.End; address += 4 {
				for _, location := range object.Source(address) {
					files[location.File] = true
				}
			}
			if len(files) != 2 || !files[source] || !files[header] {
				t.Errorf("%s, from %s: got %v (%v)", version, tree, files, object.SourceError())
			}
		}
	}
}
