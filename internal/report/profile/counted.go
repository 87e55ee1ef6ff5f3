package profile

import (
	"strings"

	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/sampler/record"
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
	if s.Counters.Events != nil {
		c := k.counted()
		c.Add(&s.Counters)
		c.dispatches, c.Nanoseconds = c.dispatches+1, c.Nanoseconds+float64(s.TimeNS)
	}
}

// AddCounters takes the readings of a capture, which may be of another run than the samples.
// They go to the kernels of the same names, unless those have a simulation's events.
func (c *Collector) AddCounters(capture *record.Capture, file string) {
	if len(capture.Readings) == 0 {
		return
	}
	if len(c.profile.Files) == 0 && file != "" { // with samples, their files name the profile
		c.profile.Files = []string{file}
	}
	c.counted = append(c.counted, capture)
}

func (c *Collector) applyReadings(capture *record.Capture) {
	lookUp := tables{capture: capture}
	owners, seen, launches := map[uint64]*draft{}, map[uint64]bool{}, map[*draft]int{}
	for _, r := range capture.Readings {
		d := lookUp.dispatch(r.DispatchID)
		if d == nil || lookUp.kernel(d.KernelID) == nil || int(r.Counter) >= len(capture.Counters) {
			continue
		}
		k := owners[d.KernelID]
		if k == nil {
			k = c.namesake(lookUp.kernel(d.KernelID), lookUp.agent(d.AgentID))
			owners[d.KernelID] = k
		}
		counted := k.counted()
		if counted.Events != nil {
			continue
		}
		if counted.Read == nil {
			counted.Read, counted.readings = counters.Values{}, counters.Values{}
			counted.Facts, counted.PeaksOf = c.Peaks(k.Agent)
		}
		if !seen[d.ID] {
			seen[d.ID] = true
			counted.dispatches, counted.Nanoseconds = counted.dispatches+1, counted.Nanoseconds+float64(duration(d))
			// A kernel without samples has only these dispatches, and each pass repeats them.
			if launches[k]++; k.Symbol.ID == 0 && launches[k] > k.Dispatches {
				k.addDispatch(d)
			}
		}
		name := counters.BaseName(capture.Counters[r.Counter].Name)
		counted.Read[name] += r.Value
		counted.readings[name]++
	}
	c.profile.Simulated = c.profile.Simulated || capture.Simulated
}

// namesake returns the kernel that a counted one is: one of its name, if possible with as many registers, or else a new one.
func (c *Collector) namesake(symbol *record.Kernel, agent record.Agent) (found *draft) {
	name := strings.TrimSuffix(strings.TrimSuffix(nameOf(symbol), " [clone .kd]"), ".kd")
	for _, k := range c.inOrder {
		// Two profilers may count one kernel's registers differently, but one tells its variants apart by them.
		if same := k.Symbol.VGPRs == symbol.VGPRs; k.Name == name && (found == nil && k.Symbol.ID != 0 || same) {
			found = k
			if same {
				break
			}
		}
	}
	if found == nil {
		unsampled := *symbol
		unsampled.ID = 0
		found = c.kernel(Kernel{Name: name, Symbol: unsampled})
	}
	if found.Agent.Target == "" {
		found.Agent = agent
	}
	return found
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
