package results

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Pair is one change to a kernel, by the names of two rows.
type Pair struct{ Chip, Before, After string }

const (
	// A smaller speed-up than this may be noise, and is not scored.
	leastChange = 1.1
	// A speed-up this near to the measured one has the right size.
	pairTolerance = 0.2
)

func (rows Rows) pairTable(pairs []Pair) string {
	var b strings.Builder
	b.WriteString("| Chip | Before | After | Measured speed-up | Simulated | Right in |\n|---|---|---|--:|--:|---|\n")
	var scored, direction, size int
	for _, p := range pairs {
		own := rows.On(p.Chip)
		before := slices.IndexFunc(own, func(r Row) bool { return r.Name == p.Before })
		after := slices.IndexFunc(own, func(r Row) bool { return r.Name == p.After })
		if before < 0 || after < 0 {
			continue
		}
		measured, simulated := own[before].Measured/own[after].Measured, own[before].Simulated/own[after].Simulated
		if max(measured, 1/measured) < leastChange {
			continue
		}
		scored++
		var right []string
		if (measured-1)*(simulated-1) > 0 {
			direction++
			right = append(right, "direction")
		}
		if math.Abs(simulated/measured-1) <= pairTolerance {
			size++
			right = append(right, "size")
		}
		if right == nil {
			right = []string{"neither"}
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s | %.2f | %.2f | %s |\n", p.Chip, p.Before, p.After, measured, simulated, strings.Join(right, ", "))
	}
	if scored == 0 {
		return none
	}
	return fmt.Sprintf("Of the %d pairs that really differ by 10%% or more, %d have the right direction, and %d the speed-up within 20%%.\n\n%s",
		scored, direction, size, &b)
}
