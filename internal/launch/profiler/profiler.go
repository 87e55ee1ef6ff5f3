// Package profiler does to one simulated launch what rocprofv3 does to a real
// one: it samples it, writes the files and prints the profile.
package profiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/whatif"
	"github.com/wavesim/wavesim/report"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Options say how a launch is profiled, and where the results go.
type Options struct {
	launch.Settings
	Threads  int
	Sampling gpu.Sampling

	Formats []capture.Format
	// Prefix may be empty for one after the kernel's file.
	Dir, Prefix string
	// Timeline, if set, is the path of a trace of the CU of that number.
	Timeline   string
	TimelineCU int
	// WhatIf ranks all limits, and WhatIfHits the loads at each FILE:LINE.
	WhatIf     bool
	WhatIfHits []string

	// Stdout takes the profile and what the kernel prints, and Stderr the warnings.
	Stdout, Stderr io.Writer
	// Progress starts a bar. Its update may be nil.
	Progress func(what string) (update func(done, total int64), finish func())
}

// gcPercent keeps garbage from growing as large as the buffers and registers.
// Those hold no pointers, so collecting often costs little.
const gcPercent = 10

// A session is a job on its way to files and a profile.
type session struct {
	*Options
	*launch.Loaded
	job   *launch.Job
	files *launch.Files
	// recorder and profile are nil in a functional run.
	recorder *gpu.Recorder
	profile  *report.Builder
	exact    *truth.File

	timelineFile, rankingFile io.Writer
	limits                    []whatif.Limit
	ranking                   *whatif.Ranking
}

// start checks the call and opens the files, which the caller must abort.
func (o *Options) start(j *launch.Job, prefix string) (*session, error) {
	o.ApplyTo(&j.Options)
	j.Threads, j.Stdout, j.Stderr, j.Warn = o.Threads, o.Stdout, o.Stderr, launch.WarningsTo(o.Stderr)
	loaded, err := j.Load()
	if err != nil {
		return nil, launch.Naming(j.File.Name, err)
	}
	s := &session{Options: o, Loaded: loaded, job: j, exact: &truth.File{Chip: j.Chip.Name}}
	prefix = cmp.Or(o.Prefix, prefix)
	if o.Mode == gpu.Functional {
		s.files, err = launch.CreateFiles(o.Dir, prefix, j.Chip.Name, nil, nil)
		return s, err
	}
	if s.recorder, err = loaded.Device.NewRecorder(o.Sampling); err != nil {
		return nil, err
	}
	s.files, err = launch.CreateFiles(o.Dir, prefix, j.Chip.Name, o.Formats, s.recorder.Capture)
	if err != nil {
		return nil, err
	}
	if err := s.files.Count(o.Counters, j.Chip.Target); err != nil {
		s.files.Abort()
		return nil, err
	}
	s.profile, s.exact = report.NewBuilder(s.recorder.Capture), s.recorder.Truth
	s.recorder.To = []record.Writer{s.files, s.profile}
	return s, nil
}

func (s *session) simulate(ctx context.Context) error {
	if err := errors.Join(s.startTimeline(), s.startRanking()); err != nil {
		return err
	}
	debug.SetGCPercent(gcPercent)
	var finish func()
	s.Launch.Progress, finish = s.Progress("workgroups")
	result, err := s.Loaded.Run(ctx, s.recorder)
	finish()
	if err != nil {
		return launch.Naming(s.job.File.Name, err)
	}
	if s.recorder == nil {
		s.exact.Dispatches = []truth.Dispatch{*result}
	}
	if err := s.rank(ctx); err != nil {
		return err
	}
	return cmp.Or(s.writeTimeline(), ctx.Err()) // an interrupt may have come while the last samples were written
}

// finish makes the files appear, and prints the profile and their paths.
func (s *session) finish(sources fs.FS) error {
	paths, err := s.files.Close(s.exact.Dispatches...)
	if err == nil {
		err = s.printProfile(sources)
	}
	if err == nil && s.recorder != nil {
		err = counters.WriteReadings(s.Stdout, s.recorder.Capture, s.counterNotes())
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(s.Stdout)
	terminal.PrintPaths(s.Stdout, paths)
	return nil
}

func (s *session) counterNotes() (notes []string) {
	d := &s.exact.Dispatches[0]
	if d.Extrapolated {
		notes = append(notes, "The launch was extrapolated, so every count but those of waves and lanes is an estimate; --exact counts it whole.")
	}
	if note := launch.WarmCountersNote(s.Counters, s.job.Chip); note != "" && !d.Cold {
		notes = append(notes, note+".")
	}
	return notes
}

func (s *session) printProfile(sources fs.FS) error {
	if s.profile != nil {
		profile, err := s.profile.Finish(s.exact, report.Options{Sources: []fs.FS{sources}})
		if err != nil {
			return err
		}
		if err := s.addRanking(profile); err != nil {
			return err
		}
		return profile.WriteText(s.Stdout)
	}
	d := s.exact.Dispatches[0]
	fmt.Fprintf(s.Stdout, "%s ran %s, untimed.\n", terminal.Printable(d.Kernel), terminal.Plural(d.WaveInstructions, "wave-instruction"))
	for _, note := range d.Notes {
		fmt.Fprintln(s.Stdout, note)
	}
	return nil
}
