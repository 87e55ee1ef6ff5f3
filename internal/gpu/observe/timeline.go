package observe

import (
	"github.com/wavesim/wavesim/sampler/record"
)

// A Timeline collects what each wave of one unit does, slot by slot.
type Timeline struct {
	Unit int
	// Limit bounds Spans. Truncated is set once it has been reached.
	Limit     int
	Spans     []Span
	Truncated bool
	// SlotCycles is the length of an issue. The scheduler sets it.
	SlotCycles int64
}

// A Span is a wave's time at one instruction, for one reason.
type Span struct {
	Start, End int64
	Op         int32
	// Reason is ReasonNone for the slot in which the wave issued.
	Reason            record.StallReason
	SIMD, Slot, Index uint8
	Group             [3]uint32
}

// Left adds a span for each delay of a stay, and for its issue.
func (t *Timeline) Left(s *Stay, op *Op, now int64) {
	if op.Hidden {
		return
	}
	var delays Delays
	s.Delays(op, now, 1, &delays)
	start := s.Since
	for cause, cycles := range delays {
		t.add(s, op, start, start+cycles, op.Profile.Reasons[cause])
		start += cycles
	}
	if op.Issues && !s.AtBarrier {
		t.add(s, op, now, now+t.SlotCycles, record.ReasonNone)
	}
}

func (t *Timeline) add(s *Stay, op *Op, start, end int64, reason record.StallReason) {
	switch {
	case start == end:
	case len(t.Spans) == t.Limit:
		t.Truncated = true
	default:
		t.Spans = append(t.Spans, Span{start, end, op.Index, reason, s.SIMD, s.Slot, s.Index, *s.Group})
	}
}
