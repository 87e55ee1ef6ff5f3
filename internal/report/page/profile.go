package page

import (
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/plots"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/report/roofline"
	"github.com/wavesim/wavesim/internal/report/source"
)

// plottedKernels bounds the page's size for a capture of a whole application. Those with findings have plots too.
const plottedKernels = 10

type document struct {
	Origin, Basis string
	Findings      []explain.Finding
	// Gaps stand at the top, and Notes at the end.
	Gaps, Notes []string
	Data        data
}

// data is what the script shows. Rows name states and files by their index here.
type data struct {
	States   []state   `json:"states"`
	Files    []file    `json:"files"`
	Kernels  []kernel  `json:"kernels"`
	Findings []finding `json:"findings"`
}

// A finding names its kernel and instructions by their indices. An instruction that it lacks is -1.
type finding struct {
	Kernel int     `json:"kernel"`
	At     int     `json:"at"`
	Load   int     `json:"load"`
	Line   *[2]int `json:"line"`
}

type state struct {
	Name   string `json:"name"`
	Gist   string `json:"gist"`
	Colour string `json:"colour"`
}

type file struct {
	Path string   `json:"path"`
	Name string   `json:"name"` // as little of the path as tells it from the others
	Text []string `json:"text"` // null if it was not found
}

type kernel struct {
	Name         string             `json:"name"`
	Share        string             `json:"share"`
	Calls        string             `json:"calls"`
	Duration     string             `json:"duration"`
	Facts        []explain.Fact     `json:"facts"`
	Time         []uint64           `json:"time"`
	Causes       [][3]string        `json:"causes"`    // share, interval and name
	Intervals    []string           `json:"intervals"` // by state
	Roofline     *explain.RoofTable `json:"roofline"`
	Trials       [][4]string        `json:"trials"` // speed-up, time, name and change
	Figures      []figure           `json:"figures"`
	Lines        []row              `json:"lines"`
	Instructions []row              `json:"instructions"`
}

type figure struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

// row is a source line or an instruction.
type row struct {
	Time     []uint64 `json:"time,omitempty"` // by state
	Self     []uint64 `json:"self,omitempty"` // of a line, by state
	Interval string   `json:"interval,omitempty"`
	Lanes    float32  `json:"lanes,omitempty"`
	Frames   [][2]int `json:"frames,omitempty"` // file and line; the home line first, then its call sites
	Offset   string   `json:"offset,omitempty"`
	Text     string   `json:"text,omitempty"`
	Waste    string   `json:"waste,omitempty"`
	WaitsFor []blame  `json:"waitsFor,omitempty"`
}

type blame struct {
	On    int    `json:"on"`
	Share string `json:"share,omitempty"` // of the wait
}

type builder struct {
	profile *profile.Profile
	states  []profile.State
	files   map[string]int
}

func (document) RoofColumns() [6]string { return explain.RoofColumns }

// Write writes the page of a profile.
func Write(w io.Writer, p *profile.Profile, sources *source.Finder) error {
	b := builder{profile: p, files: map[string]int{}}
	d := document{Origin: explain.Origin(p), Basis: explain.Basis(p), Findings: explain.Findings(p), Notes: p.Notes}
	if len(d.Findings) == 0 && p.Time.Total() > 0 {
		d.Basis += " " + explain.NoFindings
	}
	d.Data.States = []state{}
	if !p.Exact {
		d.Gaps, d.Notes = p.Notes, nil
	}
	for _, s := range profile.States {
		if m := explain.State(s); p.Time[s] > 0 {
			b.states = append(b.states, s)
			d.Data.States = append(d.Data.States, state{s.String(), m.Gist, fmt.Sprintf("#%02x%02x%02x", m.Colour.R, m.Colour.G, m.Colour.B)})
		}
	}
	for rank, k := range p.Kernels {
		out := b.kernel(k)
		if rank < plottedKernels || slices.ContainsFunc(d.Findings, func(f explain.Finding) bool { return f.Kernel == k }) {
			for _, f := range plots.Figures(p, k) {
				url, err := f.DataURL()
				if err != nil {
					return err
				}
				out.Figures = append(out.Figures, figure{f.Title, url})
			}
		}
		d.Data.Kernels = append(d.Data.Kernels, out)
	}
	d.Data.Findings, d.Data.Files = b.findings(d.Findings), b.sourceFiles(sources)
	title := terminal.Plural(len(p.Kernels), "kernel")
	if len(p.Kernels) == 1 {
		title = p.Kernels[0].Name
	}
	return Execute(w, asset("profile.html"), Frame{
		Title: "Profile of " + title, Styles: template.CSS(asset("profile.css")), Script: template.JS(asset("grid.js") + asset("profile.js")), Body: d,
	})
}

func (b *builder) findings(all []explain.Finding) []finding {
	out := make([]finding, len(all))
	for i, f := range all {
		code := f.Kernel.Instructions
		out[i] = finding{Kernel: slices.Index(b.profile.Kernels, f.Kernel), At: slices.Index(code, f.At), Load: slices.Index(code, f.Load)}
		if f.Line.File != "" {
			out[i].Line = new(b.frame(f.Line))
		}
	}
	return out
}

func (b *builder) sourceFiles(sources *source.Finder) []file {
	base := func(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }
	namesakes := map[string]int{}
	for path := range b.files {
		namesakes[base(path)]++
	}
	files := make([]file, len(b.files))
	for path, index := range b.files {
		if files[index] = (file{path, base(path), sources.Lines(path)}); namesakes[base(path)] > 1 {
			files[index].Name = path
		}
	}
	return files
}

func (b *builder) kernel(k *profile.Kernel) kernel {
	out := kernel{
		Name: k.Name, Share: b.shareOf(k), Calls: terminal.Count(uint64(k.Dispatches)),
		Facts: explain.Facts(k), Time: b.byState(&k.Time), Causes: [][3]string{}, Figures: []figure{}, Lines: []row{}, Instructions: []row{},
	}
	if k.Nanoseconds > 0 {
		out.Duration = explain.Duration(float64(k.Nanoseconds))
	}
	for _, s := range b.states {
		out.Intervals = append(out.Intervals, b.interval(k.Time[s], k))
	}
	for _, portion := range explain.Causes(k) {
		share := explain.Percent(profile.Ratio(portion.Time, k.Time.Total()))
		out.Causes = append(out.Causes, [3]string{share, b.interval(portion.Time, k), string(portion.Cause)})
	}
	out.Roofline = explain.Roofline(roofline.Of(k), k.Dispatches)
	out.Trials = explain.Trials(k)
	for _, line := range k.Lines {
		r := b.row(k, &line.Tally, profile.Stack{line.Frame})
		r.Self = b.byState(&line.Self)
		out.Lines = append(out.Lines, r)
	}
	indices := make(map[*profile.Instruction]int, len(k.Instructions))
	for i, inst := range k.Instructions {
		indices[inst] = i
	}
	for _, inst := range k.Instructions {
		r := b.row(k, &inst.Tally, inst.Stack.Outward())
		if r.Text, r.Waste, r.Lanes = inst.Label(), explain.Waste(inst), float32(k.ActiveLanes(inst)); inst.HasOffset {
			r.Offset = fmt.Sprintf("%#x", inst.Offset)
		}
		var blamed uint64
		for _, load := range inst.WaitsFor {
			blamed += load.Cycles
		}
		for i, load := range inst.WaitsFor {
			if r.WaitsFor = append(r.WaitsFor, blame{On: indices[load.On]}); load.Cycles < blamed {
				r.WaitsFor[i].Share = explain.WholePercent(profile.Ratio(load.Cycles, blamed))
			}
		}
		out.Instructions = append(out.Instructions, r)
	}
	return out
}

func (b *builder) interval(time uint64, k *profile.Kernel) string {
	if b.profile.Exact {
		return ""
	}
	return explain.Interval(b.profile.Estimate(time, k.Time.Total()))
}

// byState is nil for no time.
func (b *builder) byState(counts *profile.Counts) (time []uint64) {
	if counts.Total() > 0 {
		for _, s := range b.states {
			time = append(time, counts[s])
		}
	}
	return time
}

func (b *builder) row(k *profile.Kernel, t *profile.Tally, frames profile.Stack) row {
	r := row{Lanes: float32(t.MeanLanes()), Time: b.byState(&t.Time)}
	if r.Time != nil {
		r.Interval = b.interval(t.Time.Total(), k)
	}
	for _, frame := range frames {
		r.Frames = append(r.Frames, b.frame(frame))
	}
	return r
}

func (b *builder) frame(f profile.Frame) [2]int {
	if _, known := b.files[f.File]; !known {
		b.files[f.File] = len(b.files)
	}
	return [2]int{b.files[f.File], f.Line}
}

// shareOf is empty where there are counters and no samples.
func (b *builder) shareOf(k *profile.Kernel) string {
	if b.profile.Time.Total() == 0 {
		return ""
	}
	return explain.Percent(profile.Ratio(k.Time.Total(), b.profile.Time.Total()))
}
