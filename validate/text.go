package validate

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
)

// Summary says the outcome in one line.
func (r *Result) Summary() string {
	if err := r.emptiness(); err != nil && r.Violations == 0 {
		return "FAIL: " + err.Error()
	}
	verdict := "PASS"
	if !r.Passed {
		verdict = "FAIL"
	}
	text := fmt.Sprintf("%s: %s, %s; %d of %d %s rules exercised", verdict, terminal.Plural(r.Samples, "sample"),
		terminal.Plural(r.Violations, "violation"), len(r.Rules)-len(r.Unexercised), len(r.Rules), strings.Join(r.Sets, " and "))
	if r.Tolerance > 0 {
		text += fmt.Sprintf("; tolerance %.3g%%", 100*r.Tolerance)
	}
	if r.Tolerance > 0 && r.ToleranceOf == ofCapture {
		text += " of all samples"
	}
	return text
}

// WriteText writes the result for a terminal.
func (r *Result) WriteText(w io.Writer) error {
	var p terminal.Page
	for _, f := range r.Files {
		if f.Path != "" {
			p.Paragraph("", f.Path+": "+terminal.Plural(f.Samples, "sample"))
		}
	}
	r.writeCounts(&p)
	for _, t := range r.Rules {
		if t.Violations > 0 {
			p.Heading(fmt.Sprintf("%s: %s of %s", r.label(t), terminal.Count(t.Violations), terminal.Plural(t.Checked, "sample")))
			p.Paragraph("  ", t.Statement)
			p.Paragraph("  ", t.About)
			for _, e := range t.Examples {
				p.Paragraph("  - ", e.String())
			}
		}
	}
	if len(r.Unexercised) > 0 {
		p.Heading("Rules that no sample exercised")
		p.Paragraph("  ", strings.Join(r.Unexercised, ", "))
		for _, kernel := range r.exercisers {
			p.Paragraph("  ", "All that the model can reach are exercised by "+kernel+".")
		}
	}
	if len(r.Uncovered) > 0 {
		var items []string
		for _, u := range r.Uncovered {
			items = append(items, fmt.Sprintf("%s (%s)", u.Mnemonic, terminal.Count(u.Samples)))
		}
		p.Heading("Instructions that no rule covers")
		p.Paragraph("  ", strings.Join(items, ", "))
	}
	notes := r.Notes
	if r.Undecoded > 0 {
		notes = append(slices.Clip(notes), "Samples in unknown code, to which no instruction's rules apply: "+terminal.Count(r.Undecoded)+".")
	}
	p.Notes(notes)
	p.Line("")
	p.Paragraph("", r.Summary())
	_, err := io.WriteString(w, p.String())
	return err
}

func (r *Result) writeCounts(p *terminal.Page) {
	table := terminal.Table{Columns: []terminal.Column{
		{Title: "rule", Least: 20}, {Title: "checked", Right: true}, {Title: "violated", Right: true}, {Title: "rate", Right: true}, {},
	}}
	if r.ToleranceOf == ofCapture {
		table.Columns[3].Title = "of all"
	}
	severalKernels := r.hasSeveralKernels()
	if severalKernels {
		table.Columns = append(table.Columns, terminal.Column{Title: "exercised by", Least: 12})
	}
	for _, t := range r.Rules {
		rate, verdict := "", ""
		if t.Violations > 0 {
			rate, verdict = fmt.Sprintf("%.3g%%", 100*r.share(t)), "tolerated"
		}
		if t.Failed {
			verdict = "FAILED"
		}
		row := []string{r.label(t), terminal.Count(t.Checked), terminal.Count(t.Violations), rate, verdict}
		if severalKernels {
			row = append(row, strings.Join(t.Kernels, ", "))
		}
		if t.Checked > 0 {
			table.Add(row...)
		}
	}
	if table.Len() > 0 {
		p.Line("")
		p.Table(&table)
	}
}

func (r *Result) hasSeveralKernels() bool {
	return slices.ContainsFunc(r.Rules, func(t *RuleResult) bool { return len(t.Kernels) > 1 })
}

// String says where the sample is and what the rule saw in it.
func (e Example) String() string {
	text := fmt.Sprintf("sample %d", e.Sample)
	if e.File != "" {
		text += " of " + e.File
	}
	text += fmt.Sprintf(", dispatch %d, %s", e.DispatchID, cmp.Or(e.Instruction, "unknown code"))
	if e.PC != "" {
		text += " at " + e.PC
	}
	text += ":"
	for _, name := range slices.Sorted(maps.Keys(e.Values)) {
		text += " " + name + "=" + e.Values[name]
	}
	return text
}
