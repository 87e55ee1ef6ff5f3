package gpu

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/wavesim/wavesim/internal/gpu/extrapolate"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/timed"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

const (
	// An excerpt is watched at an interval of denseInterval cycles, doubled until there are at most mostStates.
	denseInterval, mostStates = 16, 1 << 18
	// Without a limit from the user, the extrapolated launches of a capture share
	// mostResampled samples, but each may have mostWanted.
	mostResampled = 500_000
)

// resample writes the samples of a whole launch, as copies of the states that were seen in its excerpt.
func (r *recording) resample(exact *truth.Dispatch, e *extrapolate.Estimate, wanted int) error {
	states, asked := r.held, r.sampling
	order := inTimeOrder(states)
	seenEvery := r.schedule.BaseCycles * math.Exp2(float64(r.schedule.Level))
	weights, total := make([]float64, len(states)), 0.0
	for _, i := range order {
		weights[i] = e.Weight(&states[i], asked.Method)
		total += weights[i]
	}

	r.schedule, r.interval = asked.schedule(r.device.Chip, r.id)
	rate := func() float64 { return seenEvery / r.schedule.BaseCycles / math.Exp2(float64(r.schedule.Level)) }
	most := float64(wanted)
	if asked.Interval != 0 {
		most = max(mostResampled-float64(r.resampled), mostWanted)
	}
	if asked.Interval != 0 && asked.Limit != 0 {
		if most = total * rate(); float64(r.Samples)+most > float64(asked.Limit) {
			return tooManySamples(asked.Limit)
		}
	}
	level, full := r.schedule.Level, total*rate()
	for total*rate() > most && r.interval<<r.schedule.Level < math.MaxInt64/2 {
		r.schedule.Level++
	}
	if asked.Interval != 0 && r.schedule.Level > level {
		exact.Notes = append(exact.Notes, fmt.Sprintf("The launch has about %.0f samples at this interval, and one in %d was written. "+
			"A --sample-limit above that count writes them all.", full, uint64(1)<<(r.schedule.Level-level)))
	}

	random := rand.New(rand.NewPCG(r.schedule.Seed, 0))
	dies := int64(timed.Dies(r.device.Chip))
	due, each, copied := random.Float64(), rate(), make([]observe.Sample, 1)
	for _, i := range order {
		if due += weights[i] * each; due >= 1 {
			exact.Extrapolation.DistinctStates++
		}
		for ; due >= 1; due-- {
			// A state stands for the time until its wave slot would be seen again.
			cycle := float64(states[i].Timestamp) + (random.Float64()-0.5)*seenEvery
			group, at := e.Place(states[i].Pick, cycle, random.Float64())
			copied[0] = states[i]
			copied[0].Timestamp, copied[0].Hardware.Chiplet = uint64(at), uint8(group%dies)
			id := r.launch.dispatch.GroupID(group)
			copied[0].Workgroup = record.Dim3{X: id[0], Y: id[1], Z: id[2]}
			if err := r.write(copied); err != nil {
				return err
			}
		}
	}
	r.resampled += r.written
	return nil
}

// inTimeOrder lists the indices of states, which are too large to move about.
func inTimeOrder(states []observe.Sample) []int32 {
	times, order := make([]uint64, len(states)), make([]int32, len(states))
	for i := range states {
		times[i], order[i] = states[i].Timestamp, int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(times[a], times[b]), cmp.Compare(a, b)) })
	return order
}
