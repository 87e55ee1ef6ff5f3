package gpu

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/wavesim/wavesim/sampler/record"
)

// A delivery orders samples as hardware's trap handlers do, which race for places in one buffer: nearly by time.
type delivery struct {
	turns   []turn
	ordered []record.Sample
}

// A turn is sorted in place of its sample, which is many times the size.
type turn struct {
	cycle uint64
	index int
}

// order returns the samples by their cycles, each delayed by up to slack. The result holds until the next call.
func (d *delivery) order(samples []record.Sample, slack int) []record.Sample {
	d.turns, d.ordered = d.turns[:0], d.ordered[:0]
	for i := range samples {
		// A delay that depends on the sample alone is the same however the samples were gathered.
		s := &samples[i]
		random := rand.NewPCG(s.Timestamp, uint64(s.Workgroup.X))
		d.turns = append(d.turns, turn{s.Timestamp + random.Uint64()%uint64(slack+1), i})
	}
	slices.SortFunc(d.turns, func(a, b turn) int { return cmp.Or(cmp.Compare(a.cycle, b.cycle), a.index-b.index) })
	for _, t := range d.turns {
		d.ordered = append(d.ordered, samples[t.index])
	}
	return d.ordered
}
