package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/report/roofline"
)

// An Amount is something that both sides counted, in their mean dispatch.
type Amount struct {
	Name string  `json:"name"`
	A    float64 `json:"a"`
	B    float64 `json:"b"`
	// Change is B/A - 1, or 0 if A is 0.
	Change float64 `json:"change"`
	// A roof has a Unit. A counter has a Mark if one side is simulated.
	Unit string        `json:"unit,omitempty"`
	Mark counters.Mark `json:"mark,omitempty"`
}

func amountOf(name string, a, b float64) Amount {
	row := Amount{Name: name, A: a, B: b}
	const written = 1e-6 // rocprofv3's files have six decimals
	if a != 0 && math.Abs(a-b) > written {
		row.Change = b/a - 1
	}
	return row
}

// roofs compares those of two kernels' roofs that both came under.
func roofs(a, b *profile.Kernel) (rows []Amount) {
	x, y := roofline.Of(a), roofline.Of(b)
	if x == nil || y == nil {
		return nil
	}
	// Counters cannot tell DRAM's bytes from those that an Infinity Cache served, and a simulation can.
	likeDRAM := (a.Counted.Events == nil) == (b.Counted.Events == nil) ||
		!slices.ContainsFunc(x.Memory, func(roof roofline.Roof) bool { return roof.ID == "infinity_cache" })
	others := slices.Concat(y.Compute, y.Memory)
	for _, roof := range slices.Concat(x.Compute, x.Memory) {
		i := slices.IndexFunc(others, func(other roofline.Roof) bool { return other.ID == roof.ID })
		if i >= 0 && (likeDRAM || roof.ID != "dram") {
			row := amountOf(roof.Name, roof.Amount, others[i].Amount)
			row.Unit = roof.Unit()
			rows = append(rows, row)
		}
	}
	return rows
}

// counterRows compares the counters that a real side has or, between two simulations, all that are not zero.
func counterRows(a, b *profile.Counted) (rows []Amount) {
	if a == nil || b == nil {
		return nil
	}
	names := slices.Concat(slices.Collect(maps.Keys(a.Read)), slices.Collect(maps.Keys(b.Read)))
	if names == nil {
		for _, c := range counters.Of(a.Target) {
			names = append(names, c.Name)
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	inA, inB := a.Values(names), b.Values(names)
	for _, name := range names {
		x, hasX := inA[name]
		y, hasY := inB[name]
		if !hasX || !hasY || x == 0 && y == 0 {
			continue
		}
		row := amountOf(name, x, y)
		if c := counters.Lookup("", name); c != nil {
			row.Name = c.UsualName()
			if a.Events != nil || b.Events != nil {
				row.Mark = c.Mark
			}
		}
		rows = append(rows, row)
	}
	apart := func(r Amount) float64 { return math.Abs(r.A-r.B) / max(math.Abs(r.A), math.Abs(r.B)) }
	slices.SortStableFunc(rows, func(x, y Amount) int { return cmp.Compare(apart(y), apart(x)) })
	return rows
}
