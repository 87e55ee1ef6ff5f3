package text

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

const (
	pageWidth = 100
	gutter    = "  "
	ellipsis  = "…"
)

// page collects lines that fit a terminal.
type page struct {
	strings.Builder
}

// printable escapes what could move a terminal's cursor or reorder its text.
func printable(text string) string {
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

// clip shortens printable text to a number of terminal cells.
func clip(text string, width int) string {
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

func (p *page) line(text string) {
	p.WriteString(strings.TrimRight(clip(printable(text), pageWidth), " "))
	p.WriteByte('\n')
}

func (p *page) heading(text string) {
	p.line("")
	p.line(text)
}

// paragraph wraps text after a label, and indents the later lines to match.
func (p *page) paragraph(label, text string) {
	line, empty := label, true
	for word := range strings.FieldsSeq(printable(text)) {
		if !empty && uniseg.StringWidth(line+" "+word) > pageWidth {
			p.line(line)
			line, empty = strings.Repeat(" ", uniseg.StringWidth(label)), true
		}
		if !empty {
			line += " "
		}
		line, empty = line+word, false
	}
	if !empty {
		p.line(line)
	}
}

// column describes one column of a table. One without any text is left out.
type column struct {
	title string
	right bool
	least int // how narrow it may get when the table is too wide; 0 for never
}

type table struct {
	columns []column
	rows    [][]string
	asides  map[int]string // by row
	asideAt int            // the column under which asides start
}

func (t *table) add(cells ...string) {
	for i, cell := range cells {
		cells[i] = printable(cell)
	}
	t.rows = append(t.rows, cells)
}

// aside adds a line of text under the last row.
func (t *table) aside(text string) {
	if t.asides == nil {
		t.asides = map[int]string{}
	}
	t.asides[len(t.rows)-1] = text
}

func (t *table) widths() []int {
	widths := make([]int, len(t.columns))
	total := 0
	for c, column := range t.columns {
		for _, row := range t.rows {
			widths[c] = max(widths[c], uniseg.StringWidth(row[c]))
		}
		if widths[c] > 0 {
			widths[c] = min(pageWidth, max(widths[c], uniseg.StringWidth(column.title)))
			total += len(gutter) + widths[c]
		}
	}
	for ; total > pageWidth; total-- {
		slack := make([]int, len(widths))
		for c, column := range t.columns {
			if column.least > 0 {
				slack[c] = widths[c] - column.least
			}
		}
		widths[slices.Index(slack, slices.Max(slack))]--
	}
	return widths
}

func (p *page) table(t *table) {
	widths := t.widths()
	format := func(cells []string) string {
		var line strings.Builder
		for c, cell := range cells {
			if widths[c] == 0 {
				continue
			}
			cell = clip(cell, widths[c])
			padding := strings.Repeat(" ", widths[c]-uniseg.StringWidth(cell))
			if t.columns[c].right {
				line.WriteString(gutter + padding + cell)
			} else {
				line.WriteString(gutter + cell + padding)
			}
		}
		return line.String()
	}
	titles := make([]string, len(t.columns))
	for c, column := range t.columns {
		titles[c] = column.title
	}
	p.line(format(titles))
	for r, row := range t.rows {
		p.line(format(row))
		if aside := t.asides[r]; aside != "" {
			p.paragraph(format(make([]string, t.asideAt))+gutter+"└ ", aside)
		}
	}
}

// bar draws a share to an eighth of a cell.
func bar(share float64, width int) string {
	partial := []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	eighths := max(1, int(min(share, 1)*float64(width*8)+0.5))
	return strings.Repeat("█", eighths/8) + partial[eighths%8]
}
