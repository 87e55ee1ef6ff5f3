package main

import (
	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/launch/inspect"
	"github.com/wavesim/wavesim/internal/launch/spec"
)

type infoFlags struct {
	chipFlags
	kernel string
	block  sizes
	lds    int
}

func infoCommand() *cobra.Command {
	var f infoFlags
	cmd := &cobra.Command{
		Use:     "info FILE",
		Short:   "List a file's kernels: arguments, resources, occupancy, unsupported instructions",
		Example: "  wavesim info saxpy.hsaco\n  wavesim info gemm.hsaco --kernel gemm --block 16,16 --lds 8192",
		Args:    takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			described := spec.Spec{File: args[0], Kernel: f.kernel, Chip: f.chip, Overrides: f.overrides, Block: f.block, LDS: f.lds}
			return inspect.Describe(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), described)
		},
	}
	f.addTo(cmd)
	cmd.Flags().StringVar(&f.kernel, "kernel", "", "show only the kernel of this `NAME`")
	cmd.Flags().Var(&f.block, "block", "work-items in each workgroup, for the occupancy")
	cmd.Flags().IntVar(&f.lds, "lds", 0, "`BYTES` of dynamic LDS, for the occupancy")
	return cmd
}
