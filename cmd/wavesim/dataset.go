package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/study/batch"
	"github.com/wavesim/wavesim/internal/study/dataset"
)

func datasetCommand() *cobra.Command {
	var f batchFlags
	cmd := &cobra.Command{
		Use:   "dataset SPEC.toml",
		Short: "Build a labelled dataset of simulated samples",
		Long: `Draw kernels, launches, chips and sampling settings from a spec. Write each run's
samples, the exact truth behind them and its speed-ups and labels as Parquet. See
docs/datasets.md for the file.
` + batchHelp,
		Example: `  wavesim dataset fixtures/datasets/small.toml -d data
  wavesim dataset fixtures/datasets/standard.toml -d big --shard 0/500`,
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			spec, err := dataset.Read(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return f.run(cmd, args[0], func(o batch.Options) error { return buildDataset(cmd, spec, o) })
		},
	}
	f.addTo(cmd, "wavesim-dataset")
	return cmd
}

func buildDataset(cmd *cobra.Command, spec *dataset.Spec, o batch.Options) error {
	fmt.Fprintln(cmd.ErrOrStderr(), "the dataset has", terminal.Plural(spec.Runs, "run"))
	m, err := runBatch(cmd, "run", o, spec.Build)
	if err != nil || !m.Complete {
		return err
	}
	summary := spec.Summarise(m.Runs)
	if err := summary.WriteText(cmd.OutOrStdout()); err != nil {
		return err
	}
	for _, warning := range summary.Warnings {
		launch.WarningsTo(cmd.ErrOrStderr())(warning)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "\nwrote %s, which describes the tables beside it\n", terminal.Printable(filepath.Join(o.Dir, "README.md")))
	if summary.Violations > 0 {
		return launch.Fail(errors.New("some samples break the stall-reason rules; runs.parquet says whose"))
	}
	return nil
}
