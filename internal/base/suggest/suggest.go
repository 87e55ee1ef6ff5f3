// Package suggest finds the valid name that a mistyped one was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"
)

// Nearest returns the candidate with the fewest edits from name, the first of
// equals, or "" if there are no candidates.
func Nearest(name string, candidates []string) string {
	best, fewest := "", 0
	for i, candidate := range candidates {
		if n := edits(name, candidate); i == 0 || n < fewest {
			best, fewest = candidate, n
		}
	}
	return best
}

func edits(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// OneOf returns an error unless the value is among the choices.
func OneOf(value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("unknown value %q; the nearest is %s, of %s", value, Nearest(value, choices), strings.Join(choices, ", "))
}
