package hipexec

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/sampler/record"
)

// A Program is run for a study: without input, output or samples.
type Program struct {
	CommandLine []string
	// Dir is its working directory, or empty for this process's.
	Dir string
	Settings
}

// ProgramOf returns the program that a spec names. What the spec does not say is as in s.
func ProgramOf(from spec.Spec, s Settings) Program {
	s.Chip, s.Overrides, s.Warmup, s.VGPRs, s.LDSBytes = from.Chip, from.Overrides, from.Warmup, from.VGPRs, from.LDSUse
	if from.Kernel != "" {
		s.Filter.Include = regexp.MustCompile(regexp.QuoteMeta(from.Kernel))
	}
	return Program{from.Program, from.Dir, s}
}

// Check returns the error that running a spec's program would give before it started.
func Check(ctx context.Context, from spec.Spec) error {
	_, err := ProgramOf(from, Settings{}).locate(ctx)
	return err
}

// ChipOf returns the chip on which a spec's program would run, or nil if it cannot run.
func ChipOf(ctx context.Context, from spec.Spec) *chip.Chip {
	run, err := ProgramOf(from, Settings{}).locate(ctx)
	if err != nil {
		return nil
	}
	return run.on
}

// quietly runs the program, visits the entries of each process's journal, and calls finish while its files are still there.
func (p Program) quietly(ctx context.Context, visit func(process int, e *entry), finish func() error) error {
	p.Unsampled = true
	run, err := p.locate(ctx)
	if err == nil {
		err = run.prepare(ctx)
	}
	if err != nil {
		return err
	}
	defer os.RemoveAll(run.folder)
	messages, err := os.Create(filepath.Join(run.folder, "stderr"))
	if err != nil {
		return err
	}
	defer messages.Close()
	run.cmd.Stderr = messages
	if err := runToEnd(ctx, run.cmd); err != nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), launch.Fail(fmt.Errorf("%s: %w%s", p.CommandLine[0], err, complaint(messages.Name()))))
	}
	paths, err := journals(run.folder)
	for process, path := range paths {
		err = cmp.Or(err, replay(path, &record.Capture{}, func(e *entry) error { visit(process, e); return nil }))
	}
	if err != nil {
		return err
	}
	return finish()
}

// complaint returns the last that the simulator said in a program's messages, or else their last line.
func complaint(path string) string {
	text, _ := os.ReadFile(path) // the exit status alone will do
	text = bytes.TrimSpace(text)
	if start := bytes.LastIndex(text, []byte("wavesim: ")); start >= 0 {
		text, _, _ = bytes.Cut(text[start+len("wavesim: "):], []byte("\n"))
	}
	if text = text[bytes.LastIndexByte(text, '\n')+1:]; len(text) == 0 {
		return ""
	}
	return ": " + string(text)
}

// Measure runs the program, and sums the launches of all its processes.
func (p Program) Measure(ctx context.Context) (*Totals, error) {
	var totals Totals
	return &totals, p.quietly(ctx, func(_ int, e *entry) { totals.add(e) }, func() error {
		if totals.Timed == 0 {
			return fmt.Errorf("%s launched no kernel that is timed", p.CommandLine[0])
		}
		return nil
	})
}

// A Call names a launch by its process, from 0, and its number in that, from 1.
type Call struct {
	Process int
	Number  uint64
}

// Calls runs the program functionally, and returns the launches of each kernel that the filter includes.
func (p Program) Calls(ctx context.Context) (byKernel [][]Call, err error) {
	p.Mode = gpu.Functional
	places := map[string]int{}
	note := func(process int, e *entry) {
		if e.Summary == nil || p.Filter.Include != nil && !p.Filter.Include.MatchString(e.Summary.Kernel) {
			return
		}
		place, known := places[e.Summary.Kernel]
		if !known {
			place, byKernel = len(byKernel), append(byKernel, nil)
			places[e.Summary.Kernel] = place
		}
		byKernel[place] = append(byKernel[place], Call{process, e.Launches})
	}
	err = p.quietly(ctx, note, func() error {
		if byKernel == nil {
			return fmt.Errorf("%s launched no kernel to draw from", p.CommandLine[0])
		}
		return nil
	})
	return byKernel, err
}

// WithSaved runs the program functionally, and gives use the path of a launch as --save-dispatch saves it.
func (p Program) WithSaved(ctx context.Context, c Call, use func(path string) error) error {
	p.Mode, p.Save = gpu.Functional, Ranges{{c.Number, c.Number}}
	var saved string
	note := func(process int, e *entry) {
		if process == c.Process {
			saved = cmp.Or(saved, e.Saved)
		}
	}
	return p.quietly(ctx, note, func() error {
		if saved == "" {
			return fmt.Errorf("%s did not make its launch %d again", p.CommandLine[0], c.Number)
		}
		return use(saved)
	})
}
