// Package text lays out profiles and comparisons for a terminal 100 columns wide.
package text

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/report/source"
)

const (
	detailedKernels = 3
	onlyTheHottest  = "Only the hottest kernels are shown in detail. Choose others with --kernel."
	barWidth        = 12
	// minorShare is the part of a row's time below which a reason goes unnamed.
	minorShare = 0.2
	// minCauseShare is the part of a kernel's time below which a cause is left out.
	minCauseShare = 0.0005
)

type profilePage struct {
	terminal.Page
	profile *profile.Profile
	sources *source.Finder
	rows    int
	found   []explain.Finding
}

// WriteProfile writes the report, with at most rows rows in each ranking.
func WriteProfile(w io.Writer, p *profile.Profile, sources *source.Finder, rows int) error {
	out := profilePage{profile: p, sources: sources, rows: rows, found: explain.Findings(p)}
	out.write()
	_, err := io.WriteString(w, out.String())
	return err
}

func (p *profilePage) write() {
	kernels := p.profile.Kernels
	if len(kernels) == 1 {
		p.Line("Profile of " + kernels[0].Name)
	} else {
		p.Line("Profile of " + terminal.Plural(len(kernels), "kernel"))
	}
	p.Paragraph("", explain.Origin(p.profile))
	p.findings()
	if len(kernels) > 1 {
		p.kernelRanking()
	}
	detailed := slices.Clone(kernels[:min(detailedKernels, len(kernels))])
	for _, f := range p.found {
		if !slices.Contains(detailed, f.Kernel) {
			detailed = append(detailed, f.Kernel)
		}
	}
	for _, k := range detailed {
		if len(kernels) > 1 {
			p.Heading(terminal.Clip(terminal.Printable("━━ "+k.Name), terminal.Width-3) + " ━━")
		}
		p.kernel(k)
	}
	notes := p.profile.Notes
	if len(kernels) > len(detailed) {
		notes = append(slices.Clip(notes), onlyTheHottest)
	}
	p.Notes(notes)
}

func (p *profilePage) findings() {
	p.Heading("Findings")
	p.Paragraph("  ", explain.Basis(p.profile))
	if len(p.found) == 0 && p.profile.Time.Total() > 0 {
		p.Paragraph("  ", explain.NoFindings)
	}
	for i, f := range p.found {
		if len(p.profile.Kernels) > 1 {
			f.Headline = terminal.Clip(terminal.Printable(f.Kernel.ShortName()), 40) + ": " + f.Headline
		}
		p.Paragraph(fmt.Sprintf("  %d. ", i+1), f.Headline)
		p.Paragraph("     ", f.Detail)
		p.Paragraph("     → ", f.Help)
		p.Paragraph("     ", f.Verdict)
	}
}

var (
	shareColumn    = terminal.Column{Title: "share", Right: true}
	intervalColumn = terminal.Column{Title: "95% range", Right: true}
	issuedColumn   = terminal.Column{Title: "issued", Right: true}
	lanesColumn    = terminal.Column{Title: "lanes", Right: true}
	stallsColumn   = terminal.Column{Title: "stalled on"}
)

// share returns the cells of shareColumn and intervalColumn.
func (p *profilePage) share(part, whole uint64) (share, interval string) {
	estimate := p.profile.Estimate(part, whole)
	if !p.profile.Exact {
		interval = explain.Interval(estimate)
	}
	return explain.Percent(estimate.Share), interval
}

func (p *profilePage) kernelRanking() {
	t := terminal.Table{Columns: []terminal.Column{
		shareColumn, intervalColumn, {Title: "calls", Right: true}, {Title: "time", Right: true},
		issuedColumn, stallsColumn, {Title: "kernel", Least: 20},
	}}
	for rank, k := range p.profile.Kernels {
		if rank >= p.rows && !slices.ContainsFunc(p.found, func(f explain.Finding) bool { return f.Kernel == k }) {
			continue
		}
		share, interval := p.share(k.Time.Total(), p.profile.Time.Total())
		time := ""
		if k.Nanoseconds > 0 {
			time = explain.Duration(float64(k.Nanoseconds))
		}
		t.Add(share, interval, terminal.Count(uint64(k.Dispatches)), time, issued(&k.Tally), stalls(&k.Tally, 1), k.Name)
	}
	p.Heading("Kernels by wave time" + shown(t.Len(), len(p.profile.Kernels)))
	p.Table(&t)
}

func (p *profilePage) kernel(k *profile.Kernel) {
	if facts := explain.Facts(k); len(facts) > 0 {
		p.Heading("Kernel")
		for _, fact := range facts {
			p.Paragraph(fmt.Sprintf("  %-12s", fact.Label), fact.Text)
		}
	}
	p.roofline(k)
	if k.Time.Total() == 0 {
		return // it has counters, and no samples
	}
	if k.HasReasons() {
		p.states(k)
	}
	p.causes(k)
	if len(k.Lines) > 0 {
		p.lines(k)
	}
	p.instructions(k)
}

func (p *profilePage) states(k *profile.Kernel) {
	t := terminal.Table{Columns: []terminal.Column{
		shareColumn, intervalColumn, {Title: "samples", Right: true}, {}, {Title: "state"}, {Title: "the wave is", Least: 10},
	}}
	for _, state := range k.Time.Ranked() {
		share, interval := p.share(k.Time[state], k.Time.Total())
		samples := ""
		if k.Samples[profile.Unknown] == 0 && k.Samples.Total() > 0 {
			samples = terminal.Count(k.Samples[state])
		}
		t.Add(share, interval, samples, terminal.Bar(k.Time.Share(state), barWidth), state.String(), explain.State(state).Gist)
	}
	p.Heading("Where wave time goes")
	p.Table(&t)
}

func (p *profilePage) causes(k *profile.Kernel) {
	t := terminal.Table{Columns: []terminal.Column{shareColumn, intervalColumn, {}, {Title: "goes to"}}}
	for _, portion := range explain.Causes(k) {
		if part := profile.Ratio(portion.Time, k.Time.Total()); part >= minCauseShare {
			share, interval := p.share(portion.Time, k.Time.Total())
			t.Add(share, interval, terminal.Bar(part, barWidth), string(portion.Cause))
		}
	}
	p.Heading("By cause; a wait counts for what it waits for")
	p.Table(&t)
}

func (p *profilePage) lines(k *profile.Kernel) {
	t := terminal.Table{Columns: []terminal.Column{
		shareColumn, intervalColumn, {Title: "self", Right: true}, issuedColumn, lanesColumn, stallsColumn,
		{Title: "line", Least: 24}, {Title: "source", Least: 8},
	}}
	lines := linesToShow(k.Lines, p.rows)
	for _, line := range k.Lines {
		if !slices.Contains(lines, line) && slices.ContainsFunc(p.found, func(f explain.Finding) bool { return f.Kernel == k && f.Line == line.Frame }) {
			lines = append(slices.Clip(lines), line)
		}
	}
	inlines := slices.ContainsFunc(lines, func(l *profile.Line) bool { return l.Self != l.Time })
	for _, line := range lines {
		share, interval := p.share(line.Time.Total(), k.Time.Total())
		self := ""
		if inlines {
			self = explain.Percent(profile.Ratio(line.Self.Total(), k.Time.Total()))
		}
		code := strings.TrimSpace(p.sources.Line(line.File, line.Line))
		reasons := 2
		if code != "" {
			reasons = 1
		}
		t.Add(share, interval, self, issued(&line.Tally), lanes(k, line.MeanLanes()), stalls(&line.Tally, reasons), line.Short(), code)
	}
	title := "Hottest source lines" + shown(len(lines), len(k.Lines))
	if inlines {
		title += "; self leaves out the functions inlined there"
	}
	p.Heading(title)
	p.Table(&t)
}

// linesToShow picks mostly by a line's own time, or else a deep chain of
// inlined calls would crowd out the lines that do the work.
func linesToShow(ranked []*profile.Line, rows int) []*profile.Line {
	if len(ranked) <= rows {
		return ranked
	}
	callSites := rows / 3
	rest := slices.Clone(ranked[callSites:])
	slices.SortStableFunc(rest, func(a, b *profile.Line) int { return cmp.Compare(b.Self.Total(), a.Self.Total()) })
	lines := slices.Concat(ranked[:callSites], rest[:rows-callSites])
	slices.SortStableFunc(lines, func(a, b *profile.Line) int { return cmp.Compare(b.Time.Total(), a.Time.Total()) })
	return lines
}

func (p *profilePage) instructions(k *profile.Kernel) {
	t := terminal.Table{AsideAt: 6, Columns: []terminal.Column{
		shareColumn, intervalColumn, issuedColumn, lanesColumn, stallsColumn,
		{Title: "offset", Right: true}, {Title: "instruction", Least: 24}, {Title: "line", Least: 20},
	}}
	hottest := k.Hottest()
	for rank, inst := range hottest {
		if rank >= p.rows && !slices.ContainsFunc(p.found, func(f explain.Finding) bool { return f.At == inst || f.Load == inst }) {
			continue
		}
		share, interval := p.share(inst.Time.Total(), k.Time.Total())
		offset := ""
		if inst.HasOffset {
			offset = fmt.Sprintf("%#x", inst.Offset)
		}
		t.Add(share, interval, issued(&inst.Tally), lanes(k, k.ActiveLanes(inst)), stalls(&inst.Tally, 1),
			offset, inst.Label(), inst.Stack.Home().Short())
		if loads := explain.WaitsFor(inst); loads != "" {
			t.Aside("for " + loads)
		} else if waste := explain.Waste(inst); waste != "" {
			t.Aside(waste)
		}
	}
	p.Heading("Hottest instructions" + shown(t.Len(), len(hottest)))
	p.Table(&t)
}

func shown(rows, total int) string {
	if rows == total {
		return ""
	}
	return fmt.Sprintf(" (%d of %s)", rows, terminal.Count(uint64(total)))
}

func issued(t *profile.Tally) string {
	if !t.HasReasons() {
		return ""
	}
	return explain.WholePercent(t.Time.Share(profile.Issued))
}

// lanes is empty for a kernel whose waves are all but full throughout.
func lanes(k *profile.Kernel, active float64) string {
	if active == 0 || k.WaveSize > 0 && k.MeanLanes() > 0.95*float64(k.WaveSize) {
		return ""
	}
	return fmt.Sprintf("%.0f", active)
}

// stalls names a row's main reasons, each with its part of the row's time.
func stalls(t *profile.Tally, limit int) string {
	var parts []string
	for _, state := range t.Time.Ranked() {
		share := t.Time.Share(state)
		if state != profile.Issued && state != profile.Unknown && len(parts) < limit && (parts == nil || share >= minorShare) {
			parts = append(parts, explain.State(state).Short+" "+explain.WholePercent(share))
		}
	}
	return strings.Join(parts, ", ")
}
