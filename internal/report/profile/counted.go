package profile

import (
	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Counted is what counters say of a kernel's mean dispatch.
type Counted struct {
	counters.Source
	// Nanoseconds is the time of the dispatches that were counted, which need not be those that were sampled.
	Nanoseconds float64
	// PeaksOf names the built-in chip whose Facts stand in for a real GPU's.
	PeaksOf string

	dispatches float64
	// readings counts, for each counter, the dispatches in which it was read.
	readings counters.Values
}

func (k *Kernel) counted() *Counted {
	if k.Counted == nil {
		k.Counted = &Counted{Source: counters.Source{Target: k.Agent.Target}}
	}
	return k.Counted
}

// addEvents adds a simulated dispatch. A truth file of an earlier release has no events.
func (k *Kernel) addEvents(s *truth.Summary) {
	if s.Counters.Events == nil {
		return
	}
	c := k.counted()
	if c.Events == nil {
		c.Events, c.Facts = counters.Values{}, s.Counters.Chip
	}
	c.dispatches, c.Nanoseconds = c.dispatches+1, c.Nanoseconds+float64(s.TimeNS)
	for name, amount := range s.Counters.Events {
		c.Events[name] += amount
	}
}

// finish turns sums into means.
func (c *Counted) finish() {
	c.Nanoseconds /= c.dispatches
	for name := range c.Events {
		c.Events[name] /= c.dispatches
	}
	for name := range c.Read {
		c.Read[name] /= c.readings[name]
	}
}
