package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/study/batch"
	"github.com/wavesim/wavesim/internal/study/sweep"
)

func sweepCommand() *cobra.Command {
	var f batchFlags
	cmd := &cobra.Command{
		Use:   "sweep STUDY.toml",
		Short: "Simulate a launch at many settings, and say which matter",
		Long: `Simulate a launch along axes of chip parameters, launch sizes, arguments and kernel
files. Write a table, plots and a page. See docs/what-if.md for the file.
` + batchHelp,
		Example: `  wavesim sweep fixtures/studies/memory.toml -d study
  wavesim sweep fixtures/studies/gemm.toml -d big --slurm 16 && sbatch big/job.sbatch`,
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			study, err := sweep.Read(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return f.run(cmd, args[0], func(o batch.Options) error { return runStudy(cmd, study, o, true) })
		},
	}
	f.addTo(cmd, "wavesim-sweep")
	return cmd
}

func runStudy(cmd *cobra.Command, study *sweep.Study, o batch.Options, keepsFiles bool) error {
	fmt.Fprintln(cmd.ErrOrStderr(), "the study has", terminal.Plural(study.Points(), "point"))
	m, err := runBatch(cmd, "point", o, study.Run)
	if err != nil || !m.Complete {
		return err
	}
	if err := study.WriteText(cmd.OutOrStdout(), m.Runs); err != nil || !keepsFiles {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "\nwrote %s, with results.csv, results.parquet and plots beside it\n", terminal.Printable(filepath.Join(o.Dir, "index.html")))
	return nil
}
