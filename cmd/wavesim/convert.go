package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/sampler/capture"
)

func convertCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Change a capture's format",
		Long: `Change a capture's format. The extension of OUT picks it: .csv, .json, .parquet
or .arrow, and a further .gz compresses the first two.

JSON, Parquet and Arrow hold every field of a sample. rocprofv3's CSV has no
columns for the PC, the hardware id and the arbiter's state.`,
		Example: `  wavesim convert run_results.json run.parquet
  wavesim convert run.parquet run_pc_sampling_stochastic.csv`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			paths, samples, err := capture.Convert(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %s (samples: %d)\n", paths[0], samples)
			for _, path := range paths[1:] {
				fmt.Fprintln(cmd.OutOrStdout(), "wrote", path)
			}
			return nil
		},
	}
}
