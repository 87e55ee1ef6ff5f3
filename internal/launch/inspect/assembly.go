package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/code/asm"
	"github.com/wavesim/wavesim/internal/code/disasm"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
)

// A Source is an assembly file, with what its assembler is told.
type Source struct {
	Path, Target string
	Wave64       bool
	// Definitions are NAME=VALUE.
	Definitions, IncludeFolders []string
}

// Assemble writes the code object to a path, or if that is empty beside the source.
func (s Source) Assemble(path string) error {
	options := asm.Options{Target: s.Target, Wave64: s.Wave64, Symbols: map[string]int64{}, IncludeFolders: s.IncludeFolders, ReadFile: asm.ReadFile}
	for _, text := range s.Definitions {
		name, value, err := asm.ParseDefinition(text)
		if err != nil {
			return fmt.Errorf("--defsym %s: %w", text, err)
		}
		options.Symbols[name] = value
	}
	text, err := asm.ReadFile(s.Path)
	if err != nil {
		return err
	}
	program, err := asm.Assemble(s.Path, text, options)
	if err != nil {
		return err
	}
	path = cmp.Or(path, strings.TrimSuffix(s.Path, filepath.Ext(s.Path))+".hsaco")
	if filepath.Clean(path) == filepath.Clean(s.Path) {
		return errors.New("the code object would replace its source; name another file with -o")
	}
	return output.Write(path, func(w io.Writer) error {
		_, err := w.Write(program.Object.ELF)
		return err
	})
}

// Disassemble prints a file's code object. The target and the kernel, which may be empty, pick one of several.
func Disassemble(ctx context.Context, w, warnings io.Writer, path, target, kernel string) error {
	file, err := kernelfile.Open(ctx, path, target)
	if err != nil {
		return err
	}
	object := file.Objects[0]
	if kernel != "" {
		if object, _, err = file.Kernel(kernel); err != nil {
			return err
		}
	} else if len(file.Objects) > 1 {
		return fmt.Errorf("%s holds %d code objects; choose one by naming a kernel of it with --kernel", file.Name, len(file.Objects))
	}
	fixed, err := disasm.Write(w, object)
	warnOfUnreadableLines(warnings, object)
	warnOfFixedDistances(warnings, file.Name, fixed)
	return err
}

func warnOfFixedDistances(w io.Writer, name string, warnings []disasm.Warning) {
	const listed = 5
	if len(warnings) == 0 {
		return
	}
	fmt.Fprintf(w, "wavesim: %s: adding or removing code may break %s, marked %q in the listing:\n",
		terminal.Printable(name), terminal.Plural(len(warnings), "instruction"), disasm.FixedMark)
	for _, warning := range warnings[:min(len(warnings), listed)] {
		fmt.Fprintf(w, "  %#x: %s\n", warning.Address, terminal.Printable(warning.Why))
	}
	if more := len(warnings) - listed; more > 0 {
		fmt.Fprintf(w, "  and %d more\n", more)
	}
}

// AssembleHex turns each line of text into the hex of its instruction.
func AssembleHex(w io.Writer, r io.Reader, target string, wave64 bool) error {
	return filter(asm.ToHex, w, r, target, wave64)
}

// DisassembleHex is the reverse of AssembleHex.
func DisassembleHex(w io.Writer, r io.Reader, target string, wave64 bool) error {
	return filter(asm.FromHex, w, r, target, wave64)
}

func filter(translate func(io.Writer, io.Reader, isa.Arch) error, w io.Writer, r io.Reader, processor string, wave64 bool) error {
	target, err := isa.LookupTarget(processor)
	if err != nil {
		return err
	}
	return translate(w, r, isa.Arch{Target: target, Wave64: wave64})
}
