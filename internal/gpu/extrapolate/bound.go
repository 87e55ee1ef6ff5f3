package extrapolate

import (
	"fmt"
	"math"

	"github.com/wavesim/wavesim/internal/gpu/functional"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/timed"
	"github.com/wavesim/wavesim/sampler/record"
)

const (
	// deviations makes a bound of a standard deviation.
	deviations = 2
	// No scatter shows what leaving work out does to the start and end of a launch, or to
	// the caches' contents. These are set on the tuning suite of scripts/uneven: the error if
	// next to nothing is timed, and the further error if all of a wave's time is waiting for memory.
	edgeError, cacheError = 0.05, 0.15
)

// bound returns the relative error of the time, from the scatter of what was timed.
func (e *Estimate) bound(r *timed.Result) float64 {
	variance, drift := e.thinningError()
	cycles := observe.WaveCycles(e.short.counts) + observe.WaveCycles(e.long.counts)
	added := 1 - (observe.WaveCycles(e.short.timed)+observe.WaveCycles(e.long.timed))/cycles
	variance += added*chunkVariance(r.Chunks[:]) + square((e.short.guessed+e.long.guessed)/cycles)
	if !e.plan.Complete() {
		variance += e.plan.survey.variance()
	}
	var waiting float64
	for i := range e.short.counts {
		waiting += e.short.counts[i].Cycles[record.ReasonWaitcnt] + e.long.counts[i].Cycles[record.ReasonWaitcnt]
	}
	return deviations*math.Sqrt(variance) + math.Abs(drift) + (edgeError+cacheError*waiting/cycles)*max(1-e.SimulatedShare*e.plan.copies, 0) + e.plan.dieError()
}

// thinningError compares the pace of each stratum with its neighbour's, which
// gives a relative variance, and of its later half with its earlier, which shows
// whether the caches had settled.
func (e *Estimate) thinningError() (variance, drift float64) {
	p := e.plan
	type half struct{ cycles, cost float64 }
	halves := make([][2]half, len(p.strata))
	for i := range p.Picks {
		if pick, o := &p.Picks[i], p.origins[i]; !pick.Long && p.strata[o.stratum].thinned() {
			h := &halves[o.stratum][o.half]
			h.cycles += e.shares[i] / float64(p.dies) / e.cycles
			h.cost += pick.Weight * p.cost(bulk{groups: 1, total: float64(pick.Timed + pick.Omitted)})
		}
	}
	var before half
	for _, h := range halves {
		if h[0].cost == 0 || h[1].cost == 0 {
			continue
		}
		all := half{h[0].cycles + h[1].cycles, h[0].cost + h[1].cost}
		step := (h[1].cycles/h[1].cost - h[0].cycles/h[0].cost) * all.cost / 2
		variance, drift = variance+step*step, drift+step
		if before.cost > 0 {
			// A change of pace may lie anywhere between the two.
			variance += square((all.cycles/all.cost-before.cycles/before.cost)*min(all.cost, before.cost)) / 12
		}
		before = all
	}
	return variance, drift
}

// chunkVariance returns the relative variance of the time of all chunks, from
// how far the pace of each differs from the one before. The first has the wave's start in it.
func chunkVariance(chunks []timed.Chunk) (variance float64) {
	total := float64(chunks[0].Cycles)
	pace := func(c timed.Chunk) float64 { return float64(c.Cycles) / float64(c.Instructions) }
	for i := 1; i < len(chunks) && chunks[i].Instructions > 0; i++ {
		if total += float64(chunks[i].Cycles); i > 1 {
			variance += square((pace(chunks[i])-pace(chunks[i-1]))*float64(chunks[i].Instructions)) / 4
		}
	}
	return variance / square(max(total, 1))
}

// unseen says what could make the time wrong by any amount, if anything.
func (p *Plan) unseen(whole *timed.Result) string {
	s := p.survey
	switch {
	case p.Cut != nil:
		return "the later iterations of its loops were never timed"
	case p.missesTooSeldom(whole):
		return "its loops read most of their data in iterations that were not timed"
	case s.sizes != nil || p.Complete():
		return ""
	}
	if !s.Polls() && !hasLoop(s.d) {
		return ""
	}
	never := 100 * (1 - float64(len(p.Picks))/float64(s.groups))
	return fmt.Sprintf("%.0f%% of its workgroups never ran, and one of those may take far longer", math.Floor(never))
}

// missesTooSeldom reports whether the estimate has far fewer misses than the trials' data must cause,
// even if all the workgroups of a unit share it. The timed chunks have then passed over a phase of a loop.
func (p *Plan) missesTooSeldom(whole *timed.Result) bool {
	const margin = 2
	lines := functional.SampledLines * p.survey.mean(func(t *trial) int64 { return int64(len(t.Footprint)) })
	if p.shortening == 1 || lines*functional.SampledLineBytes < float64(margin*p.chip.L1.Bytes) {
		return false
	}
	vector, scalar := whole.Counters.Memory["l1"], whole.Counters.Memory["scalar_cache"]
	misses := float64(vector.Accesses-vector.Hits+scalar.Accesses-scalar.Hits) / float64(p.survey.groups)
	sharing := min(int64(p.occupancy.Groups), p.survey.groups/int64(p.chip.Units())+1)
	return margin*misses*float64(sharing) < lines
}
