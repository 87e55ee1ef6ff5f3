package timed

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/sampler/record"
)

// A Timeline collects what each wave of one unit does, slot by slot.
type Timeline struct {
	Unit int
	// Limit bounds Spans. Truncated is set once it has been reached.
	Limit     int
	Spans     []Span
	Truncated bool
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

func (t *Timeline) addIssue(w *wave, now int64) {
	reasons := &w.op.profile.Reasons
	t.add(w, w.since, w.fetched, reasons[arbiter.Fetching])
	t.add(w, w.fetched, w.wakesAt(), reasons[arbiter.Operand])
	t.add(w, w.wakesAt(), now-w.refused, reasons[arbiter.Lost])
	t.add(w, now-w.refused, now, reasons[arbiter.PipeRefused])
	t.add(w, now, now+w.simd.unit.slot, record.ReasonNone)
}

func (t *Timeline) addWait(w *wave, now int64) {
	reasons := &w.op.profile.Reasons
	if w.state == atBarrier {
		t.add(w, w.since, now, reasons[arbiter.AtBarrier])
		return
	}
	t.add(w, w.since, w.fetched, reasons[arbiter.Fetching])
	t.add(w, w.fetched, now, reasons[arbiter.Executing])
}

func (t *Timeline) add(w *wave, start, end int64, reason record.StallReason) {
	switch {
	case start == end || w.op.source == nil:
	case len(t.Spans) == t.Limit:
		t.Truncated = true
	default:
		t.Spans = append(t.Spans, Span{start, end, w.op.index, reason, w.simd.id, w.slot, w.index, w.group.ID})
	}
}
