package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/code/asm"
	"github.com/wavesim/wavesim/internal/code/disasm"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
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
				return flags.filter(cmd, asm.FromHex)
			}
			file, err := kernelfile.Open(cmd.Context(), args[0], flags.target)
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
			write := func(w io.Writer) error {
				warnings, err := disasm.Write(w, object)
				warnOfUnreadableLines(cmd, object)
				warnOfFixedDistances(cmd.ErrOrStderr(), file.Name, warnings)
				return err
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
