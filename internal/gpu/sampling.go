package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/sampler"
	"github.com/wavesim/wavesim/sampler/record"
)

// The intervals of stochastic sampling, in cycles.
const (
	shortestInterval  = 256
	longestOnHardware = 1 << 20
	longestInterval   = 1 << 31
)

// DefaultSampleLimit bounds the samples of one capture.
const DefaultSampleLimit = 200_000_000

// Sampling says how a launch is sampled. The zero value is stochastic
// sampling at an interval chosen from the launch.
type Sampling struct {
	Method record.Method
	// ByChip leaves the method to the chip. On settles it.
	ByChip bool
	// Interval is in cycles, or under host trap in microseconds.
	Interval  uint64
	EveryWave bool
	Seed      uint64
	// Limit bounds the samples. 0 is DefaultSampleLimit, and lets those of an extrapolated launch be thinned.
	Limit uint64
	Flaws Flaws
}

// SetMethod takes a method and a unit as rocprofv3 names them. Either may be empty.
func (s *Sampling) SetMethod(method, unit string) (err error) {
	implied := record.Stochastic
	s.ByChip = method == "" && unit == ""
	if strings.EqualFold(unit, "time") {
		implied = record.HostTrap
	}
	if s.Method, err = record.ParseMethod(strings.ToLower(cmp.Or(method, implied.String()))); err != nil {
		return err
	}
	own := map[record.Method]string{record.Stochastic: "cycles", record.HostTrap: "time"}[s.Method]
	if unit != "" && !strings.EqualFold(unit, own) {
		return fmt.Errorf("%v sampling takes --pc-sampling-unit %s; %s given", s.Method, own, unit)
	}
	return nil
}

// On returns the sampling with the chip's own method, if none was chosen.
func (s Sampling) On(c *chip.Chip) Sampling {
	if s.ByChip && c.Sampling.Stochastic == 0 {
		s.Method = record.HostTrap
	}
	s.ByChip = false
	return s
}

// Check returns an error for an interval that rocprofv3 would refuse.
func (s Sampling) Check() error {
	if s.Method == record.HostTrap && s.Flaws[LockError] > 0 {
		return errors.New("only stochastic samples can have a lock error")
	}
	n := s.Interval
	if s.Method == record.Stochastic && n != 0 && (bits.OnesCount64(n) != 1 || n < shortestInterval || n > longestInterval) {
		return fmt.Errorf("the stochastic sampling interval must be a power of two from %d to %d cycles; %d given",
			shortestInterval, uint64(longestInterval), n)
	}
	return nil
}

// schedule returns the ticks of a launch, and their interval at level 0.
func (s Sampling) schedule(c *chip.Chip, dispatchID uint64) (schedule sampler.Schedule, base uint64) {
	schedule = sampler.Schedule{
		Seed: s.Seed + dispatchID<<32, EveryWave: s.EveryWave, Together: s.Method == record.HostTrap,
		PicksPerInterval: c.Sampling.PicksPerInterval, Slots: c.SlotsPerUnit(),
	}
	base, unit := uint64(shortestInterval), 1.0
	if s.Method == record.HostTrap {
		base, unit = 1, float64(c.ClockMHz)
	}
	if s.Interval != 0 {
		// Asking for the interval that would have been chosen gives the same samples.
		schedule.Level = uint(bits.TrailingZeros64(s.Interval / base))
		base = s.Interval >> schedule.Level
	}
	schedule.BaseCycles = float64(base) * unit
	return schedule, base
}
