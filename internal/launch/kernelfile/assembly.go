package kernelfile

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/asm"
	"github.com/wavesim/wavesim/internal/code/codeobj"
)

// isAssembly goes by the extension. Triton names its assembly .amdgcn.
func isAssembly(name string) bool {
	return slices.Contains([]string{".s", ".asm", ".amdgcn"}, strings.ToLower(filepath.Ext(name)))
}

func assemble(name string, source []byte, target string) (*File, error) {
	program, err := asm.Assemble(name, source, asm.Options{Target: target, ReadFile: asm.ReadFile})
	if err != nil {
		return nil, err
	}
	return &File{Name: name, Objects: []*codeobj.Object{program.Object}, AssemblyLine: program.Line}, nil
}
