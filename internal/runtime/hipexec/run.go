package hipexec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
	"github.com/wavesim/wavesim/internal/launch/whatif"
	"github.com/wavesim/wavesim/internal/runtime/triton"
)

const (
	libraryName     = "libamdhip64.so"
	libraryVariable = "WAVESIM_HIP_LIBRARY"
	buildCommand    = "scripts/build-hip-library"
	// patience is how long an interrupted program has to end before it is killed.
	patience = 3 * time.Second
)

// sonames are the libraries of ROCm 5, 6 and 7 that the stand-in answers for.
var sonames = []string{
	libraryName, libraryName + ".5", libraryName + ".6", libraryName + ".7", "libroctx64.so", "libroctx64.so.4",
	"librocprofiler-sdk-roctx.so", "librocprofiler-sdk-roctx.so.0", "librocprofiler-sdk-roctx.so.1",
}

// Result is what a program did.
type Result struct {
	Chip string
	// Trust says how far the chip's times have been checked.
	Trust string
	// Status is the exit status, or as in a shell 128 plus the signal that ended the program.
	Status int
	Signal os.Signal
	// TimesItself says that the program reads a clock, and saw the host's.
	TimesItself bool
	// CounterNote may say how the counters differ from a profiler's.
	CounterNote string
	// Processes are those that launched a kernel.
	Processes []Process
	// Ranking is nil unless it was asked for, and the program timed a launch and succeeded.
	Ranking     *whatif.Ranking
	RankingPath string
}

// Run runs a command line on this process's standard streams, and then writes
// its captures. A chip that is left empty is one that fits the program. A result
// that comes with an error has its captures.
func Run(ctx context.Context, commandLine []string, s Settings, out Output) (*Result, error) {
	program := Program{CommandLine: commandLine, Settings: s}
	run, err := program.locate(ctx)
	if err != nil {
		return nil, err
	}
	s.Sampling = run.Sampling
	name := filepath.Base(commandLine[0])
	if err := out.check(name, run.on, s); err != nil {
		return nil, err
	}
	if err := run.prepare(ctx); err != nil {
		return nil, err
	}
	defer os.RemoveAll(run.folder)
	cmd := run.cmd
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := runToEnd(ctx, cmd); cmd.ProcessState == nil {
		return nil, err
	}
	result := &Result{Chip: run.on.Name, Trust: run.on.Trust, Status: cmd.ProcessState.ExitCode(), TimesItself: !s.SimulatedClock && readsClock(cmd.Path)}
	result.CounterNote = launch.WarmCountersNote(s.Counters, run.on)
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		result.Status, result.Signal = 128+int(status.Signal()), status.Signal()
	}
	if out, err = out.expanded(name, cmd.Process.Pid); err != nil {
		return nil, err
	}
	var all Totals
	if result.Processes, err = out.collect(run.folder, run.on, s, &all); err != nil {
		return nil, err
	}
	if !s.WhatIf && s.WhatIfHits == nil || all.Timed == 0 || result.Status != 0 {
		return result, nil
	}
	progress, finish := out.Progress("limits")
	defer finish()
	if result.Ranking, err = program.rank(ctx, &all, progress); err != nil {
		return result, err
	}
	result.RankingPath = filepath.Join(out.Dir, out.Prefix) + whatif.Suffix
	return result, output.Write(result.RankingPath, func(w io.Writer) error { return output.JSON(w, result.Ranking) })
}

// A start is a program on its way to run.
type start struct {
	Program
	path, library string
	on            *chip.Chip
	// prepare makes these, and the caller removes the folder.
	cmd    *exec.Cmd
	folder string
}

// locate finds all that the program needs, and checks its settings.
func (p Program) locate(ctx context.Context) (s *start, err error) {
	s = &start{Program: p, path: p.CommandLine[0]}
	if s.library, err = findLibrary(); err != nil {
		return nil, err
	}
	if strings.Contains(s.path, "/") && !filepath.IsAbs(s.path) {
		s.path, _ = filepath.Abs(filepath.Join(p.Dir, s.path)) // an empty one is not found
	}
	if s.path, err = exec.LookPath(s.path); err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", p.CommandLine[0], errors.Unwrap(err))
	}
	if s.on, err = s.chooseChip(ctx, s.path); err != nil {
		return nil, err
	}
	s.Sampling = s.Sampling.On(s.on)
	return s, s.check(s.on)
}

func (s *start) prepare(ctx context.Context) (err error) {
	if s.folder, err = os.MkdirTemp("", "wavesim-"); err != nil {
		return err
	}
	s.cmd = exec.CommandContext(ctx, s.path)
	s.cmd.Args, s.cmd.Dir = s.CommandLine, s.Dir
	if s.cmd.Env, err = environment(s.library, handover{protocol, s.folder, s.Settings}); err != nil {
		return errors.Join(err, os.RemoveAll(s.folder))
	}
	return nil
}

// runToEnd runs a program. If that is interrupted, nothing that it started is left.
func runToEnd(ctx context.Context, cmd *exec.Cmd) error {
	if err := adoptOrphans(); err != nil {
		return err
	}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, patience
	err := cmd.Run()
	if cmd.ProcessState != nil && !cmd.ProcessState.Success() {
		// A signal to the whole group may have ended the program before this process has seen it.
		select {
		case <-ctx.Done():
		case <-time.After(50 * time.Millisecond):
		}
	}
	if ctx.Err() != nil {
		stopDescendants(time.Now().Add(patience))
	}
	return err
}

func findLibrary() (string, error) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return "", errors.New("HIP programs run only on x86-64 Linux; wavesim run takes their kernels on any machine")
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	named := os.Getenv(libraryVariable)
	for _, path := range []string{filepath.Join(filepath.Dir(self), libraryName), named, filepath.Join(named, libraryName)} {
		if info, err := os.Stat(path); err == nil && !info.IsDir() && path != libraryName {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("exec needs the stand-in HIP library, %s; build it in a checkout with\n  %s %s\nor set %s to the folder that holds it",
		libraryName, buildCommand, filepath.Dir(self), libraryVariable)
}

// chooseChip settles s.Chip. A program without kernels of its own, such as a
// script, is not held against the chip until it loads some.
func (s *Settings) chooseChip(ctx context.Context, path string) (*chip.Chip, error) {
	var target string
	if s.Chip != "" {
		c, err := s.chip()
		if err != nil {
			return nil, err
		}
		if target = c.Target; !slices.Contains(chip.Names, strings.ToLower(s.Chip)) {
			s.Chip, _ = filepath.Abs(s.Chip) // the program may change its directory
		}
	}
	file, err := kernelfile.Open(ctx, path, target)
	if misfit, ok := errors.AsType[*kernelfile.TargetError](err); ok && len(misfit.Has) > 0 {
		return nil, err
	}
	if s.Chip == "" && err == nil {
		c, err := gpu.DefaultChip(file.Objects[0])
		if err != nil {
			return nil, err
		}
		s.Chip = c.Name
	}
	if s.Chip == "" {
		s.Chip = "mi300x"
	}
	return s.chip()
}

// environment links the library into the session's folder under each soname, and puts that folder first.
func environment(library string, h handover) ([]string, error) {
	for _, name := range sonames {
		if err := os.Symlink(library, filepath.Join(h.Folder, name)); err != nil {
			return nil, err
		}
	}
	pythonPath, err := triton.Install(h.Folder, os.Getenv("PYTHONPATH"))
	if err != nil {
		return nil, err
	}
	settings, err := json.Marshal(h)
	searched := strings.TrimSuffix(h.Folder+":"+os.Getenv("LD_LIBRARY_PATH"), ":")
	variables := os.Environ()
	if h.SimulatedClock && err == nil {
		variables = append(variables, "LD_PRELOAD="+strings.TrimPrefix(os.Getenv("LD_PRELOAD")+":"+clockLibrary, ":"))
		err = linkClock(library, h.Folder)
	}
	return append(variables, settingsVariable+"="+string(settings), "LD_LIBRARY_PATH="+searched, "PYTHONPATH="+pythonPath), err
}
