package main

import (
	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/launch/profiler"
	"github.com/wavesim/wavesim/internal/launch/spec"
)

const (
	defaultDemo = "gemm"
	// demoScale fills the chip with most of the kernels, in about a second.
	demoScale = 8
)

type demoFlags struct {
	launchFlags
	scale int
}

func demoCommand() *cobra.Command {
	var f demoFlags
	names, kernels := profiler.Demos()
	cmd := &cobra.Command{
		Use:   "demo [NAME]",
		Short: "Simulate a built-in kernel, validate its samples and print its profile",
		Long: "Simulate a built-in kernel (default " + defaultDemo + "), check its results against the host's, write\n" +
			"and validate its samples, and print its profile.\n\n" + kernels,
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
	launched := spec.Spec{Fixture: name, Scale: f.scale, Chip: f.chip, Overrides: f.overrides}
	return f.profile(cmd, func(o *profiler.Options) error { return o.Demo(cmd.Context(), launched) })
}
