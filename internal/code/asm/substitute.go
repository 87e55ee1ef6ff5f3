package asm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// A substitution is what the names and escapes in the body of a macro or repetition stand for.
type substitution struct {
	values map[string]string
	// calls is \@, the number of macro calls so far, and turn is \+, that of this body's expansions.
	calls, turn int
	// alternate is set under .altmacro, where a name needs no backslash and a & after it is dropped.
	alternate  bool
	hidCounter bool
}

// substitute returns a copy of body with values in place of their names. values is nil for .rept.
func (a *assembler) substitute(body []line, values map[string]string, turn int) ([]line, error) {
	sub := substitution{values: values, calls: a.calls, turn: turn, alternate: a.altMacro && a.bareNames}
	lines := slices.Clone(body)
	room := maxExpandedBytes - a.expandedBytes
	for i, l := range lines {
		if !sub.alternate && !strings.Contains(l.text, `\`) {
			continue
		}
		var text strings.Builder
		for rest := l.text; rest != ""; {
			var piece string
			piece, rest = sub.next(rest)
			text.WriteString(piece)
			if text.Len() > room {
				return nil, errExpansion
			}
		}
		room -= text.Len()
		lines[i].text = text.String()
	}
	a.hidCounter = a.hidCounter || sub.hidCounter
	return lines, nil
}

// next returns what stands for the first escape, word or byte of text, and the text after that.
func (s *substitution) next(text string) (piece, rest string) {
	switch {
	case strings.HasPrefix(text, `\()`):
		return "", text[3:]
	case strings.HasPrefix(text, `\+`):
		return strconv.Itoa(s.turn), text[2:]
	case strings.HasPrefix(text, `\@`) && s.values != nil:
		return strconv.Itoa(s.calls), text[2:]
	}
	after, escaped := strings.CutPrefix(text, `\`)
	length := expr.WordLength(after)
	if length == 0 {
		return text[:1], text[1:]
	}
	piece, rest = text[:len(text)-len(after)+length], after[length:]
	value, known := s.values[after[:length]]
	if known && (escaped || s.alternate) {
		s.hidCounter = s.hidCounter || hidesCounter(piece, rest)
		piece = value
	}
	if s.alternate && (escaped || known) {
		rest = strings.TrimPrefix(rest, "&")
	}
	return piece, rest
}

// hidesCounter reports whether a bare name is the counter in vmcnt(\vmcnt), which
// shows that the macro was written before LLVM replaced bare names.
func hidesCounter(name, rest string) bool {
	return strings.HasPrefix(rest, "(") && slices.Contains([]string{"vmcnt", "expcnt", "lgkmcnt"}, name)
}
