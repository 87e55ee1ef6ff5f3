// Package advice attaches to an error the flags that would help. The code that
// fails cannot know which command it serves, so each command shows those that it has.
package advice

import (
	"errors"
	"fmt"
	"strings"
)

type advised struct {
	error
	flag, text string
}

func (a *advised) Unwrap() error { return a.error }

// With attaches a text that tells how to use a flag, which is named without its dashes.
func With(err error, flag, text string) error { return &advised{err, flag, text} }

// Text returns an error's message, with the advice on the flags that a command has.
// That follows the cause, before any further lines that give the place.
func Text(err error, has func(flag string) bool) string {
	cause, place, hasPlace := strings.Cut(err.Error(), "\n")
	var texts []string
	for a, ok := errors.AsType[*advised](err); ok; a, ok = errors.AsType[*advised](a.error) {
		if has(a.flag) {
			texts = append([]string{a.text}, texts...)
		}
	}
	text := strings.Join(append([]string{cause}, texts...), "; ")
	if hasPlace {
		return fmt.Sprintf("%s\n%s", text, place)
	}
	return text
}
