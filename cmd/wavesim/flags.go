package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/profiler"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/sampler/capture"
)

// chipFlags choose the chip.
type chipFlags struct {
	chip      string
	overrides []string
}

func (f *chipFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.chip, "chip", "", "`NAME` ("+strings.Join(chip.Names, ", ")+") or chip file; default: one that fits the code")
	cmd.Flags().StringArrayVar(&f.overrides, "set", nil, "override a chip parameter: `KEY=VALUE`, such as dram.latency=400")
	complete(cmd, "chip", cobra.ShellCompDirectiveDefault, chip.Names...)
}

// simulationFlags say how launches are run.
type simulationFlags struct {
	functional, exact, extrapolate, check bool
	budget, waveLimit                     int64
	threads                               int
	outOfBounds                           string
	counterFlags
}

func (f *simulationFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.functional, "functional", false, "results only: no timing, no samples")
	flags.BoolVar(&f.exact, "exact", false, "time every workgroup, however long it takes")
	flags.BoolVar(&f.extrapolate, "extrapolate", false, "time a small part and scale it, even within the budget")
	flags.Int64Var(&f.budget, "budget", gpu.DefaultBudget, "extrapolate a launch of more than `N` wave-instructions")
	flags.Int64Var(&f.waveLimit, "wave-limit", gpu.DefaultWaveLimit, "take a wave for a runaway loop after `N` instructions")
	flags.BoolVar(&f.check, "check", false, "report missing waits and wait states, LDS races, unwritten LDS and barrier counts that differ")
	flags.StringVar(&f.outOfBounds, "out-of-bounds", "stop", "`WHAT` an access outside LDS or a load outside the buffers does: stop, or continue with a warning")
	complete(cmd, "out-of-bounds", cobra.ShellCompDirectiveNoFileComp, "stop", "continue")
	flags.IntVar(&f.threads, "threads", 0, "use `N` host threads; the output is the same (default all cores)")
	f.counterFlags.addTo(cmd)
	cmd.MarkFlagsMutuallyExclusive("exact", "extrapolate")
	cmd.MarkFlagsMutuallyExclusive("functional", "extrapolate")
}

func (f *simulationFlags) simulation() (launch.Settings, error) {
	s := launch.Settings{Budget: f.budget, WaveLimit: f.waveLimit, Check: f.check, PassStrays: f.outOfBounds == "continue"}
	s.Counters = f.request
	switch {
	case f.functional && (len(s.Counters.Names) > 0 || f.statistics):
		return s, errors.New("--pmc, -i and --stats need timing; leave out --functional")
	case f.budget < 1 || f.waveLimit < 1 || f.threads < 0:
		return s, fmt.Errorf("--budget, --wave-limit and --threads must be positive; %d, %d and %d given", f.budget, f.waveLimit, f.threads)
	case f.outOfBounds != "stop" && !s.PassStrays:
		return s, fmt.Errorf("--out-of-bounds takes stop or continue; %q given", f.outOfBounds)
	case f.functional:
		s.Mode = gpu.Functional
	case f.exact:
		s.Mode = gpu.Exact
	case f.extrapolate:
		s.Mode = gpu.Extrapolated
	}
	return s, nil
}

// samplingFlags are rocprofv3's, and those that only a simulator can have.
type samplingFlags struct {
	cmd          *cobra.Command
	method, unit string
	gpu.Sampling
}

func (f *samplingFlags) addTo(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.StringVar(&f.method, "pc-sampling-method", "", "`METHOD`: stochastic (default) or host_trap")
	flags.StringVar(&f.unit, "pc-sampling-unit", "", "`UNIT`: cycles for stochastic, time (microseconds) for host_trap")
	flags.Uint64Var(&f.Interval, "pc-sampling-interval", 0, "sample every `N` units (default: chosen from the launch)")
	flags.BoolVar(&f.EveryWave, "every-wave", false, "at each tick sample every resident wave, which hardware cannot")
	flags.Uint64Var(&f.Seed, "seed", 0, "seed `N` of the sampling and of random buffers")
	flags.Uint64Var(&f.Limit, "sample-limit", 0, fmt.Sprintf("refuse to write more than `N` samples (default %d)", gpu.DefaultSampleLimit))
	flags.Var(&f.Flaws, "imperfections", "spoil samples as real captures are, such as skid=0.02,invalid=0.001; also dropped, lost_dispatch and lock_error")
	complete(cmd, "pc-sampling-method", cobra.ShellCompDirectiveNoFileComp, "stochastic", "host_trap")
	complete(cmd, "pc-sampling-unit", cobra.ShellCompDirectiveNoFileComp, "cycles", "time")
}

func (f *samplingFlags) sampling() (gpu.Sampling, error) {
	s := f.Sampling
	if err := s.SetMethod(f.method, f.unit); err != nil {
		return s, err
	}
	if s.Interval == 0 && f.cmd.Flags().Changed("pc-sampling-interval") {
		return s, errors.New("--pc-sampling-interval must be above 0")
	}
	return s, s.Check()
}

// outputFlags say where a capture goes.
type outputFlags struct {
	formatNames []string
	dir, prefix string
}

func (f *outputFlags) addTo(cmd *cobra.Command, dir, prefix string) {
	flags := cmd.Flags()
	flags.StringSliceVarP(&f.formatNames, "output-format", "f", []string{"csv", "json"}, "`FORMATS`: any of csv, json, parquet and arrow")
	flags.StringVarP(&f.dir, "output-directory", "d", dir, "write the files in `DIR`")
	flags.StringVarP(&f.prefix, "output-file", "o", "", "start their names with `PREFIX` (default: "+prefix+")")
	complete(cmd, "output-format", cobra.ShellCompDirectiveNoFileComp, "csv", "json", "parquet", "arrow")
}

func (f *outputFlags) formats() ([]capture.Format, error) { return capture.ParseFormats(f.formatNames) }

// captureFlags are those of every command that simulates and writes a capture.
type captureFlags struct {
	chipFlags
	simulationFlags
	samplingFlags
	outputFlags
}

func (f *captureFlags) addTo(cmd *cobra.Command, dir, prefix string) {
	f.chipFlags.addTo(cmd)
	f.samplingFlags.addTo(cmd)
	f.outputFlags.addTo(cmd, dir, prefix)
	f.simulationFlags.addTo(cmd)
	cmd.Flags().SortFlags = false
}

// launchFlags are those of run, demo and exec, which can look further into their launches.
type launchFlags struct {
	captureFlags
	options profiler.Options
}

func (f *launchFlags) addTo(cmd *cobra.Command, dir, prefix string) {
	f.captureFlags.addTo(cmd, dir, prefix)
	flags, o := cmd.Flags(), &f.options
	flags.StringVar(&o.Timeline, "timeline", "", "write one CU's waves, cycle by cycle, to a JSON `FILE` for Perfetto")
	flags.IntVar(&o.TimelineCU, "timeline-cu", 0, "the CU of --timeline (the WGP on RDNA): `N`, from 0")
	flags.BoolVar(&o.WhatIf, "what-if", false, "simulate again with one limit lifted at a time, and rank the speed-ups")
	flags.StringArrayVar(&o.WhatIfHits, "what-if-hit", nil, "simulate again with the loads at `FILE:LINE` always hitting")
}

// profile calls run with what the flags say.
func (f *launchFlags) profile(cmd *cobra.Command, run func(*profiler.Options) error) error {
	o, out := &f.options, bufio.NewWriter(cmd.OutOrStdout())
	o.Threads, o.Dir, o.Prefix, o.Stdout, o.Stderr, o.Progress = f.threads, f.dir, f.prefix, out, cmd.ErrOrStderr(), newProgress
	var settingsErr, samplingErr, formatErr error
	o.Settings, settingsErr = f.simulation()
	o.Sampling, samplingErr = f.sampling()
	o.Formats, formatErr = f.formats()
	if err := errors.Join(settingsErr, samplingErr, formatErr); err != nil {
		return err
	}
	return cmp.Or(run(o), out.Flush())
}

// sizes is a flag of the form X[,Y[,Z]].
type sizes [3]int

func (s *sizes) Type() string { return "X[,Y[,Z]]" }

func (s *sizes) String() string {
	if *s == (sizes{}) {
		return ""
	}
	return fmt.Sprintf("%d,%d,%d", s[0], s[1], s[2])
}

func (s *sizes) Set(text string) (err error) {
	*s, err = spec.ParseSizes(text)
	return err
}
