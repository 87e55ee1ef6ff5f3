package asm

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/code/codeobj"
)

// A line is one statement. Its comments are blanked, so columns are kept.
type line struct {
	text string
	codeobj.Location
	// caller is the outermost macro call that the line comes from, or nil.
	caller *codeobj.Location
}

// origin is the line that samples are attributed to.
func (l line) origin() codeobj.Location {
	if l.caller != nil {
		return *l.caller
	}
	return l.Location
}

// splitLines returns a file's lines, without those that hold only comments.
func splitLines(name string, source []byte) ([]line, error) {
	if len(source) > MaxSourceBytes {
		return nil, limit.Errorf("%s is larger than the limit of %d MiB for assembly", name, MaxSourceBytes>>20)
	}
	source, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), source)
	if err != nil || bytes.IndexByte(source, 0) >= 0 {
		return nil, fmt.Errorf("%s is not assembly text", name)
	}
	var lines []line
	var comment *Error // the block comment that is open
	var pending line
	number := 0
	for text := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(source))) {
		number++
		here := codeobj.Location{File: name, Line: number}
		text, open := blankComments(strings.TrimSuffix(text, "\n"), comment != nil)
		if strings.TrimSpace(pending.text) == "" {
			pending = line{text: text, Location: here}
		} else if strings.TrimSpace(text) != "" {
			pending.text += text // a block comment does not end a statement
		}
		switch {
		case open < 0:
			if comment = nil; strings.TrimSpace(pending.text) != "" {
				lines = append(lines, pending)
			}
			pending = line{}
		case open > 0:
			comment = &Error{Location: here, Column: open, Message: "this comment has no */"}
		}
	}
	if comment != nil {
		return nil, comment
	}
	return lines, nil
}

// blankComments removes a line's comments. If a block comment is open at its
// end, open is the column where it started, or 0 for an earlier line; else -1.
func blankComments(text string, inBlock bool) (_ string, open int) {
	if !inBlock && strings.HasPrefix(strings.TrimLeft(text, " \t"), "#") {
		return "", -1
	}
	for i := 0; i < len(text) || inBlock; i++ {
		switch rest := text[i:]; {
		case inBlock || strings.HasPrefix(rest, "/*"):
			skip := 0
			if !inBlock {
				skip, open = 2, i+1
			}
			end := strings.Index(rest[skip:], "*/")
			if end < 0 {
				return text[:i], open
			}
			end += skip + 2
			text, inBlock = text[:i]+strings.Repeat(" ", end)+rest[end:], false
			i += end - 1
		case rest[0] == ';' || strings.HasPrefix(rest, "//"):
			return text[:i], -1
		case rest[0] == '"' || rest[0] == '\'':
			i += quotedLength(rest) - 1
		}
	}
	return text, -1
}

// quotedLength is the length of the quoted text at the start, or 1 if it is never closed.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 1
}
