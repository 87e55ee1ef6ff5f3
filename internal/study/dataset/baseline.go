package dataset

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/sampler/record"
)

// sampled is what a run's samples alone say of it.
type sampled struct {
	// States counts samples by reason, or by "ISSUED TYPE", and then by "@" and the kind of instruction.
	States     map[string]uint64 `json:"states"`
	IdleLanes  float64           `json:"idle_lanes"`  // share
	EmptySlots float64           `json:"empty_slots"` // share of the sampled wave's CU
}

const issuedPrefix = "ISSUED "

func summarise(c *record.Capture, samples []record.Sample) sampled {
	type key struct {
		instruction int32
		issued      bool
		kind        record.InstructionType
		reason      record.StallReason
	}
	counts := map[key]uint64{}
	var lanes, waves uint64
	for i := range samples {
		s := &samples[i]
		counts[key{s.Instruction, s.Issued, s.Type, s.Reason}]++
		lanes, waves = lanes+uint64(bits.OnesCount64(s.ExecMask)), waves+uint64(s.WaveCount)
	}
	gpu, n := c.Agents[0], uint64(len(samples))
	out := sampled{
		States: map[string]uint64{}, IdleLanes: 1 - profile.Ratio(lanes, n*uint64(gpu.WaveSize)),
		EmptySlots: 1 - profile.Ratio(waves, n*uint64(gpu.SIMDsPerCU*gpu.WavesPerSIMD)),
	}
	for k, count := range counts {
		state := profile.State(k.reason).String()
		if k.issued {
			state = issuedPrefix + k.kind.String()
		}
		inst := profile.Instruction{Text: c.InstructionOf(&record.Sample{Instruction: k.instruction}).Text}
		out.States[state+"@"+inst.Class().String()] += count
	}
	return out
}

// features are square roots of shares, which keeps the largest from drowning the rest.
func (s *sampled) features(total uint64) map[string]float64 {
	features := map[string]float64{"idle lanes": math.Sqrt(max(s.IdleLanes, 0)), "empty slots": math.Sqrt(max(s.EmptySlots, 0))}
	for state, count := range s.States {
		features[state] = math.Sqrt(profile.Ratio(count, total))
	}
	return features
}

// confusion trains a nearest-centroid classifier on the stochastic runs of the
// train split, and counts its guesses for those of the test split by their true label.
func confusion(runs []*Run) map[string]map[string]int {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r *Run) bool { return r.Method != record.Stochastic.String() || r.Samples == 0 })
	sums, sizes, names := map[string]map[string]float64{}, map[string]float64{}, map[string]bool{}
	for _, r := range runs {
		if r.Split != train {
			continue
		}
		if sizes[r.Label]++; sums[r.Label] == nil {
			sums[r.Label] = map[string]float64{}
		}
		for name, value := range r.Sampled.features(r.Samples) {
			sums[r.Label][name] += value
			names[name] = true
		}
	}
	labels, order := slices.Sorted(maps.Keys(sums)), slices.Sorted(maps.Keys(names))
	counts := map[string]map[string]int{}
	for _, r := range runs {
		if r.Split != test || labels == nil {
			continue
		}
		features, distances := r.Sampled.features(r.Samples), make([]float64, len(labels))
		for i, label := range labels {
			for _, name := range order {
				difference := features[name] - sums[label][name]/sizes[label]
				distances[i] += difference * difference
			}
		}
		if counts[r.Label] == nil {
			counts[r.Label] = map[string]int{}
		}
		counts[r.Label][labels[slices.Index(distances, slices.Min(distances))]]++
	}
	return counts
}
