package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/sampler/capture"
)

func convertCommand() *cobra.Command {
	var release int
	cmd := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Change a capture's format",
		Long: `Change a capture's format. The extension of OUT picks it: .csv, .json, .parquet
or .arrow, and a further .gz compresses the first two.

JSON, Parquet and Arrow hold every field of a sample. rocprofv3's CSV has no
columns for the PC, the hardware id and the arbiter's state.`,
		Example: `  wavesim convert out/run_results.json run.parquet
  wavesim convert run.parquet run_pc_sampling_stochastic.csv
  wavesim convert out/run_results.json workload --rocprof-compute`,
		Args: takes(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			convert := capture.Convert
			if cmd.Flags().Changed("rocprof-compute") {
				convert = func(ctx context.Context, from, dir string) ([]string, int64, error) {
					return capture.ConvertToWorkload(ctx, from, dir, release)
				}
			}
			paths, samples, err := convert(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %s (samples: %d)\n", terminal.Printable(paths[0]), samples)
			terminal.PrintPaths(cmd.OutOrStdout(), paths[1:])
			return nil
		},
	}
	cmd.Flags().IntVar(&release, "rocprof-compute", 0, "make OUT a workload folder for the rocprof-compute of `YEAR` (2025 or 2026)")
	cmd.Flags().Lookup("rocprof-compute").NoOptDefVal = "2026"
	return cmd
}
