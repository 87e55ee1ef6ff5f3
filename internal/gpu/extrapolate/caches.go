package extrapolate

import (
	"context"

	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/gpu/functional"
)

// An excerpt touches less data than its launch, and on the same caches it would hit more often.

// Caches says what an excerpt must be given for its hits to be those of the launch.
type Caches struct {
	// L2 is the share of its size that L2 keeps.
	L2 float64
	// FirstReads is the share of the lines that one die reads which no other has read before it.
	FirstReads float64
}

const (
	// L2 keeps leastL2 for what workgroups pass to each other within a lap, and
	// inUseRoom times the lines that they come back to. No shortening reduces either.
	leastL2, inUseRoom = 1. / 8, 2
	// A glimpse executes as many wave-instructions as a die times, and of each wave at least leastGlimpse.
	leastGlimpse = 200
)

// Caches works that out from the trials, and from a glimpse of neighbouring workgroups.
func (p *Plan) Caches(ctx context.Context, pool *parallel.Pool) (Caches, error) {
	touched, inUse := p.footprint()
	if touched == 1 && !p.OneDie {
		return Caches{1, 1}, nil
	}
	s, middle := p.survey, p.strata[len(p.strata)/2]
	allowed, waves := p.expected*p.copies/float64(p.dies), float64(s.d.WavesPerGroup())
	groups := p.generation
	if p.OneDie {
		groups = max(groups, int64(allowed/min(leastGlimpse*waves, s.Instructions()/float64(s.groups))))
	}
	groups = min(groups, middle.last-middle.warm)
	first := (middle.warm + middle.last - groups) / 2
	reads, err := functional.Glimpse(ctx, s.d, pool, first, first+groups, max(int(allowed/waves/float64(groups)), leastGlimpse))
	resident := min(p.generation, s.groups)
	inUse *= p.distinctOnDie(reads[:min(resident, groups)]) * float64(resident) / float64(p.dies)
	return Caches{min(max(touched, leastL2)+inUseRoom*inUse/float64(p.chip.L2.Bytes), 1), p.firstReads(reads)}, err
}

// footprint returns the share of the trials' lines that their timed parts touch, and the bytes that one has in use at a time.
// The share is 1 if loops go round the same lines or gather from one table, and as little as is timed if they stream.
func (p *Plan) footprint() (touched, inUse float64) {
	// It is above all a later generation that finds lines which the omitted laps would have evicted.
	if p.shortening == 1 || p.survey.generations(p.generation) == 1 && !p.allowance.Tight {
		return 1, 0
	}
	timedAtFirst := map[uint64]bool{}
	var trials, timed, common, unlike float64
	for i := range p.survey.trials {
		t := &p.survey.trials[i]
		if t.Footprint == nil {
			continue
		}
		length, spans := longestWave(t), int64(0)
		for line, use := range t.Footprint {
			isTimed := p.times(use, length)
			if before, known := timedAtFirst[line]; known {
				common, unlike = common+1, unlike+oneIf(before != isTimed)
			} else {
				timedAtFirst[line], timed = isTimed, timed+oneIf(isTimed)
			}
			spans += use.Last - use.First
		}
		trials, inUse = trials+1, inUse+float64(spans)/float64(length)
	}
	touched = timed / float64(len(timedAtFirst))
	// If workgroups come to the same lines at unrelated points, this share is timed in only one of two, and many cover them all.
	if byChance := 2 * touched * (1 - touched); len(timedAtFirst) == 0 || unlike > common*byChance/2 {
		return 1, 0
	}
	return touched, inUse / trials * functional.SampledLines * functional.SampledLineBytes
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// times reports whether some of a line's use lies in the timed part of a wave of some length.
func (p *Plan) times(use functional.Use, length int64) bool {
	if p.Cut != nil {
		return float64(use.First) <= float64(length)/p.shortening
	}
	period := int64(float64(p.Chunk) * p.shortening)
	return use.First%period < p.Chunk || use.Last/period > use.First/period
}

// distinctOnDie returns the share of consecutive workgroups' lines that no other on the same die reads too.
func (p *Plan) distinctOnDie(reads [][]uint64) float64 {
	onDies, all := map[[2]uint64]bool{}, 0
	for i, lines := range reads {
		for _, line := range lines {
			onDies[[2]uint64{line, uint64(i) % uint64(p.dies)}] = true
		}
		all += len(lines)
	}
	return float64(max(len(onDies), 1)) / float64(max(all, 1))
}

// firstReads counts in the later half of consecutive workgroups. The earlier only shows what that finds.
func (p *Plan) firstReads(reads [][]uint64) float64 {
	readers := map[uint64]uint64{}
	var newToDie, newToChip int
	for i, lines := range reads {
		die := uint64(1) << (int64(i) % p.dies)
		for _, line := range lines {
			before := readers[line]
			readers[line] = before | die
			if 2*i >= len(reads) && before&die == 0 {
				newToDie++
				if before == 0 {
					newToChip++
				}
			}
		}
	}
	if newToDie == 0 {
		return 1
	}
	return float64(newToChip) / float64(newToDie)
}
