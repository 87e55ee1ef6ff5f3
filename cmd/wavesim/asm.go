package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/launch/inspect"
)

// hexFlags are the flags that asm and disasm share.
type hexFlags struct {
	hex, wave64 bool
	target      string
}

func (f *hexFlags) addTo(cmd *cobra.Command, targetHelp string) {
	cmd.Flags().BoolVar(&f.hex, "hex", false, "filter standard input, one instruction a line, with its bytes as hex")
	cmd.Flags().StringVar(&f.target, "target", "", targetHelp)
	cmd.Flags().BoolVar(&f.wave64, "wave64", false, "on RDNA, assume wave64 where no kernel descriptor says otherwise")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case f.hex && (len(args) > 0 || cmd.Flags().Changed("output")):
			return errors.New("--hex reads standard input and writes standard output, and takes no files")
		case f.hex && f.target == "":
			return errors.New("--hex needs --target, such as --target gfx942")
		case !f.hex && len(args) != 1:
			return errors.New(cmd.Name() + " takes one file, or --hex")
		}
		return nil
	}
}

func asmCommand() *cobra.Command {
	var flags hexFlags
	var path string
	var definitions, includeFolders []string
	cmd := &cobra.Command{
		Use:   "asm FILE.s",
		Short: "Assemble a kernel into a code object",
		Long: `Assemble and link a file in LLVM's syntax, such as clang -S or wavesim disasm
writes. Every error is reported, with its line and column.`,
		Example: `  wavesim asm saxpy.s -o saxpy.hsaco
  echo s_endpgm | wavesim asm --hex --target gfx942`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.hex {
				return inspect.AssembleHex(cmd.OutOrStdout(), cmd.InOrStdin(), flags.target, flags.wave64)
			}
			source := inspect.Source{Path: args[0], Target: flags.target, Wave64: flags.wave64, Definitions: definitions, IncludeFolders: includeFolders}
			return source.Assemble(path)
		},
	}
	flags.addTo(cmd, "the processor, such as gfx942, if the file has no .amdgcn_target")
	cmd.Flags().StringVarP(&path, "output", "o", "", "the code object to write (default: FILE.hsaco)")
	cmd.Flags().StringArrayVar(&definitions, "defsym", nil, "define a symbol before the first line, as `NAME=VALUE` (repeatable)")
	cmd.Flags().StringArrayVarP(&includeFolders, "include-dir", "I", nil, "look for the files of .include in `DIR` first (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("hex", "defsym")
	cmd.MarkFlagsMutuallyExclusive("hex", "include-dir")
	return cmd
}
