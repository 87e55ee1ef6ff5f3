package terminal

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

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

var (
	// quantity matches a cell that is one or more numbers, perhaps with a unit.
	quantity = regexp.MustCompile(`^[~<>±+-]?[\d.,]+([ x–e+-]+[\d.,]+)* ?\S{0,4}$`)
	// sourceLine matches FILE:LINE, of which the end matters most.
	sourceLine = regexp.MustCompile(`^\S+:\d+$`)
	// titlePart ends where a title can go on in the next line.
	titlePart = regexp.MustCompile(`[^ ._]*[ ._]?`)
)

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

// extent returns a column's whole width, and the least that cuts no quantity and no part of its title.
func (t *Table) extent(c int) (whole, least int) {
	column := t.Columns[c]
	for _, row := range t.rows {
		whole = max(whole, uniseg.StringWidth(row[c]))
		if quantity.MatchString(row[c]) {
			least = max(least, uniseg.StringWidth(row[c]))
		}
	}
	if whole == 0 {
		return 0, 0
	}
	if whole = max(whole, uniseg.StringWidth(column.Title)); column.Least == 0 {
		return whole, whole
	}
	for _, part := range titlePart.FindAllString(column.Title, -1) {
		least = max(least, uniseg.StringWidth(strings.TrimRight(part, " ")))
	}
	return min(whole, Width), max(least, column.Least)
}

// widths narrows the column with the most to spare, until the table fits or none has any.
func (t *Table) widths() []int {
	widths, slack := make([]int, len(t.Columns)), make([]int, len(t.Columns))
	total := 0
	for c := range t.Columns {
		if whole, least := t.extent(c); whole > 0 {
			widths[c], slack[c], total = whole, whole-least, total+len(gutter)+whole
		}
	}
	for ; total > Width && slices.Max(slack) > 0; total-- {
		c := slices.Index(slack, slices.Max(slack))
		widths[c]--
		slack[c]--
	}
	return widths
}

// titles returns the header's rows. A title that is too wide takes several, and all end on the last.
func (t *Table) titles(widths []int) (rows [][]string) {
	for c, column := range t.Columns {
		if widths[c] == 0 {
			continue
		}
		lines := []string{""}
		for _, part := range titlePart.FindAllString(column.Title, -1) {
			if uniseg.StringWidth(strings.TrimRight(lines[len(lines)-1]+part, " ")) > widths[c] {
				lines = append(lines, "")
			}
			lines[len(lines)-1] += part
		}
		for len(rows) < len(lines) {
			rows = slices.Insert(rows, 0, make([]string, len(t.Columns)))
		}
		for i, line := range lines {
			rows[len(rows)-len(lines)+i][c] = strings.TrimRight(line, " ")
		}
	}
	return rows
}

// clipped returns the rows, narrowed. A right-aligned column keeps the ends of its cells if those tell more of them apart.
func (t *Table) clipped(widths []int) [][]string {
	rows := make([][]string, len(t.rows))
	for c, width := range widths {
		starts, ends := map[string]bool{}, map[string]bool{}
		for _, row := range t.rows {
			starts[Clip(row[c], width)], ends[clipStart(row[c], width)] = true, true
		}
		for r, row := range t.rows {
			clip := Clip
			if t.Columns[c].Right && len(ends) > len(starts) || sourceLine.MatchString(row[c]) {
				clip = clipStart
			}
			rows[r] = append(rows[r], clip(row[c], width))
		}
	}
	return rows
}

// Table adds a table, narrowed to fit. One whose numbers alone do not fit is wider than the page.
func (p *Page) Table(t *Table) {
	widths := t.widths()
	format := func(cells []string) string {
		var line strings.Builder
		for c, cell := range cells {
			if widths[c] == 0 {
				continue
			}
			padding := strings.Repeat(" ", max(widths[c]-uniseg.StringWidth(cell), 0))
			if t.Columns[c].Right {
				line.WriteString(gutter + padding + cell)
			} else {
				line.WriteString(gutter + cell + padding)
			}
		}
		return line.String()
	}
	for _, row := range t.titles(widths) {
		p.WriteString(strings.TrimRight(format(row), " ") + "\n")
	}
	for r, row := range t.clipped(widths) {
		p.WriteString(strings.TrimRight(format(row), " ") + "\n")
		if aside := t.asides[r]; aside != "" {
			p.Paragraph(format(make([]string, t.AsideAt))+gutter+"└ ", aside)
		}
	}
}
