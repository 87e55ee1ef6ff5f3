package profiles

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/sampler/truth"
)

// Counts are samples or wave-cycles by some key.
type Counts map[string]float64

// ByReason returns a launch's wave-cycles by what the waves were doing.
func ByReason(d *truth.Dispatch) Counts {
	c := Counts{}
	for reason, cycles := range d.WaveCycles {
		c[reason] = float64(cycles)
	}
	return c
}

// regrouped adds up a launch's wave-cycles by a key of their instruction and reason.
func regrouped(d *truth.Dispatch, key func(in *truth.Instruction, reason string) string) Counts {
	c := Counts{}
	for i, in := range d.Instructions {
		for reason, cycles := range in.WaveCycles {
			c[key(&d.Instructions[i], reason)] += float64(cycles)
		}
	}
	return c
}

func (c Counts) keys() []string { return slices.Sorted(maps.Keys(c)) }

func (c Counts) String() string {
	var parts []string
	for _, key := range c.keys() {
		parts = append(parts, fmt.Sprintf("%s %.3f", key, c[key]))
	}
	return strings.Join(parts, ", ")
}

// Shares scales the counts to a sum of 1.
func (c Counts) Shares() Counts {
	total, shares := 0.0, Counts{}
	for _, key := range c.keys() {
		total += c[key]
	}
	for key, n := range c {
		shares[key] = n / total
	}
	return shares
}

// distance is the total variation distance between the shares of two sets of counts.
func distance(a, b Counts) float64 {
	shared, sharesA, sharesB := 0.0, a.Shares(), b.Shares()
	for _, key := range a.keys() {
		shared += min(sharesA[key], sharesB[key])
	}
	return max(1-shared, 0)
}
