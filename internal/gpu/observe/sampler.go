package observe

import (
	"math"
	"slices"

	"github.com/wavesim/wavesim/sampler"
	"github.com/wavesim/wavesim/sampler/record"
)

// Sampling says when to sample, and where the samples go.
type Sampling struct {
	// Deliver may raise the Schedule's Level.
	Schedule *sampler.Schedule
	Method   record.Method
	// MaxSkid is the most instructions that a wave runs before it takes a host trap.
	MaxSkid int
	// Deliver takes some samples of one unit, and does not keep the slice.
	Deliver func([]Sample) error
}

// A Sample lacks what only the caller knows. Its Timestamp is the cycle, and
// its Instruction the index of the op.
type Sample struct {
	record.Sample
	// Depth is that of the tick.
	Depth uint8
	Pick  int32
}

// A Sampler takes the samples of one unit.
type Sampler struct {
	// Slot is the issue slot in which the next Tick falls.
	Slot int64
	Tick sampler.Tick

	sampling   *Sampling
	unit       int
	slotCycles int64
	samples    []Sample
	traps      []trap
}

// A trap is a host trap that a wave takes after some more instructions.
type trap struct {
	stay *Stay
	skid int
	tick sampler.Tick
}

// NewSampler returns a sampler that is stopped. The sampling is nil for none.
func NewSampler(sampling *Sampling, unit int, slotCycles int64) Sampler {
	return Sampler{Slot: math.MaxInt64, sampling: sampling, unit: unit, slotCycles: slotCycles}
}

// Start begins to tick from a cycle, as the unit has waves from then on.
func (p *Sampler) Start(from int64) {
	if p.sampling != nil {
		p.setTick(p.sampling.Schedule.Next(p.unit, from))
	}
}

// Stop ends the ticks, as the unit has no wave left.
func (p *Sampler) Stop() { p.Slot = math.MaxInt64 }

// Advance goes on to the next tick.
func (p *Sampler) Advance() { p.setTick(p.sampling.Schedule.After(p.unit, p.Tick)) }

func (p *Sampler) setTick(t sampler.Tick) { p.Tick, p.Slot = t, t.Cycle-t.Cycle%p.slotCycles }

// Seen samples a wave that the tick has picked, or sends it a host trap. The slot counts those of all SIMDs.
func (p *Sampler) Seen(s *Stay, seen *Sighting, slot int) {
	if p.sampling.Method == record.Stochastic {
		p.samples = append(p.samples, p.snapshot(s, seen))
		return
	}
	p.traps = append(p.traps, trap{s, p.Tick.Skid(slot, p.sampling.MaxSkid), p.Tick})
	p.Moved(s, seen, 0)
}

// AllInstructions is how far a wave has Moved when it ends, which takes all its traps.
const AllInstructions = math.MaxInt32

// Moved samples the host traps that a Trapped wave has reached, some instructions later.
func (p *Sampler) Moved(s *Stay, seen *Sighting, instructions int) {
	s.Trapped = false
	for i := range p.traps {
		t := &p.traps[i]
		if t.stay != s {
			continue
		}
		t.skid -= instructions
		if t.skid > 0 {
			s.Trapped = true
			continue
		}
		p.samples, t.stay = append(p.samples, locate(s, seen, t.tick)), nil
	}
	p.traps = slices.DeleteFunc(p.traps, func(t trap) bool { return t.stay == nil })
}

// Holds reports whether there are samples to deliver.
func (p *Sampler) Holds() bool { return len(p.samples) > 0 }

// Deliver hands the samples over.
func (p *Sampler) Deliver() error {
	samples := p.samples
	p.samples = p.samples[:0]
	return p.sampling.Deliver(samples)
}

// locate returns the part of a sample that both methods have.
func locate(s *Stay, seen *Sighting, tick sampler.Tick) Sample {
	return Sample{Depth: uint8(tick.Depth), Pick: seen.Pick, Sample: record.Sample{
		Timestamp: uint64(tick.Cycle), ExecMask: seen.Exec, Instruction: seen.Op.Index, Hardware: seen.Place,
		Workgroup: record.Dim3{X: s.Group[0], Y: s.Group[1], Z: s.Group[2]}, WaveInGroup: s.Index,
	}}
}

func (p *Sampler) snapshot(stay *Stay, seen *Sighting) Sample {
	s, profile, d := locate(stay, seen, p.Tick), seen.Op.Profile, seen.Decision
	s.WaveCount, s.Issued = uint32(seen.WaveCount), d.Issued&seen.Wave != 0
	s.PipesIssued, s.PipesStalled, s.DualIssueVALU = d.PipesIssued, d.PipesStalled, d.DualVALU
	s.HasMemoryCounters, s.Memory = seen.HasMemoryCounters, seen.Memory
	if s.Issued {
		s.Type, s.Reason = profile.Type, record.ReasonOtherWait // as hardware leaves it
		if seen.BranchTaken {
			s.Type = record.TypeBranchTaken
		}
		return s
	}
	s.Type, s.Reason = record.TypeNoInst, profile.Reasons[stay.cause(seen.Op, p.Slot, d.Refused&seen.Wave != 0)]
	if s.Reason == record.ReasonArbiterNotWin || s.Reason == record.ReasonArbiterWinExStall {
		s.Type = profile.Type
	}
	return s
}
