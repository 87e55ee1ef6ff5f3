package text

import (
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/report/compare"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/report/roofline"
)

func (p *profilePage) roofline(k *profile.Kernel) {
	roofs := explain.Roofline(roofline.Of(k), k.Dispatches)
	if roofs == nil {
		return
	}
	const barAt = len(explain.RoofColumns) - 1
	var t terminal.Table
	for i, title := range explain.RoofColumns {
		t.Columns = append(t.Columns, terminal.Column{Title: title, Right: i > 0})
	}
	t.Columns = slices.Insert(t.Columns, barAt, terminal.Column{})
	for _, row := range roofs.Rows {
		bar := ""
		if row.Share > 0 {
			bar = terminal.Bar(row.Share, barWidth)
		}
		t.Add(slices.Insert(row.Cells[:], barAt, bar)...)
	}
	p.Heading(roofs.Title)
	if t.Len() > 0 {
		p.Table(&t)
	}
	for _, remark := range roofs.Remarks {
		p.Paragraph("  ", remark)
	}
}

// amounts adds a table of at most limit of the things that both sides counted.
func amounts(p *terminal.Page, title, noun string, all []compare.Amount, limit int) {
	if len(all) == 0 {
		return
	}
	t := terminal.Table{Columns: []terminal.Column{{Title: "A", Right: true}, {Title: "B", Right: true}, {Title: "change", Right: true}, {Title: noun}, {Title: "mark"}}}
	for _, row := range all[:min(limit, len(all))] {
		change := "new"
		if row.A != 0 || row.B == 0 {
			change = fmt.Sprintf("%+.1f%%", 100*row.Change)
		}
		if row.Unit == "" {
			t.Add(counters.Format(row.A), counters.Format(row.B), change, row.Name, string(row.Mark))
		} else {
			t.Add(explain.Scaled(row.A, row.Unit), explain.Scaled(row.B, row.Unit), change, row.Name, "")
		}
	}
	p.Heading(title + shown(t.Len(), len(all)))
	p.Table(&t)
}
