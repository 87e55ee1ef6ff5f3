package isa

import (
	"fmt"
	"strings"
)

// unknownMnemonic explains why a target has no instruction of this name.
func unknownMnemonic(name string, target Target) string {
	var others []string
	for _, other := range Targets() {
		if tableOf(other).byName()[name] != nil {
			others = append(others, other.String())
		}
	}
	if others != nil {
		return fmt.Sprintf("%s has no instruction %s; it exists on %s", target, name, strings.Join(others, ", "))
	}
	return fmt.Sprintf("unknown instruction %.60q", name)
}
