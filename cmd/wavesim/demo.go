package main

import (
	"cmp"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/validate"
)

const (
	defaultDemo = "gemm"
	demoChip    = "mi300x"
	// demoScale fills the chip with most of the kernels, in about a second.
	demoScale = 8
)

type demoFlags struct {
	launchFlags
	scale int
}

func demoCommand() *cobra.Command {
	var f demoFlags
	var names []string
	table := terminal.Table{Columns: []terminal.Column{{Title: "  NAME"}, {Title: "KERNEL"}}}
	for _, fixture := range fixtures.All() {
		names = append(names, fixture.Name)
		table.Add("  "+fixture.Name, fixture.Description)
	}
	var kernels terminal.Page
	kernels.Table(&table)
	cmd := &cobra.Command{
		Use:   "demo [NAME]",
		Short: "Simulate a built-in kernel, validate its samples and print its profile",
		Long: "Simulate a built-in kernel (default " + defaultDemo + "), check its results against the host's, write\n" +
			"and validate its samples, and print its profile.\n\n" + kernels.String(),
		Example:   "  wavesim demo\n  wavesim demo pointer_chase --chip mi210 --set dram.latency=1200",
		Args:      takes(cobra.MaximumNArgs(1)),
		ValidArgs: names,
		RunE:      func(cmd *cobra.Command, args []string) error { return f.run(cmd, append(args, defaultDemo)[0]) },
	}
	cmd.Flags().IntVar(&f.scale, "scale", demoScale, "make the work `N` times the smallest")
	f.addTo(cmd, "wavesim-demo", "NAME")
	return cmd
}

func (f *demoFlags) run(cmd *cobra.Command, name string) error {
	j, launch, err := f.job(name)
	if err != nil {
		return err
	}
	s, err := f.start(j, cmp.Or(f.prefix, name))
	if err != nil {
		return err
	}
	defer s.files.Abort()
	var checker *validate.Checker
	if s.recorder != nil {
		checker = validate.NewChecker(s.recorder.Capture, validate.Options{})
		s.recorder.To = append(s.recorder.To, checker)
	}
	if err := s.run(cmd); err != nil {
		return err
	}
	if err := launch.Check(s.Buffers); err != nil {
		return checkFailed{fmt.Errorf("the results of %s differ from the host's: %w", name, err)}
	}
	out := cmd.OutOrStdout()
	if err := s.finish(out, []fs.FS{fixtures.Sources()}); err != nil {
		return err
	}
	fmt.Fprintln(out, "\nThe kernel's results equal the host's.")
	if checker == nil {
		return nil
	}
	result := checker.Finish()
	fmt.Fprintln(out, result.Summary())
	if err := result.Err(); err != nil {
		return checkFailed{err}
	}
	return nil
}

func (f *demoFlags) job(name string) (j *launch.Job, sized fixtures.Launch, err error) {
	fixture, err := fixtures.Lookup(name)
	if err != nil {
		return nil, sized, err
	}
	if f.scale < 1 || f.scale > fixtures.MaxScale {
		return nil, sized, fmt.Errorf("--scale must be from 1 to %d; %d given", fixtures.MaxScale, f.scale)
	}
	c, err := chip.Load(cmp.Or(f.chip, demoChip))
	if err == nil {
		c, err = c.With(f.overrides...)
	}
	if err != nil {
		return nil, sized, err
	}
	sized = fixture.Launch(f.scale)
	j, err = launch.OfFixture(fixture, sized, c)
	return j, sized, err
}
