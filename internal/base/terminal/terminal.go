// Package terminal lays out text for a terminal 100 columns wide, and keeps
// what came from a file from acting on that terminal.
package terminal

import (
	"fmt"
	"io"
	"slices"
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

// Clip shortens printable text to a number of terminal cells.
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
	return text[:end] + ellipsis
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

// Column describes one column of a table. One without any text is left out.
type Column struct {
	Title string
	Right bool
	Least int // how narrow it may get when the table is too wide; 0 for never
}

// Table is rows of text under titles.
type Table struct {
	Columns []Column
	rows    [][]string
	asides  map[int]string // by row
	AsideAt int            // the column under which asides start
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.rows) }

// Add adds a row.
func (t *Table) Add(cells ...string) {
	for i, cell := range cells {
		cells[i] = Printable(cell)
	}
	t.rows = append(t.rows, cells)
}

// Aside adds a line of text under the last row.
func (t *Table) Aside(text string) {
	if t.asides == nil {
		t.asides = map[int]string{}
	}
	t.asides[len(t.rows)-1] = text
}

func (t *Table) widths() []int {
	widths := make([]int, len(t.Columns))
	total := 0
	for c, column := range t.Columns {
		for _, row := range t.rows {
			widths[c] = max(widths[c], uniseg.StringWidth(row[c]))
		}
		if widths[c] > 0 {
			widths[c] = min(Width, max(widths[c], uniseg.StringWidth(column.Title)))
			total += len(gutter) + widths[c]
		}
	}
	for ; total > Width; total-- {
		slack := make([]int, len(widths))
		for c, column := range t.Columns {
			if column.Least > 0 {
				slack[c] = widths[c] - column.Least
			}
		}
		widths[slices.Index(slack, slices.Max(slack))]--
	}
	return widths
}

// Table adds a table, narrowed to fit.
func (p *Page) Table(t *Table) {
	widths := t.widths()
	format := func(cells []string) string {
		var line strings.Builder
		for c, cell := range cells {
			if widths[c] == 0 {
				continue
			}
			cell = Clip(cell, widths[c])
			padding := strings.Repeat(" ", widths[c]-uniseg.StringWidth(cell))
			if t.Columns[c].Right {
				line.WriteString(gutter + padding + cell)
			} else {
				line.WriteString(gutter + cell + padding)
			}
		}
		return line.String()
	}
	titles := make([]string, len(t.Columns))
	for c, column := range t.Columns {
		titles[c] = column.Title
	}
	p.Line(format(titles))
	for r, row := range t.rows {
		p.Line(format(row))
		if aside := t.asides[r]; aside != "" {
			p.Paragraph(format(make([]string, t.AsideAt))+gutter+"└ ", aside)
		}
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
