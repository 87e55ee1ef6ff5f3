package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/launch/inspect"
)

func disasmCommand() *cobra.Command {
	var flags hexFlags
	var path, kernel string
	cmd := &cobra.Command{
		Use:   "disasm FILE",
		Short: "Print a code object as assembly that can be edited and run",
		Long: `Print a whole code object as text that wavesim asm and llvm-mc both accept, and
that assembles to the same code. Branches and addresses become labels; a distance
that cannot is marked in the listing, and warned of. Words that no text would
reproduce are printed as .long.`,
		Example: `  wavesim disasm saxpy.hsaco > saxpy.s
  wavesim disasm ./app --target gfx942 --kernel saxpy
  echo 000081bf | wavesim disasm --hex --target gfx942`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.hex {
				return inspect.DisassembleHex(cmd.OutOrStdout(), cmd.InOrStdin(), flags.target, flags.wave64)
			}
			write := func(w io.Writer) error {
				return inspect.Disassemble(cmd.Context(), w, cmd.ErrOrStderr(), args[0], flags.target, kernel)
			}
			if path == "" {
				return write(cmd.OutOrStdout())
			}
			return output.Write(path, write)
		},
	}
	flags.addTo(cmd, "the processor, such as gfx942, if the file holds code for several")
	cmd.Flags().StringVar(&kernel, "kernel", "", "print the code object that holds this kernel")
	cmd.Flags().StringVarP(&path, "output", "o", "", "the file to write (default: standard output)")
	return cmd
}
