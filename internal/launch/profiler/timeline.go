package profiler

import (
	"errors"
	"fmt"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/launch/timeline"
)

func (s *session) startTimeline() (err error) {
	switch {
	case s.Timeline == "":
		return nil
	case s.recorder == nil:
		return errors.New("--timeline needs timing; leave out --functional")
	}
	if err := timeline.CheckUnit(s.Device.Chip, s.TimelineCU); err != nil {
		return err
	}
	s.Launch.Timeline = &observe.Timeline{Unit: s.TimelineCU, Limit: timeline.MaxSpans}
	s.timelineFile, err = s.files.Reserve(s.Timeline)
	return err
}

func (s *session) writeTimeline() error {
	switch spans := s.Launch.Timeline; {
	case spans == nil:
		return nil
	case spans.Truncated:
		fmt.Fprintf(s.Stderr, "wavesim: the timeline stops after its first %s\n", terminal.Plural(spans.Limit, "span"))
	case len(spans.Spans) == 0:
		fmt.Fprintf(s.Stderr, "wavesim: the timeline is empty: no wave was timed on CU %d\n", s.TimelineCU)
	}
	return timeline.Write(s.timelineFile, &s.Launch)
}
