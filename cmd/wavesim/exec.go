package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/runtime/hipexec"
)

// programStatus is the exit status of a program that failed, which has said why itself.
type programStatus int

func (s programStatus) Error() string {
	return fmt.Sprintf("the program exited with status %d", int(s))
}

type execFlags struct {
	launchFlags
	warmup           int
	axes             []string
	include, exclude string
	filter           hipexec.Filter
	save             hipexec.Ranges
	noReuse          bool
	simulatedClock   bool
}

func execCommand() *cobra.Command {
	var f execFlags
	cmd := &cobra.Command{
		Use:   "exec [flags] -- PROGRAM [ARGS...]",
		Short: "Run a HIP program with its kernels simulated",
		Long: `Run an unmodified, dynamically linked HIP program with its kernels simulated,
and write one capture of all its launches. The program's output and exit status
pass through. rocprofv3's PC-sampling flags are taken as they are.
"wavesim exec -- python script.py" runs a Triton script with CPU PyTorch.

This needs the stand-in HIP library beside the wavesim binary, or in the folder
that WAVESIM_HIP_LIBRARY names. "scripts/build-hip-library DIR" builds it.`,
		Example: `  wavesim exec -d out -- ./app --size 4096
  wavesim exec --kernel-include-regex gemm --kernel-iteration-range 2-3 -d out -- ./app
  wavesim exec --functional --save-dispatch 3 -- ./app && wavesim run app_3.dispatch`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.include, "kernel-include-regex", "", "time only the kernels whose names match `REGEX`; the others run functionally")
	flags.StringVar(&f.exclude, "kernel-exclude-regex", "", "do not time the kernels whose names match `REGEX`")
	flags.Var(&f.filter.Iterations, "kernel-iteration-range", "time only these launches of each kernel, from 1, such as 1,4-6")
	flags.Var(&f.filter.Dispatches, "dispatch-range", "time only these launches, counting all kernels from 1")
	flags.BoolVar(&f.filter.StartPaused, "selected-regions", false, "time nothing until the program calls roctxProfilerResume")
	flags.Var(&f.save, "save-dispatch", "save these launches with their memory as PREFIX_N.dispatch, for run and sweep")
	flags.BoolVar(&f.noReuse, "no-reuse", false, "simulate and sample even the launches that repeat an earlier one")
	flags.BoolVar(&f.simulatedClock, "simulated-clock", false, "let the program's own timers see the simulated GPU's time")
	flags.IntVar(&f.warmup, "warmup", 0, "first run each timed launch `N` times, undoing its writes, to warm the caches")
	addVaryFlag(cmd, &f.axes)
	f.addTo(cmd, ".", "PROGRAM's name")
	addRocprofv3Switches(flags)
	return cmd
}

func (f *execFlags) run(cmd *cobra.Command, args []string) error {
	dash := max(cmd.ArgsLenAtDash(), 0)
	if dash == len(args) {
		return errors.New("name the program after --, as in: wavesim exec -- ./app")
	}
	if dash > 0 {
		return fmt.Errorf("%q stands before --, and is no flag's value", args[0])
	}
	settings, err := f.settings()
	if err != nil {
		return err
	}
	settings.FullBudget = cmd.Flags().Changed("budget")
	formats, err := f.formats()
	if err != nil {
		return err
	}
	warnOfIgnoredSwitches(cmd)
	if f.axes != nil {
		return f.vary(cmd, spec.Spec{Program: args, Chip: f.chip, Overrides: f.overrides, Warmup: f.warmup}, f.axes, settings)
	}
	out := hipexec.Output{Dir: f.dir, Prefix: cmp.Or(f.prefix, "%tag%"), Formats: formats, Progress: newProgress}
	result, err := hipexec.Run(cmd.Context(), args, settings, out)
	if result == nil {
		return err
	}
	w := cmd.ErrOrStderr()
	describeProgram(w, result)
	switch {
	case err != nil:
	case result.Ranking != nil:
		err = result.Ranking.WriteText(w)
		terminal.PrintPaths(w, []string{result.RankingPath})
	case settings.WhatIf || settings.WhatIfHits != nil:
		fmt.Fprintln(w, "wavesim: no limits were ranked, since the program failed or timed no launch")
	}
	if result.Status != 0 {
		return programStatus(result.Status)
	}
	return err
}

func (f *execFlags) settings() (s hipexec.Settings, err error) {
	var simulationErr, includeErr, excludeErr error
	s.Sampling, err = f.sampling()
	f.filter.Include, includeErr = kernelPattern("--kernel-include-regex", f.include)
	f.filter.Exclude, excludeErr = kernelPattern("--kernel-exclude-regex", f.exclude)
	s.Settings, simulationErr = f.simulation()
	err = errors.Join(err, simulationErr, includeErr, excludeErr)
	o := &f.options
	s.Timeline, s.TimelineCU, s.WhatIf, s.WhatIfHits = o.Timeline, o.TimelineCU, o.WhatIf, o.WhatIfHits
	s.Chip, s.Overrides, s.Threads, s.Filter, s.Save = f.chip, f.overrides, f.threads, f.filter, f.save
	s.NoReuse, s.SimulatedClock, s.Warmup = f.noReuse, f.simulatedClock, f.warmup
	return s, err
}

func kernelPattern(flag, text string) (*regexp.Regexp, error) {
	if text == "" {
		return nil, nil
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return pattern, nil
}

// describeProgram writes to standard error, since standard output is the program's.
func describeProgram(w io.Writer, result *hipexec.Result) {
	if result.Signal != nil {
		fmt.Fprintf(w, "wavesim: the program was stopped by a signal (%v); what it had done is kept\n", result.Signal)
	}
	if len(result.Processes) == 0 {
		fmt.Fprintln(w, "wavesim: the program launched no kernel, so no capture was written")
	}
	if result.TimesItself && len(result.Processes) > 0 {
		fmt.Fprintln(w, "wavesim: warning: the program reads the host's clock, so what it timed with that is the simulator; --simulated-clock gives it the GPU's time")
	}
	if result.CounterNote != "" && len(result.Processes) > 0 {
		fmt.Fprintln(w, "wavesim:", result.CounterNote)
	}
	if result.Trust != "" && slices.ContainsFunc(result.Processes, func(p hipexec.Process) bool { return p.Timed > 0 }) {
		fmt.Fprintln(w, "wavesim:", terminal.Printable(result.Trust))
	}
	for _, p := range result.Processes {
		fmt.Fprintf(w, "wavesim: %s on %s, %d timed", terminal.Plural(p.Launches, "kernel call"), terminal.Printable(result.Chip), p.Timed)
		if p.Extrapolated > 0 {
			fmt.Fprintf(w, " (%d by extrapolation)", p.Extrapolated)
		}
		if p.Timed > 0 {
			advice := `which "wavesim report" explains`
			if p.Samples == 0 {
				advice = "as the launches are short; --every-wave gives more"
			}
			fmt.Fprintf(w, ": %.1f µs and %s, %s", float64(p.TimeNS)/1000, terminal.Plural(p.Samples, "sample"), advice)
		}
		fmt.Fprintln(w)
		if p.Reused > 0 {
			fmt.Fprintf(w, "wavesim: %s repeated an earlier one and reused its outcome; --no-reuse simulates all\n", terminal.Plural(p.Reused, "call"))
		}
		if p.ThriftyFrom > 0 {
			fmt.Fprintf(w, "wavesim: the program is long, so from call %s on large launches were extrapolated from less", terminal.Count(p.ThriftyFrom))
			if p.Untimed > 0 {
				fmt.Fprintf(w, ", and %s outside its own timers not timed", terminal.Plural(p.Untimed, "call"))
			}
			fmt.Fprintf(w, "; --budget %d treats all alike\n", gpu.DefaultBudget)
		}
		terminal.PrintPaths(w, p.Paths)
	}
}
