// Package observe holds what watches the scheduler: exact totals, samples and
// timelines. All of them read one Stream of events and change nothing, so a run
// takes the same cycles whoever watches.
//
// There are two events. A wave leaves an instruction, which ends a Stay; or a
// tick of the sampler sees a wave in the middle of one. Stay.Delays is the one
// place where a stay's cycles get their causes.
package observe

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/sampler/record"
)

// An Op is an instruction, as far as its delays depend on it.
type Op struct {
	Index int32
	// Issues is set if it needs a pipe, and CompetesEarly if it wants that before its operands are ready.
	Issues, CompetesEarly bool
	// Hidden marks the end of a wave that is cut short, which is no instruction of the kernel's.
	Hidden  bool
	Profile *arbiter.Profile
}

// NoBlame is the Blamed of a stay that waits for no memory instruction.
const NoBlame = -1

// A Stay is a wave's time at one instruction. It has been there Since a cycle:
// fetching it until Fetched, then waiting until Ready, then competing for a pipe.
type Stay struct {
	Since, Fetched, Ready int64
	// Refused is the part of the competing in which the pipe refused the wave.
	Refused int64
	// Blamed is the memory instruction that ends a wait.
	Blamed int32
	// Row is the first of the Tally's rows for the wave's Part.
	Row int32
	// Weight is how many times the Tally counts the stay.
	Weight int32
	// AtBarrier is set for the stay that follows the issue of an s_barrier.
	AtBarrier bool
	// Trapped is set while a host trap is on its way to the wave.
	Trapped bool

	SIMD, Slot, Index uint8
	Group             *[3]uint32
}

// Delays holds cycles by cause. The causes follow each other in this order.
type Delays [arbiter.NumCauses]int64

// Competes returns the cycle from which the wave wants its pipe or, if it needs none, goes on.
func (s *Stay) Competes(op *Op) int64 {
	if op.CompetesEarly {
		return s.Fetched
	}
	return s.Ready
}

// Delays adds to a count the cycles of a stay up to a cycle, by their causes, so many times.
func (s *Stay) Delays(op *Op, until, times int64, d *Delays) {
	if s.AtBarrier {
		d[arbiter.AtBarrier] += times * (until - s.Since)
		return
	}
	fetched := min(s.Fetched, until)
	d[arbiter.Fetching] += times * (fetched - s.Since)
	if !op.Issues {
		d[arbiter.Executing] += times * (until - fetched)
		return
	}
	competing := min(s.Competes(op), until)
	d[arbiter.Operand] += times * (competing - fetched)
	d[arbiter.Lost] += times * (until - competing - s.Refused)
	d[arbiter.PipeRefused] += times * s.Refused
}

// cause says why a wave does not issue in the slot at a cycle: it is the delay which that cycle adds to.
func (s *Stay) cause(op *Op, now int64, refused bool) (cause arbiter.Cause) {
	var before, after Delays
	later := *s
	if refused {
		later.Refused++
	}
	s.Delays(op, now, 1, &before)
	later.Delays(op, now+1, 1, &after)
	for before[cause] == after[cause] {
		cause++
	}
	return cause
}

// A Stream takes the events of one compute unit.
type Stream struct {
	Tally *Tally
	// Timeline is nil for all units but one at most.
	Timeline *Timeline
	Sampler  Sampler
}

// Left ends a stay: the instruction issues now, or needs no pipe and is over.
func (e *Stream) Left(s *Stay, op *Op, now int64) {
	r := &e.Tally.rows[s.Row+op.Index]
	if !s.AtBarrier {
		r.executed += int64(s.Weight)
	}
	if now != s.Since {
		s.Delays(op, now, int64(s.Weight), &r.delays)
		if !op.Issues && op.Profile.Reasons[arbiter.Executing] == record.ReasonWaitcnt && s.Blamed != NoBlame {
			e.Tally.blame(s, op, now)
		}
	}
	if e.Timeline != nil {
		e.Timeline.Left(s, op, now)
	}
}

// A Sighting is what a tick sees of a wave beyond its Stay.
type Sighting struct {
	Op    *Op
	Exec  uint64
	Place record.HardwareID
	// Pick is the place of the wave's workgroup in an excerpt of the launch.
	Pick int32
	// Only a stochastic sample shows the rest. Wave is its bit in the Decision.
	Decision          *arbiter.Decision
	Wave              arbiter.Waves
	BranchTaken       bool
	WaveCount         int
	HasMemoryCounters bool
	Memory            record.MemoryCounters
}
