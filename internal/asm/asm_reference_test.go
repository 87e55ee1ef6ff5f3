//go:build reference

package asm

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/codeobj"
)

func TestEquivalentsAgreeWithLLVM(t *testing.T) {
	for name, pair := range equivalents {
		t.Run(name, func(t *testing.T) {
			var diagnostics bytes.Buffer
			mc := exec.Command("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o", "-")
			mc.Stdin, mc.Stderr = strings.NewReader(pair[0]+"\n"), &diagnostics
			unlinked, err := mc.Output()
			if err != nil {
				t.Fatalf("llvm-mc-22: %v\n%s", err, &diagnostics)
			}
			object, err := codeobj.Parse(name, unlinked)
			if err != nil {
				t.Fatal(err)
			}
			if got, want := code(t, pair[0]), object.Code()[0].Data; !bytes.Equal(got, want) {
				t.Errorf("got %x, want %x", got, want)
			}
		})
	}
}
