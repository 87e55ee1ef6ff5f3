package extrapolate

import (
	"math"

	"github.com/wavesim/wavesim/internal/gpu/functional"
)

// leastFootprint leaves L2 room for what all waves use within one lap, which no shortening reduces.
const leastFootprint = 1. / 8

// Footprint returns the share of its data that a workgroup touches while it is timed.
// That is all of it if its loop goes round the same lines, and as little as is timed if it streams.
func (p *Plan) Footprint() float64 {
	switch {
	case p.shortening == 1 || p.reached(0) == 0:
		return 1
	case p.Cut == nil:
		return max(p.touchedInChunks(), leastFootprint)
	}
	halvings, between := math.Modf(math.Log2(p.shortening))
	return max(((1-between)*p.reached(halvings)+between*p.reached(halvings+1))/p.reached(0), leastFootprint)
}

// reached returns the lines that a workgroup touches if its waves are halved so many times.
func (p *Plan) reached(halvings float64) float64 {
	return p.survey.mean(func(t *trial) int64 { return t.Footprint.Reached[min(int(halvings), len(t.Footprint.Reached)-1)] })
}

// touchedInChunks returns the chance that a timed chunk meets a line, for those
// lines that are in use longest. Data that fits in L2 then fits in its share of it,
// whichever lines the workgroups have in common.
func (p *Plan) touchedInChunks() float64 {
	const negligible = 0.1
	rest := negligible * p.reached(0)
	for i := len(functional.Footprint{}.InUse) - 1; i > 0; i-- {
		if rest -= p.survey.mean(func(t *trial) int64 { return t.Footprint.InUse[i] }); rest < 0 {
			return min((1+0.75*math.Exp2(float64(i))/float64(p.Chunk))/p.shortening, 1)
		}
	}
	return 1 / p.shortening
}
