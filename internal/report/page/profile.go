// Package page writes a profile as one self-contained HTML page.
package page

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/plots"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/report/source"
)

// plottedKernels bounds the page's size for a capture of a whole application.
const plottedKernels = 10

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	styles string
	//go:embed page.js
	script string
)

type document struct {
	Title, Origin string
	Findings      []explain.Finding
	Notes         []string
	Styles        template.CSS
	Script        template.JS
	Data          data
}

// data is what the script shows. Rows name states and files by their index here.
type data struct {
	Exact   bool     `json:"exact"`
	States  []state  `json:"states"`
	Files   []file   `json:"files"`
	Kernels []kernel `json:"kernels"`
}

type state struct {
	Name   string `json:"name"`
	Gist   string `json:"gist"`
	Help   string `json:"help"`
	Colour string `json:"colour"`
}

type file struct {
	Path string   `json:"path"`
	Text []string `json:"text"` // null if it was not found
}

type kernel struct {
	Name         string         `json:"name"`
	Share        string         `json:"share"`
	Facts        []explain.Fact `json:"facts"`
	Time         []uint64       `json:"time"`
	Intervals    []string       `json:"intervals"` // by state
	Figures      []figure       `json:"figures"`
	Lines        []row          `json:"lines"`
	Instructions []row          `json:"instructions"`
}

type figure struct {
	Title string `json:"title"`
	SVG   string `json:"svg"` // in base64
}

// row is a source line or an instruction.
type row struct {
	Time     []uint64 `json:"time,omitempty"` // by state
	Interval string   `json:"interval,omitempty"`
	Lanes    float32  `json:"lanes,omitempty"`
	Frames   [][2]int `json:"frames,omitempty"` // file and line; the home line first, then its call sites
	Offset   string   `json:"offset,omitempty"`
	Text     string   `json:"text,omitempty"`
	WaitsFor string   `json:"waitsFor,omitempty"`
}

type builder struct {
	profile *profile.Profile
	states  []profile.State
	files   map[string]int
}

// Write writes the page.
func Write(w io.Writer, p *profile.Profile, sources *source.Finder) error {
	b := builder{profile: p, files: map[string]int{}}
	d := document{
		Title: "Profile of " + terminal.Plural(len(p.Kernels), "kernel"), Origin: explain.Origin(p),
		Findings: explain.Findings(p), Notes: p.Notes, Styles: template.CSS(styles), Script: template.JS(script),
		Data: data{Exact: p.Exact},
	}
	if len(p.Kernels) == 1 {
		d.Title = "Profile of " + p.Kernels[0].Name
	}
	if len(p.Kernels) > plottedKernels {
		d.Notes = append(slices.Clip(d.Notes), fmt.Sprintf("Only the %d hottest kernels have plots. Choose others with --kernel.", plottedKernels))
	}
	for _, s := range profile.States {
		if m := explain.State(s); p.Time[s] > 0 {
			b.states = append(b.states, s)
			d.Data.States = append(d.Data.States, state{s.String(), m.Gist, m.Help, fmt.Sprintf("#%02x%02x%02x", m.Colour.R, m.Colour.G, m.Colour.B)})
		}
	}
	for rank, k := range p.Kernels {
		out := b.kernel(k)
		if rank < plottedKernels {
			for _, f := range plots.Figures(p, k) {
				var svg bytes.Buffer
				if err := f.WriteSVG(&svg); err != nil {
					return err
				}
				out.Figures = append(out.Figures, figure{f.Title, base64.StdEncoding.EncodeToString(svg.Bytes())})
			}
		}
		d.Data.Kernels = append(d.Data.Kernels, out)
	}
	d.Data.Files = make([]file, len(b.files))
	for path, index := range b.files {
		d.Data.Files[index] = file{path, sources.Lines(path)}
	}
	t, err := template.New("page").Parse(markup)
	if err != nil {
		return err
	}
	return t.Execute(w, d)
}

func (b *builder) kernel(k *profile.Kernel) kernel {
	out := kernel{
		Name: k.Name, Share: explain.Percent(profile.Ratio(k.Time.Total(), b.profile.Time.Total())),
		Facts: explain.Facts(k), Time: b.row(k, &k.Tally, nil).Time, Figures: []figure{}, Lines: []row{},
	}
	for _, s := range b.states {
		out.Intervals = append(out.Intervals, b.interval(k.Time[s], k))
	}
	for _, line := range k.Lines {
		out.Lines = append(out.Lines, b.row(k, &line.Tally, profile.Stack{line.Frame}))
	}
	for _, inst := range k.Instructions {
		r := b.row(k, &inst.Tally, inst.Stack.Outward())
		r.Text, r.WaitsFor = inst.Label(), explain.WaitsFor(inst)
		if inst.HasOffset {
			r.Offset = fmt.Sprintf("%#x", inst.Offset)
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

func (b *builder) row(k *profile.Kernel, t *profile.Tally, frames profile.Stack) row {
	r := row{Lanes: float32(t.MeanLanes())}
	if t.Time.Total() > 0 {
		r.Interval = b.interval(t.Time.Total(), k)
		for _, s := range b.states {
			r.Time = append(r.Time, t.Time[s])
		}
	}
	for _, frame := range frames {
		if _, known := b.files[frame.File]; !known {
			b.files[frame.File] = len(b.files)
		}
		r.Frames = append(r.Frames, [2]int{b.files[frame.File], frame.Line})
	}
	return r
}
