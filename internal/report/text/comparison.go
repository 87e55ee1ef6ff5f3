package text

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/report/compare"
	"github.com/wavesim/wavesim/internal/report/explain"
)

// WriteComparison writes a diff, with at most rows rows in each table.
func WriteComparison(w io.Writer, c *compare.Comparison, rows int) error {
	var p terminal.Page
	p.Paragraph("A  ", strings.Join(c.A.Files, ", ")+": "+explain.Origin(c.A))
	p.Paragraph("B  ", strings.Join(c.B.Files, ", ")+": "+explain.Origin(c.B))
	marked := 0
	if len(c.Shares) > 1 {
		marked += changes(&p, "Kernels", "kernel", c.Shares, rows)
	}
	for _, k := range c.Kernels[:min(detailedKernels, len(c.Kernels))] {
		p.Heading(terminal.Clip(terminal.Printable("━━ "+k.Name), terminal.Width-3) + " ━━")
		if k.TimeA > 0 && k.TimeB > 0 {
			p.Line(fmt.Sprintf("  time per dispatch: %s → %s (%+.1f%%)", explain.Duration(k.TimeA), explain.Duration(k.TimeB), 100*(k.TimeB/k.TimeA-1)))
		}
		amounts(&p, "Work and traffic of a dispatch", "roof", k.Roofs, len(k.Roofs))
		amounts(&p, "Counters of a dispatch, the furthest apart first", "counter", k.Counters, rows)
		marked += changes(&p, "States", "state", k.States, len(k.States))
		marked += changes(&p, "Source lines", "line", k.Lines, rows)
		marked += changes(&p, "Instructions", "instruction", k.Instructions, rows)
	}
	notes := c.Notes
	if len(c.Kernels) > detailedKernels {
		notes = append(slices.Clip(notes), onlyTheHottest)
	}
	p.Notes(notes)
	p.Line("")
	switch {
	case c.A.Time.Total() == 0 || c.B.Time.Total() == 0:
		p.Line("Stalls are not compared, as one side has only counters.")
	case c.A.Exact && c.B.Exact:
		p.Line("Changes are in points of wave time. Both profiles are exact, so none is sampling noise.")
	case marked == 0:
		p.Line("Changes are in points of wave time. None shown exceeds sampling noise.")
	default:
		p.Line("Changes are in points of wave time. * exceeds sampling noise, at 95% confidence for each table.")
	}
	_, err := io.WriteString(w, p.String())
	return err
}

// changes adds a table, and returns how many of its rows exceed the noise. Those come first.
func changes(p *terminal.Page, title, noun string, all []compare.Row, limit int) (marked int) {
	if len(all) == 0 {
		return 0
	}
	t := terminal.Table{Columns: []terminal.Column{
		{Title: "A", Right: true}, {Title: "B", Right: true}, {Title: "change", Right: true}, {}, {Title: "noise", Right: true},
		{Title: noun, Least: 24}, {Title: "place", Least: 20},
	}}
	for _, significant := range []bool{true, false} {
		for _, row := range all {
			if row.Significant != significant || t.Len() == limit {
				continue
			}
			mark, noise := "", ""
			if row.Noise > 0 {
				noise = fmt.Sprintf("±%.1f", 100*row.Noise)
			}
			if significant && row.Noise > 0 {
				mark, marked = "*", marked+1
			}
			t.Add(explain.Percent(row.A), explain.Percent(row.B), fmt.Sprintf("%+.1f", 100*row.Change), mark, noise, row.Name, row.Place)
		}
	}
	p.Heading(title + shown(t.Len(), len(all)))
	p.Table(&t)
	return marked
}
