// Package terminal lays out text for a terminal 100 columns wide, and keeps
// what came from a file from acting on that terminal.
package terminal

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Width is the width of a page, in cells.
const Width = 100

const (
	gutter   = "  "
	ellipsis = "…"
	numerals = "0123456789.,"
)

// Page collects lines that fit a terminal.
type Page struct {
	strings.Builder
}

// Printable escapes what could move a terminal's cursor or reorder its text.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteByte(' ')
		case unicode.IsGraphic(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// Clip shortens printable text to a number of terminal cells. A number is kept whole or dropped.
func Clip(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	end, used := 0, 0
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		if used += graphemes.Width(); used >= width {
			break
		}
		_, end = graphemes.Positions()
	}
	if strings.ContainsAny(text[end:end+1], numerals) {
		end = len(strings.TrimRight(text[:end], numerals))
	}
	return text[:end] + ellipsis
}

// clipStart is Clip for a text whose end matters most.
func clipStart(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	rest, dropped := text, ""
	for excess := uniseg.StringWidth(text) - width; excess >= 0 && rest != ""; {
		var cells int
		dropped, rest, cells, _ = uniseg.FirstGraphemeClusterInString(rest, -1)
		excess -= cells
	}
	if strings.ContainsAny(dropped, numerals) {
		rest = strings.TrimLeft(rest, numerals)
	}
	return ellipsis + rest
}

// Line adds a line, cut to the width of the page.
func (p *Page) Line(text string) {
	p.WriteString(strings.TrimRight(Clip(Printable(text), Width), " "))
	p.WriteByte('\n')
}

// Heading adds a line after a blank one.
func (p *Page) Heading(text string) {
	p.Line("")
	p.Line(text)
}

// Paragraph wraps text after a label, and indents the later lines to match.
func (p *Page) Paragraph(label, text string) {
	line, empty := label, true
	for word := range strings.FieldsSeq(Printable(text)) {
		if !empty && uniseg.StringWidth(line+" "+word) > Width {
			p.Line(line)
			line, empty = strings.Repeat(" ", uniseg.StringWidth(label)), true
		}
		if !empty {
			line += " "
		}
		line, empty = line+word, false
	}
	if !empty {
		p.Line(line)
	}
}

// Notes adds a list under the heading "Notes", unless it is empty.
func (p *Page) Notes(notes []string) {
	if len(notes) > 0 {
		p.Heading("Notes")
	}
	for _, note := range notes {
		p.Paragraph("  - ", note)
	}
}

// Bar draws a share to an eighth of a cell.
func Bar(share float64, width int) string {
	partial := []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	eighths := max(1, int(min(share, 1)*float64(width*8)+0.5))
	return strings.Repeat("█", eighths/8) + partial[eighths%8]
}

// PrintPaths names the files that a command has written.
func PrintPaths(w io.Writer, paths []string) {
	for _, path := range paths {
		fmt.Fprintln(w, "wrote", Printable(path))
	}
}
