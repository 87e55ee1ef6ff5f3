package asm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/isa/expr"
)

// A substitution is what the names and escapes in the body of a macro or repetition stand for.
type substitution struct {
	values map[string]string
	// calls is \@, the number of macro calls so far, and turn is \+, that of this body's expansions.
	calls, turn int
	// alternate is set under .altmacro, where a name needs no backslash and a & after it is dropped.
	alternate bool
}

// substitute returns a copy of body with values in place of their names. values is nil for .rept.
func (a *assembler) substitute(body []line, values map[string]string, turn int) ([]line, error) {
	sub := substitution{values, a.calls, turn, a.altMacro}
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
	if known && (escaped || s.alternate && !staysCounter(piece, value, rest)) {
		piece = value
	}
	if s.alternate && (escaped || known) {
		rest = strings.TrimPrefix(rest, "&")
	}
	return piece, rest
}

// staysCounter reports whether a bare name is the counter in vmcnt(\vmcnt), and its value no
// counter. LLVM 22 replaces it and fails, but such macros were written for versions without bare names.
func staysCounter(name, value, rest string) bool {
	counters := []string{"vmcnt", "expcnt", "lgkmcnt"}
	return strings.HasPrefix(rest, "(") && slices.Contains(counters, name) && !slices.Contains(counters, value)
}
