package hipexec

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/snapshot"
	"github.com/wavesim/wavesim/internal/launch/timeline"
	"github.com/wavesim/wavesim/internal/launch/whatif"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// A Session is the simulator inside one process of the program.
type Session struct {
	Device *gpu.Device
	// Paused makes launches run functionally.
	Paused bool

	handover
	journal    journal
	recorder   *gpu.Recorder // nil if no launch is sampled
	truth      truth.Encoder
	launches   uint64
	iterations map[string]uint64
	thrift     thrift

	lifted whatif.Limit
	// unmet holds the limits to rank on which no launch has depended yet.
	unmet  []whatif.Limit
	events timeline.Events
	spans  int
}

// Join starts the session that Run asked for. Kernels print to stdout and stderr.
func Join(stdout, stderr io.Writer) (*Session, error) {
	s := &Session{iterations: map[string]uint64{}}
	text, ok := os.LookupEnv(settingsVariable)
	if !ok {
		return nil, fmt.Errorf("this is wavesim's stand-in for the HIP library; start the program with: wavesim exec -- %s", os.Args[0])
	}
	if err := json.Unmarshal([]byte(text), &s.handover); err != nil || s.Protocol != protocol {
		return nil, fmt.Errorf("the HIP library is from another release of wavesim; build it again with %s", buildCommand)
	}
	c, err := s.chip()
	if err == nil && s.Lift != "" {
		s.lifted, err = whatif.Lookup(s.Lift)
	}
	if err == nil {
		c, err = s.lifted.Chip(c)
	}
	if err == nil {
		s.unmet, err = whatif.Choose(s.WhatIf, s.WhatIfHits)
	}
	if err != nil {
		return nil, err
	}
	s.Device, s.Paused, s.journal.folder = gpu.NewDevice(c), s.Filter.StartPaused, s.Folder
	s.Device.Threads, s.Device.Stdout, s.Device.Stderr = s.Threads, stdout, stderr
	s.thrift = newThrift(cmp.Or(s.Budget, gpu.DefaultBudget))
	s.Device.Warn = launch.WarningsTo(stderr)
	if s.Mode == gpu.Functional || s.Unsampled {
		return s, nil
	}
	if s.recorder, err = s.Device.NewRecorder(s.Sampling); err != nil {
		return nil, err
	}
	s.journal.capture = s.recorder.Capture
	s.recorder.To = []record.Writer{record.WriterFunc(func(batch []record.Sample) error { return s.journal.append(entry{Samples: batch}) })}
	return s, nil
}

func (s *Settings) chip() (*chip.Chip, error) {
	c, err := chip.Load(s.Chip)
	if err != nil {
		return nil, err
	}
	return c.With(s.Overrides...)
}

// Launch runs a launch to its end, and records it if the filter says so.
func (s *Session) Launch(l *gpu.Launch, stream, thread uint64) error {
	name := l.Kernel.FormattedName()
	s.launches++
	s.iterations[name]++
	var done entry
	if s.Save.contain(s.launches) {
		if err := s.save(l, &done); err != nil {
			return err
		}
	}
	s.ApplyTo(&l.Options)
	l.Reuse = !s.NoReuse
	l.Mode, l.Stream, l.Thread = gpu.Functional, stream, thread
	var err error
	if s.Mode != gpu.Functional && !s.Paused && s.Filter.admits(name, s.iterations[name], s.launches) {
		s.economise(l, name)
		err = s.time(l, &done)
		if s.recorder != nil {
			defer s.recorder.Forget() // the journal has it by then
		}
	} else {
		var result *truth.Dispatch
		if result, err = s.Device.Launch(context.Background(), l); err == nil && s.Mode == gpu.Functional {
			done.Summary = &result.Summary
		}
		s.Device.Pass(0)
	}
	done.Launches = s.launches
	return cmp.Or(err, s.journal.append(done))
}

func (s *Session) time(l *gpu.Launch, done *entry) error {
	l.Mode, l.Recorder, l.Lift, l.Rehearsals = s.Mode, s.recorder, s.lifted.Lift(l.Module), max(s.Warmup, s.lifted.Warmup)
	l.VGPRs, l.LDSBytes = s.VGPRs, s.LDSBytes
	if s.Timeline != "" && s.spans < timeline.MaxSpans {
		l.Timeline = &observe.Timeline{Unit: s.TimelineCU, Limit: timeline.MaxSpans - s.spans}
	}
	start := s.Device.Cycles()
	result, err := s.Device.Launch(context.Background(), l)
	if done.Thrifty, done.Untimed = l.Thrifty, l.Untimed; l.Untimed {
		s.Device.Pass(0)
		return err
	}
	if err == nil && s.recorder != nil {
		done.Truth, err = s.truth.Encode(result)
	}
	if err != nil {
		return err
	}
	done.Summary = new(result.Summary)
	if len(s.Counters.Names) == 0 {
		done.Summary.Counters.Events, done.Summary.Counters.Chip = nil, nil // the journal of a long run would grow
	}
	s.thrift.spend(done.Summary)
	s.unmet = slices.DeleteFunc(s.unmet, func(limit whatif.Limit) bool {
		matters := !result.Reused && limit.Matters(result)
		if matters {
			done.Limits = append(done.Limits, limit.ID)
		}
		return matters
	})
	if l.Timeline == nil {
		return nil
	}
	var events bytes.Buffer
	err = cmp.Or(s.events.Mark(&events, result.Kernel, start, int64(result.Cycles)), s.events.Write(&events, l, start))
	done.Timeline, s.spans = events.Bytes(), s.spans+1+len(l.Timeline.Spans)
	if s.spans >= timeline.MaxSpans {
		s.Device.Warn(fmt.Sprintf("the timeline stops in launch %d; --dispatch-range chooses others", s.launches))
	}
	return err
}

func (s *Session) save(l *gpu.Launch, done *entry) error {
	done.Saved = filepath.Join(s.Folder, fmt.Sprintf("%d-%d%s", os.Getpid(), s.launches, snapshot.Extension))
	saved := snapshot.Description{
		Chip: s.Device.Chip.Name, Kernel: l.Kernel.Name, ModuleBase: l.Module.Base,
		Grid: l.Grid, Block: l.Block, Remainder: l.Remainder, StackBytes: l.StackBytes,
		DynamicLDS: l.DynamicLDS, Args: l.Args, Runtime: l.Runtime,
	}
	return output.Write(done.Saved, func(w io.Writer) error { return snapshot.Write(w, saved, l.Module.ELF, s.Device.ProgramMemory()) })
}
