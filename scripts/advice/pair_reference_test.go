//go:build reference

package main

import (
	"slices"
	"testing"
)

// These are the pairs whose first finding is far inside the tolerance, so that a change to the timing model leaves them right.
func TestFindingsOfPairs(t *testing.T) {
	steady := []string{"transpose", "add_matrices", "histogram", "two_species", "smooth", "scale", "column_sums", "blend"}
	b := &bench{set: tuning, dir: t.TempDir()}
	for _, p := range tuning.pairs {
		if !slices.Contains(steady, p.name) {
			continue
		}
		var right [2]int
		if row, err := b.compare(t.Context(), &p, &right, false); err != nil || right[0] != 1 {
			t.Error(p.name, row, err)
		}
	}
}
