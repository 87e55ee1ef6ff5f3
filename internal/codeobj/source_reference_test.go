//go:build reference

package codeobj

import (
	"encoding/json"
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
