//go:build reference

package asm

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/codeobj"
)

func assembleWithLLVM(t *testing.T, source string) *codeobj.Object {
	t.Helper()
	var diagnostics bytes.Buffer
	mc := exec.Command("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o", "-")
	mc.Stdin, mc.Stderr = strings.NewReader(source+"\n"), &diagnostics
	unlinked, err := mc.Output()
	if err != nil {
		t.Fatalf("llvm-mc-22: %v\n%s", err, &diagnostics)
	}
	object, err := codeobj.Parse("k.o", unlinked)
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func TestEquivalentsAgreeWithLLVM(t *testing.T) {
	for name, pair := range equivalents {
		t.Run(name, func(t *testing.T) {
			if got, want := code(t, pair[0]), assembleWithLLVM(t, pair[0]).Code()[0].Data; !bytes.Equal(got, want) {
				t.Errorf("got %x, want %x", got, want)
			}
		})
	}
}

func TestMetadataAgreesWithLLVM(t *testing.T) {
	ours, err := assemble(typedMetadata)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := ours.Object.Metadata[0], assembleWithLLVM(t, typedMetadata).Metadata[0]; !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}
