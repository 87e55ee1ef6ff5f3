package gpu

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// chipNotes says how far the chip's timing can be trusted.
func (d *Device) chipNotes() (notes []string) {
	if d.Chip.Trust != "" {
		notes = append(notes, d.Chip.Trust)
	}
	if len(d.Chip.Overrides) > 0 {
		notes = append(notes, fmt.Sprintf("The chip is %s with %s.", d.Chip.Name, strings.Join(d.Chip.Overrides, ", ")))
	}
	return notes
}

// assumptionNotes warns if much of the waves' time, given as shares by parameter, rests on assumed ones.
func (d *Device) assumptionNotes(reliance map[string]float64) []string {
	const much, worthNaming = 1. / 3, 0.05
	maps.DeleteFunc(reliance, func(key string, _ float64) bool { return d.Chip.Origin(key) != chip.Assumed })
	keys := slices.SortedFunc(maps.Keys(reliance), func(a, b string) int {
		return cmp.Or(cmp.Compare(reliance[b], reliance[a]), cmp.Compare(a, b))
	})
	var total float64
	var named []string
	for _, key := range keys {
		if total += reliance[key]; named == nil || reliance[key] >= worthNaming {
			named = append(named, key)
		}
	}
	if total < much {
		return nil
	}
	return []string{fmt.Sprintf("About %.0f%% of the waves' time rests on parameters that are only assumed for this chip, chiefly %s.",
		100*total, strings.Join(named, ", "))}
}
