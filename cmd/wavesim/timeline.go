package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/launch/timeline"
)

// timelineFlags ask for a Perfetto trace of one CU.
type timelineFlags struct {
	path string
	unit int
	out  io.Writer
}

func (f *timelineFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "timeline", "", "write one CU's waves, cycle by cycle, to a JSON `FILE` for Perfetto")
	cmd.Flags().IntVar(&f.unit, "timeline-cu", 0, "the CU of --timeline (the WGP on RDNA): `N`, from 0")
}

func (f *timelineFlags) start(s *simulation) (err error) {
	switch units := s.Device.Chip.Units(); {
	case f.path == "":
		return nil
	case s.recorder == nil:
		return errors.New("--timeline needs timing; leave out --functional")
	case f.unit < 0 || f.unit >= units:
		return fmt.Errorf("--timeline-cu must be from 0 to %d; %d given", units-1, f.unit)
	}
	s.Launch.Timeline = &observe.Timeline{Unit: f.unit, Limit: timeline.MaxSpans}
	f.out, err = s.files.Reserve(f.path)
	return err
}

func (f *timelineFlags) write(s *simulation, warnings io.Writer) error {
	switch spans := s.Launch.Timeline; {
	case spans == nil:
		return nil
	case spans.Truncated:
		fmt.Fprintf(warnings, "wavesim: the timeline stops after its first %s\n", terminal.Plural(spans.Limit, "span"))
	case len(spans.Spans) == 0:
		fmt.Fprintf(warnings, "wavesim: the timeline is empty: no wave was timed on CU %d\n", f.unit)
	}
	return timeline.Write(f.out, &s.Launch)
}
