package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/report"
)

// profileFlags are the flags that report and diff share.
type profileFlags struct {
	options report.Options
	sources []string
	asJSON  bool
}

func (f *profileFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.asJSON, "json", false, "print everything as JSON")
	flags.StringVar(&f.options.Kernel, "kernel", "", "keep only the kernels whose `name` is or holds this")
	flags.IntVar(&f.options.Rows, "top", report.DefaultRows, "rows in each ranking")
	flags.StringArrayVar(&f.sources, "source", nil, "a `folder` in which to look for source files and code objects")
	flags.BoolVar(&f.options.SamplesOnly, "samples-only", false, "ignore a simulated run's truth file")
}

func (f *profileFlags) load(cmd *cobra.Command, arguments ...string) (*report.Profile, error) {
	options := f.options
	for _, folder := range f.sources {
		if _, err := os.ReadDir(folder); err != nil {
			return nil, fmt.Errorf("--source: %w", err)
		}
		options.Sources = append(options.Sources, os.DirFS(folder))
	}
	return report.Files(cmd.Context(), arguments, options)
}

func reportCommand() *cobra.Command {
	var flags profileFlags
	var html, pprof, plots string
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Say where a capture's waves stall, and why",
		Long: `Profile samples, real or simulated, by kernel, source line and instruction. A FILE
is rocprofv3's CSV or JSON (gzipped or not), Parquet, Arrow, or a folder of them.
Tables of counters, among them or beside them, add the roofline.`,
		Example: `  wavesim report out/run_results.json
  wavesim report out --kernel gemm --json
  wavesim report out --html profile.html --plots plots --pprof profile.pb.gz`,
		Args: takes(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			profile, err := flags.load(cmd, args...)
			if err != nil {
				return err
			}
			var paths []string
			if html != "" {
				paths, err = append(paths, html), output.Write(html, profile.WriteHTML)
			}
			if pprof != "" && err == nil {
				paths, err = append(paths, pprof), output.Write(pprof, profile.WritePprof)
			}
			if plots != "" && err == nil {
				paths = append(paths, plots)
				_, err = profile.WritePlots(plots)
			}
			if err != nil {
				return err
			}
			defer terminal.PrintPaths(cmd.ErrOrStderr(), paths)
			return printResult(cmd, profile, flags.asJSON)
		},
	}
	flags.addTo(cmd)
	cmd.Flags().StringVar(&html, "html", "", "also write a self-contained page to this `file`")
	cmd.Flags().StringVar(&pprof, "pprof", "", "also write a pprof profile to this `file`")
	cmd.Flags().StringVar(&plots, "plots", "", "also draw SVG and PNG plots into this `folder`")
	return cmd
}
