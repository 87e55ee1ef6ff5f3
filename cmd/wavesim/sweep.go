package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/study/batch"
	"github.com/wavesim/wavesim/internal/study/launch"
	"github.com/wavesim/wavesim/internal/study/sweep"
	"github.com/wavesim/wavesim/internal/terminal"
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

// vary is run's quick form of a study. It leaves files only if -d names a folder.
func (f *runFlags) vary(cmd *cobra.Command, path string) error {
	for _, name := range []string{"functional", "save", "trace", "timeline", "what-if", "what-if-hit"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--vary runs many launches, so it cannot take --%s", name)
		}
	}
	base := launch.Spec{
		File: path, Kernel: f.kernel, Chip: f.chip, Overrides: f.overrides, Grid: f.grid, Block: f.block,
		LDS: f.lds, Warmup: f.warmup, Args: f.args, Seed: f.Seed,
	}
	var options gpu.Options
	err := f.apply(&options)
	var axes []launch.Axis
	for _, text := range f.axes {
		axis, axisErr := launch.ParseAxis(text)
		axes, err = append(axes, axis), errors.Join(err, axisErr)
	}
	if err != nil {
		return err
	}
	study, err := sweep.New(cmd.Context(), base, axes, options)
	if err != nil {
		return err
	}
	o, keepsFiles := batch.Options{Dir: f.dir, Threads: f.threads}, cmd.Flags().Changed("output-directory")
	if !keepsFiles {
		if o.Dir, err = os.MkdirTemp("", "wavesim-"); err != nil {
			return err
		}
		defer os.RemoveAll(o.Dir)
	}
	return runStudy(cmd, study, o, keepsFiles)
}
