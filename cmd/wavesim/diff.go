package main

import (
	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/report"
)

func diffCommand() *cobra.Command {
	var flags profileFlags
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Compare two captures",
		Long: `Compare two captures, real or simulated, by kernel, stall reason, source line and
instruction, and mark the changes that exceed sampling noise. Each is a file or a folder.`,
		Example: `  wavesim diff before/run_results.json after/run_results.json
  wavesim diff before after --kernel gemm --json`,
		Args: takes(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			a, err := flags.load(cmd, args[0])
			if err != nil {
				return err
			}
			b, err := flags.load(cmd, args[1])
			if err != nil {
				return err
			}
			return printResult(cmd, report.Diff(a, b), flags.asJSON)
		},
	}
	flags.addTo(cmd)
	return cmd
}
