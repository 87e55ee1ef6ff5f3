package extrapolate

import (
	"cmp"
	"slices"
)

// A clock turns the cycles of an excerpt into those of its launch, on one die.
type clock struct {
	// It is linear between these readings.
	excerpt, launch []float64
	end             float64
}

func (c *clock) at(cycle float64) float64 {
	i, _ := slices.BinarySearch(c.excerpt, cycle)
	if i == len(c.excerpt) {
		return c.end
	} else if i == 0 {
		return max(cycle, 0)
	}
	return c.launch[i-1] + (c.launch[i]-c.launch[i-1])*(cycle-c.excerpt[i-1])/(c.excerpt[i]-c.excerpt[i-1])
}

// stretchDie makes the clock of a die from its picks. Each cycle is shared out
// among the workgroups that are resident, and each share counts as often as its
// workgroup's weight and stretch say. Once the last has started, none stands for others.
func (e *Estimate) stretchDie(dealt []int32) (c clock) {
	if len(dealt) == 0 {
		return c
	}
	type event struct {
		at     int64
		pick   int32
		change float64
	}
	picks := e.plan.Picks
	events, lastStart := make([]event, 0, 2*len(dealt)), int64(0)
	for i, index := range dealt {
		p := &picks[index]
		// A die that waits for its dispatcher is never empty.
		end := max(p.End, picks[dealt[min(i+1, len(dealt)-1)]].Start, p.Start+1)
		events, lastStart = append(events, event{p.Start, index, 1}, event{end, index, -1}), max(lastStart, p.Start)
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })

	// share is the cycles that a workgroup would have had if resident from the start.
	var resident, weighted, unweighted, share float64
	now := events[0].at
	c.end = float64(now)
	c.excerpt, c.launch = []float64{c.end}, []float64{c.end}
	for _, ev := range events {
		if ev.at > now {
			each := float64(ev.at-now) / max(resident, 1)
			if now < lastStart {
				c.end, share = c.end+each*max(weighted, 0), share+each
			} else {
				c.end += each * unweighted
			}
			now = ev.at
			c.excerpt, c.launch = append(c.excerpt, float64(now)), append(c.launch, c.end)
		}
		p := &picks[ev.pick]
		stretch := ev.change * e.stretch(p)
		resident, weighted, unweighted = resident+ev.change, weighted+p.Weight/e.plan.copies*stretch, unweighted+stretch
		e.shares[ev.pick] -= share * p.Weight * stretch
	}

	// A workgroup that is stretched more than its neighbours outlasts them.
	end := c.end
	for _, index := range dealt {
		if p := &picks[index]; p.Long {
			end = max(end, c.at(float64(p.Start))+e.stretch(p)*float64(p.End-p.Start))
		}
	}
	c.end, c.launch[len(c.launch)-1] = end, end
	return c
}
