package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/study/batch"
)

const batchHelp = `
Running it again resumes: finished work is kept. Shards may share DIR, and the one
that ends last merges them. --merge takes in shards that ran in other folders.`

// batchFlags are those that sweep and dataset share.
type batchFlags struct {
	batch.Options
	shard string
	slurm int
}

func (f *batchFlags) addTo(cmd *cobra.Command, dir string) {
	flags := cmd.Flags()
	flags.StringVarP(&f.Dir, "output-directory", "d", dir, "write the results in `DIR`")
	flags.IntVar(&f.Threads, "threads", 0, "use `N` host threads; the output is the same (default all cores)")
	flags.StringVar(&f.shard, "shard", "", "do only part `I/N`, I from 0 (default: this task's part of a Slurm job array, or all)")
	flags.StringArrayVar(&f.Merge, "merge", nil, "first copy what another `DIR` has finished")
	flags.IntVar(&f.slurm, "slurm", 0, "run nothing; write an sbatch script for an array of `N` shards")
	cmd.MarkFlagsMutuallyExclusive("slurm", "shard")
	cmd.MarkFlagsMutuallyExclusive("slurm", "merge")
}

// run writes the Slurm script if that was asked for, and otherwise does the work.
func (f *batchFlags) run(cmd *cobra.Command, spec string, work func(batch.Options) error) (err error) {
	switch {
	case f.Threads < 0:
		return fmt.Errorf("--threads must be positive; %d given", f.Threads)
	case cmd.Flags().Changed("slurm"):
		return f.writeScript(cmd, spec)
	case cmd.Flags().Changed("shard"):
		f.Shard, err = batch.ParseShard(f.shard)
	default:
		if f.Shard, err = batch.SlurmShard(os.Getenv); f.Shard.Count > 1 {
			fmt.Fprintf(cmd.ErrOrStderr(), "this task of a Slurm array does shard %d/%d; --shard 0/1 does all\n", f.Shard.Index, f.Shard.Count)
		}
	}
	if err != nil {
		return err
	}
	if err = work(f.Options); launch.Failed(err) {
		return launch.Naming(spec, err)
	}
	return err
}

func (f *batchFlags) writeScript(cmd *cobra.Command, spec string) error {
	program, programErr := os.Executable()
	spec, specErr := filepath.Abs(spec)
	dir, dirErr := filepath.Abs(f.Dir)
	if err := errors.Join(programErr, specErr, dirErr); err != nil {
		return err
	}
	path, err := batch.WriteSlurmScript(dir, f.slurm, f.Threads, []string{program, cmd.Name(), spec, "-d", dir})
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "wrote %s; submit it with sbatch\n", terminal.Printable(path))
	}
	if err == nil && f.slurm > batch.DefaultMaxArraySize {
		fmt.Fprintf(cmd.ErrOrStderr(), "wavesim: Slurm refuses more than %d tasks unless your cluster has raised MaxArraySize\n", batch.DefaultMaxArraySize)
	}
	return err
}

// runBatch shows progress, and reports on what failed and what is left. Work in which all failed is a failed check.
func runBatch[R any](cmd *cobra.Command, noun string, o batch.Options,
	run func(context.Context, batch.Options) (*batch.Manifest[R], error),
) (*batch.Manifest[R], error) {
	const listed = 3
	var finish func()
	o.Progress, finish = newProgress(noun + "s")
	m, err := run(cmd.Context(), o)
	if finish(); errors.Is(err, context.Canceled) {
		return nil, errors.New("interrupted; the same command resumes")
	} else if err != nil {
		return nil, err
	}
	failed := 0
	for _, r := range m.Runs {
		if r.Error == "" {
			continue
		}
		if failed++; failed <= listed {
			fmt.Fprintf(cmd.ErrOrStderr(), "wavesim: %s %d failed: %s\n", noun, r.Index, terminal.Printable(r.Error))
		}
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "ran %s; %d of %d are finished, and %d of those failed\n", terminal.Plural(m.Done, noun), len(m.Runs), m.Total, m.Failed)
	if m.Failed == m.Total {
		return nil, launch.Fail(fmt.Errorf("every %s failed", noun))
	}
	return m, nil
}
