package memory

import (
	"math/rand/v2"
	"testing"
)

// clash is the rule of LDSUse, pair by pair.
func clash(a, b LDSUse) bool {
	return a == LDSStore || b == LDSStore || a == LDSUpdate && b == LDSLoad || a == LDSLoad && b == LDSUpdate
}

func TestTheLogMissesNoRaceAndAnExactOneInventsNone(t *testing.T) {
	const waves = 3
	random := rand.New(rand.NewPCG(1, 2))
	var judge LDSJudge
	verdicts := map[bool]int{}
	for range 3000 {
		spans, exact := LDSLog{}, LDSLog{Exact: true}
		spans.Reset(waves, AllLDSUses)
		exact.Reset(waves, AllLDSUses)
		users, races := map[uint32][]LDSAccess{}, false
		for range 2 + random.IntN(4) {
			a := LDSAccess{
				Wave: random.IntN(waves), Use: LDSUse(random.IntN(4)), Size: 1 << random.IntN(5),
				Lanes: 1<<(1+random.IntN(64)) - 1, Offsets: new([64]uint32),
			}
			if random.IntN(2) == 0 {
				a.Lanes = a.Lanes&random.Uint64() | 1<<random.IntN(64)
			}
			start, step := uint32(16*random.IntN(100)), uint32(a.Size*random.IntN(4))
			for lane := range a.Offsets {
				a.Offsets[lane] = start + step*uint32(lane)
				for at := a.Offsets[lane]; a.Lanes>>lane&1 != 0 && at < a.Offsets[lane]+uint32(a.Size); at++ {
					for _, other := range users[at] {
						races = races || other.Wave != a.Wave && clash(other.Use, a.Use)
					}
					users[at] = append(users[at], a)
				}
			}
			spans.Add(a, 0)
			exact.Add(a, 0)
		}
		if verdicts[races]++; exact.MayRace(&judge) != races || races && !spans.MayRace(&judge) {
			t.Fatalf("there is a race: %v; the exact log says %v, and that of spans %v", races, exact.MayRace(&judge), spans.MayRace(&judge))
		}
	}
	if min(verdicts[true], verdicts[false]) < 500 {
		t.Errorf("the cases are one-sided: %v", verdicts)
	}
}

func TestALongPhaseKeepsItsRaceInASmallLog(t *testing.T) {
	var log LDSLog
	var judge LDSJudge
	log.Reset(2, AllLDSUses)
	log.AddFlag(0, 0, 4, 1)
	for i := range uint32(100_000) {
		log.Add(LDSAccess{Wave: 1, Use: LDSLoad, Size: 4, Lanes: 1, Offsets: &[64]uint32{8 + i%300*8}}, 0)
	}
	if log.MayRace(&judge) || len(log.entries) > firstCompaction {
		t.Fatalf("a race, or %d entries", len(log.entries))
	}
	if log.Add(LDSAccess{Wave: 1, Use: LDSLoad, Size: 4, Lanes: 1, Offsets: new([64]uint32)}, 0); !log.MayRace(&judge) {
		t.Error("the read of the first store's word is missed")
	}
}

func TestFlagsRaceOnlyIfTheyDiffer(t *testing.T) {
	type store struct{ wave, value int }
	for _, c := range []struct {
		stores []store
		races  bool
	}{
		{[]store{{0, 1}, {1, 1}, {2, 1}}, false},
		{[]store{{0, 1}, {0, 2}}, false},
		{[]store{{0, 1}, {1, 2}}, true},
		{[]store{{0, 2}, {0, 1}, {1, 1}}, true},
		{[]store{{0, 1}, {1, 1}, {0, 2}, {1, 2}}, true},
	} {
		var log LDSLog
		log.Reset(3, AllLDSUses)
		for _, s := range c.stores {
			log.AddFlag(s.wave, 64, 4, uint32(s.value))
		}
		if got := log.MayRace(new(LDSJudge)); got != c.races {
			t.Errorf("%v: a race is %v", c.stores, got)
		}
	}
}
