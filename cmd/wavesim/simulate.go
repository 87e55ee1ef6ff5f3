package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/report"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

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

// launchFlags are those of run and demo, which simulate one launch.
type launchFlags struct {
	captureFlags
	timeline timelineFlags
	whatIf   whatIfFlags
}

func (f *launchFlags) addTo(cmd *cobra.Command, dir, prefix string) {
	f.captureFlags.addTo(cmd, dir, prefix)
	f.timeline.addTo(cmd)
	f.whatIf.addTo(cmd)
}

// simulationGCPercent keeps garbage from growing as large as the buffers and
// registers. Those hold no pointers, so collecting often costs little.
const simulationGCPercent = 10

// A simulation is a job on its way to files and a profile.
type simulation struct {
	*launch.Loaded
	files    *launch.Files
	job      *launch.Job
	timeline *timelineFlags
	whatIf   *whatIfFlags
	// recorder and profile are nil in a functional run.
	recorder *gpu.Recorder
	profile  *report.Builder
	exact    *truth.File
}

// start checks the call and opens the files, which the caller must abort.
func (f *launchFlags) start(j *launch.Job, prefix string) (*simulation, error) {
	j.Threads = f.threads
	j.Warn = func(warning string) { fmt.Fprintln(f.cmd.ErrOrStderr(), "wavesim: warning:", warning) }
	sampling, samplingErr := f.sampling()
	formats, formatErr := f.formats()
	if err := errors.Join(f.apply(&j.Options), samplingErr, formatErr); err != nil {
		return nil, err
	}
	loaded, err := j.Load()
	if err != nil {
		return nil, naming(j.File.Name, err)
	}
	s := &simulation{Loaded: loaded, job: j, timeline: &f.timeline, whatIf: &f.whatIf, exact: &truth.File{Chip: j.Chip.Name}}
	if f.functional {
		s.files, err = launch.CreateFiles(f.dir, prefix, nil, nil)
		return s, err
	}
	if s.recorder, err = loaded.Device.NewRecorder(sampling); err != nil {
		return nil, err
	}
	s.files, err = launch.CreateFiles(f.dir, prefix, formats, s.recorder.Capture)
	s.profile, s.exact = report.NewBuilder(s.recorder.Capture), s.recorder.Truth
	s.recorder.To = []record.Writer{s.files, s.profile}
	return s, err
}

func (s *simulation) run(cmd *cobra.Command) error {
	if err := errors.Join(s.timeline.start(s), s.whatIf.start(s)); err != nil {
		return err
	}
	debug.SetGCPercent(simulationGCPercent)
	var finish func()
	s.Launch.Progress, finish = newProgress("workgroups")
	result, err := s.Run(cmd.Context(), s.recorder)
	finish()
	if err == nil && s.recorder == nil {
		s.exact.Dispatches = []truth.Dispatch{*result}
	}
	if err != nil {
		return blameKernel(naming(s.job.File.Name, err))
	}
	if err := s.whatIf.rank(cmd, s); err != nil {
		return err
	}
	return s.timeline.write(s, cmd.ErrOrStderr())
}

// naming starts an error with a file's name, unless it has that already.
func naming(file string, err error) error {
	if strings.HasPrefix(err.Error(), file) {
		return err
	}
	return fmt.Errorf("%s: %w", file, err)
}

// blameKernel marks a kernel's own fault as a failed check.
func blameKernel(err error) error {
	if gpu.IsKernelFault(err) {
		return checkFailed{err}
	}
	return err
}

// finish makes the files appear, and prints the profile and their paths.
func (s *simulation) finish(w io.Writer, sources []fs.FS) error {
	paths, err := s.files.Close(s.exact)
	if err != nil {
		return err
	}
	if s.profile == nil {
		d := s.exact.Dispatches[0]
		fmt.Fprintf(w, "%s ran %s, untimed.\n", terminal.Printable(d.Kernel), terminal.Plural(d.WaveInstructions, "wave-instruction"))
		for _, note := range d.Notes {
			fmt.Fprintln(w, note)
		}
	} else {
		profile, err := s.profile.Finish(s.exact, report.Options{Sources: sources})
		if err != nil {
			return err
		}
		if err := profile.WriteText(w); err != nil {
			return err
		}
	}
	if err := s.whatIf.print(w); err != nil {
		return err
	}
	fmt.Fprintln(w)
	printPaths(w, paths)
	return nil
}
