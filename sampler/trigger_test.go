package sampler

import (
	"math"
	"slices"
	"testing"
)

func ticks(s Schedule, unit int, until int64) []Tick {
	var all []Tick
	for tick := s.Next(unit, 0); tick.Cycle < until; tick = s.Next(unit, tick.Cycle+1) {
		all = append(all, tick)
	}
	return all
}

func TestTicksAreEvenOverSlotsAndLoopPhases(t *testing.T) {
	const cycles = 1 << 27
	all := ticks(Schedule{BaseCycles: 256, Level: 2, PicksPerInterval: 0.25, Slots: 32}, 3, cycles)
	if want := cycles / 1024 / 4; len(all) != want {
		t.Fatalf("%d ticks, want %d", len(all), want)
	}
	var bySlot, byPhase [32]float64
	for _, tick := range all {
		bySlot[tick.Slot]++
		byPhase[tick.Cycle%1024/32]++
	}
	mean := float64(len(all)) / 32
	for i := range 32 {
		if math.Abs(bySlot[i]-mean) > 4*math.Sqrt(mean) || math.Abs(byPhase[i]-mean) > 4*math.Sqrt(mean) {
			t.Errorf("bin %d: %v by slot and %v by phase, want about %v", i, bySlot[i], byPhase[i], mean)
		}
	}
}

func TestThinningGivesTheLongerIntervalsTicks(t *testing.T) {
	s := Schedule{Seed: 7, BaseCycles: 256, PicksPerInterval: 0.17, Slots: 32}
	thinned := slices.DeleteFunc(ticks(s, 0, 1e6), func(tick Tick) bool { return tick.Depth < 3 })
	s.Level = 3
	if want := ticks(s, 0, 1e6); len(want) == 0 || !slices.Equal(thinned, want) {
		t.Errorf("thinning kept %d ticks; the schedule has %d", len(thinned), len(want))
	}
}

func TestSeedsAndUnitsTickApart(t *testing.T) {
	s := Schedule{BaseCycles: 4096, EveryWave: true}
	other := s
	other.Seed = 1
	if a := s.Next(0, 0); a.Slot != AllSlots || a.Cycle == s.Next(1, 0).Cycle || a.Cycle == other.Next(0, 0).Cycle {
		t.Errorf("got %+v, %+v and %+v", a, s.Next(1, 0), other.Next(0, 0))
	}
}

func TestIntervalBeyondAnyRunNeverTicks(t *testing.T) {
	s := Schedule{BaseCycles: math.MaxUint64 * 2100, PicksPerInterval: 1, Slots: 32}
	if got := s.Next(0, 0).Cycle; got != math.MaxInt64 {
		t.Errorf("ticked at %d", got)
	}
}

func TestUnitsTickTogetherAfterTheFirstRounds(t *testing.T) {
	s := Schedule{BaseCycles: 1000, PicksPerInterval: 1, Slots: 32, Together: true}
	if a, b := s.Next(1, 1e6), s.Next(2, 1e6); a != b {
		t.Errorf("late ticks differ: %+v and %+v", a, b)
	}
	if a, b := s.Next(1, 0), s.Next(2, 0); a == b {
		t.Errorf("the first ticks are both %+v", a)
	}
}
