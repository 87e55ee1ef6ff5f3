package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/kernels"
)

// A comparison sets a published stall profile beside its simulation.
type comparison struct {
	published
	chip      string
	simulated *truth.Dispatch
}

func (c *calibration) stallProfiles(ctx context.Context) (comparisons []comparison, err error) {
	vcopy, err := c.vcopyProfile()
	if err != nil {
		return nil, err
	}
	for _, p := range append(slices.Clone(publishedProfiles), vcopy) {
		if !c.wants(p.kernel) {
			continue
		}
		launch, err := kernels.Profile(p.kernel)
		if err != nil {
			return nil, err
		}
		launch.Grid[0] = cmp.Or(p.groups, launch.Grid[0])
		j, err := c.job(ctx, launch)
		if err != nil {
			return nil, err
		}
		d, err := j.Run(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.kernel, err)
		}
		comparisons = append(comparisons, comparison{p, launch.Chip, d})
		log.Printf("%s: %.1f µs", p.kernel, float64(d.TimeNS)/1000)
		if c.logCounters(d); c.verbose {
			log.Printf("    real %v\n    instructions %v\n    real %v", normalised(p.reasons),
				normalised(comparisons[len(comparisons)-1].byInstruction()), normalised(p.instructions))
		}
	}
	return comparisons, nil
}

func byReason(d *truth.Dispatch) counts {
	c := counts{}
	for reason, cycles := range d.WaveCycles {
		c[reason] = float64(cycles)
	}
	return c
}

func (c comparison) byInstruction() counts {
	cycles := counts{}
	for _, in := range c.simulated.Instructions {
		cycles[c.instructionKey(in.Text)] += float64(in.WaveCycles.Total())
	}
	return cycles
}

func (c counts) String() string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(c)) {
		parts = append(parts, fmt.Sprintf("%s %.3f", key, c[key]))
	}
	return strings.Join(parts, ", ")
}

func normalised(c counts) counts {
	total, shares := 0.0, counts{}
	for _, key := range slices.Sorted(maps.Keys(c)) {
		total += c[key]
	}
	for key, n := range c {
		shares[key] = n / total
	}
	return shares
}

// distance is the total variation distance between two sets of counts, or NaN without the first.
func distance(a, b counts) float64 {
	if a == nil {
		return math.NaN()
	}
	shared, sharesB := 0.0, normalised(b)
	for key, share := range normalised(a) {
		shared += min(share, sharesB[key])
	}
	return max(1-shared, 0)
}

// topReason returns the commonest reason for not issuing.
func topReason(c counts) (top string) {
	for _, reason := range slices.Sorted(maps.Keys(c)) {
		if reason != truth.Issued && c[reason] > c[top] {
			top = reason
		}
	}
	return top
}

func (c comparison) issuedShares() (measured, simulated float64) {
	return c.issuedShare + normalised(c.reasons)[truth.Issued], normalised(byReason(c.simulated))[truth.Issued]
}

func profileTable(comparisons []comparison) string {
	var b strings.Builder
	b.WriteString("| Kernel | Chip | Top reason, real / simulated | Distance by reason | By instruction | Issued, real / simulated | Waves, real / simulated |\n")
	b.WriteString("|---|---|---|--:|--:|--:|--:|\n")
	for _, c := range comparisons {
		reasons := byReason(c.simulated)
		top := topReason(c.reasons) + " / " + topReason(reasons)
		if topReason(c.reasons) == topReason(reasons) {
			top = topReason(reasons) + " in both"
		} else if c.reasons == nil {
			top = "–" + top
		}
		measured, simulated := c.issuedShares()
		waves := c.waves
		if waves == 0 {
			waves = math.NaN()
		}
		line := fmt.Sprintf("| %s | %s | %s | %.3f | %.3f | %.1f%% / %.1f%% | %.1f / %.1f |\n", c.kernel+c.variant, c.chip, top,
			distance(c.reasons, reasons), distance(c.instructions, c.byInstruction()),
			100*measured, 100*simulated, waves, c.simulated.Counters.Occupancy.MeanWaveCount)
		b.WriteString(strings.ReplaceAll(line, "NaN", "–"))
	}
	return b.String()
}
