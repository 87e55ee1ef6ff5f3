package reuse

import "slices"

// longestHistory bounds the steps of a loop whose launches can be reused.
const longestHistory = 256

// A Step is a use of the caches: a launch on one input, or one side of a copy or a fill.
type Step struct {
	// Launch is 0 for a transfer.
	Launch     uint64
	Addr, Size uint64
	Write      bool
	// Flushes is set if the step leaves nothing else in the caches.
	Flushes bool
}

// steps describe the caches, which keep what was used last: a step counts only
// where it last occurred, and none counts before a flush. The oldest is first.
type steps []Step

func (s steps) then(next Step) steps {
	if next.Flushes {
		s = s[:0]
	} else if i := slices.Index(s, next); i >= 0 {
		s = slices.Delete(s, i, i+1)
	}
	return append(s, next)
}

// A History is what has gone through the caches. The model of the caches is brought
// up to it only when a launch needs that, so a loop that ends where it began costs nothing.
type History struct {
	// recent are the latest steps. The model was last right for modelled, and has not seen pending.
	recent, modelled, pending steps
	launches                  uint64
}

// NewLaunch returns a step that equals no earlier one.
func (h *History) NewLaunch() Step {
	h.launches++
	return Step{Launch: h.launches}
}

// Defer adds a step that the model has not seen. If full, CatchUp is due.
func (h *History) Defer(s Step) (full bool) {
	h.add(s)
	if h.pending = h.pending.then(s); slices.Equal(h.recent, h.modelled) {
		h.pending = h.pending[:0]
	}
	return len(h.pending) >= longestHistory
}

// Simulated adds a launch that ran on the model, after CatchUp.
func (h *History) Simulated(s Step) {
	h.add(s)
	h.modelled = append(h.modelled[:0], h.recent...)
}

func (h *History) add(s Step) {
	if h.recent = h.recent.then(s); len(h.recent) > longestHistory {
		h.recent = slices.Delete(h.recent, 0, 1)
	}
}

// CatchUp returns the steps that the caller must now put through the model.
func (h *History) CatchUp() []Step {
	pending := h.pending
	h.modelled, h.pending = append(h.modelled[:0], h.recent...), nil
	return pending
}

// Before returns the steps that decide what a launch finds in the caches: those since
// it last ran, or from the last flush on. There may be neither within memory.
func (h *History) Before(launch Step) (before []Step, known bool) {
	if i := slices.Index(h.recent, launch); i >= 0 {
		return h.recent[i+1:], true
	}
	return h.recent, len(h.recent) > 0 && h.recent[0].Flushes
}
