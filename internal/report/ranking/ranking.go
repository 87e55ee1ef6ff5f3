// Package ranking holds the results of what-if runs: their file, their table, and their way into a profile.
package ranking

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/profile"
)

// Suffix follows the output prefix in the name of a ranking's file.
const Suffix = "_what_if.json"

// Gain is what lifting one limit does, or making one edit.
type Gain struct {
	Limit   string  `json:"limit"`
	Change  string  `json:"change"`
	SpeedUp float64 `json:"speed_up"` // 0 if the kernel failed without the limit
	Error   string  `json:"error,omitempty"`
}

// Results are the gains of a launch, a kernel or a program.
type Results struct {
	// Gains are of limits that are lifted altogether, and Edits of changes of the size that an author can make.
	Gains []Gain `json:"gains"`
	Edits []Gain `json:"edits,omitempty"`
}

// Ranking lists gains, the largest first.
type Ranking struct {
	Version      int    `json:"version"`
	TimeNS       uint64 `json:"time_ns"`
	Extrapolated bool   `json:"extrapolated"`
	Results
	// Kernels is for a program, whose Results are of all its kernels' time. The longest is first.
	Kernels []Kernel `json:"kernels,omitempty"`
}

// A Kernel is the part of a program's ranking that one kernel has. It lacks the limits that failed.
type Kernel struct {
	Kernel   string `json:"kernel"`
	Launches uint64 `json:"launches"`
	TimeNS   uint64 `json:"time_ns"`
	Results
}

// Sort moves the edits among the Gains to Edits, and puts the largest of each first.
func (r *Ranking) Sort() {
	r.sort()
	for i := range r.Kernels {
		r.Kernels[i].sort()
	}
}

func (r *Results) sort() {
	all := slices.Concat(r.Gains, r.Edits)
	slices.SortStableFunc(all, func(a, b Gain) int { return cmp.Compare(b.SpeedUp, a.SpeedUp) })
	r.Gains, r.Edits = nil, nil
	for _, g := range all {
		if slices.Contains(explain.Edits, g.Limit) {
			r.Edits = append(r.Edits, g)
		} else {
			r.Gains = append(r.Gains, g)
		}
	}
}

// Read reads a ranking's file.
func Read(from io.Reader) (*Ranking, error) {
	data, err := io.ReadAll(from)
	if err != nil {
		return nil, err
	}
	r := new(Ranking)
	return r, versions.Unmarshal(data, versions.WhatIf, r)
}

// AddTo gives each kernel of a profile its gains. A kernel must have taken the time that the ranking
// says, or that is of another run or, after autotuning, of several kernels under one name.
// It returns the ranking to show with the profile: for a lone kernel, that kernel's part.
func (r *Ranking) AddTo(p *profile.Profile) (shown *Ranking, err error) {
	const rounding = 0.005
	kernels := r.Kernels
	if kernels == nil {
		kernels = []Kernel{{Launches: 1, TimeNS: r.TimeNS, Results: r.Results}}
	}
	for _, k := range p.Kernels {
		for _, ranked := range kernels {
			mean, rankedMean := profile.Ratio(k.Nanoseconds, uint64(k.Dispatches)), profile.Ratio(ranked.TimeNS, ranked.Launches)
			if k.Simulation == nil || ranked.Kernel != "" && ranked.Kernel != k.Simulation.Kernel || math.Abs(mean-rankedMean) > rounding*mean {
				continue
			}
			ranked.addTo(k)
			if shown = r; len(p.Kernels) == 1 {
				shown = &Ranking{TimeNS: ranked.TimeNS, Extrapolated: r.Extrapolated, Results: ranked.Results}
			}
		}
	}
	if shown == nil {
		return nil, errors.New("its times are not those of these kernels")
	}
	return shown, nil
}

func (r *Results) addTo(k *profile.Kernel) {
	k.SpeedUps, k.Trials = map[string]float64{}, nil
	for i, g := range slices.Concat(r.Edits, r.Gains) {
		if g.ran() {
			k.SpeedUps[g.Limit] = g.SpeedUp
			k.Trials = append(k.Trials, profile.Trial{ID: g.Limit, Change: g.Change, IsEdit: i < len(r.Edits)})
		}
	}
}

func (g *Gain) ran() bool { return g.Error == "" && g.SpeedUp > 0 }

// WriteText writes the ranking for a terminal.
func (r *Ranking) WriteText(w io.Writer) error {
	var p terminal.Page
	p.Heading("What would help (one limit lifted at a time; now " + explain.Duration(float64(r.TimeNS)) + ")")
	p.Table(r.table("limit", r.Gains))
	// An edit that has nothing to change is not run, and gains exactly nothing.
	if edits := slices.DeleteFunc(slices.Clone(r.Edits), func(g Gain) bool { return g.SpeedUp == 1 }); len(edits) > 0 {
		p.Heading("What an edit would gain")
		p.Table(r.table("edit", edits))
	}
	r.addKernels(&p)
	if r.Extrapolated {
		p.Line("  The times are extrapolated, so a speed-up near 1 may be their error.")
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (r *Ranking) table(kind string, gains []Gain) *terminal.Table {
	t := &terminal.Table{AsideAt: 3, Columns: []terminal.Column{
		{Title: "speed-up", Right: true}, {Title: "time", Right: true}, {Title: kind, Least: 14}, {Title: "if", Least: 20},
	}}
	for _, g := range gains {
		if !g.ran() {
			t.Add("failed", "", g.Limit, g.Change)
			t.Aside(g.Error)
		} else {
			t.Add(explain.Times(g.SpeedUp), explain.Duration(float64(r.TimeNS)/g.SpeedUp), g.Limit, g.Change)
		}
	}
	return t
}

func (r *Ranking) addKernels(p *terminal.Page) {
	const mostKernels, mostGains = 12, 3
	if r.Kernels == nil {
		return
	}
	t := terminal.Table{Columns: []terminal.Column{
		{Title: "time", Right: true}, {Title: "launches", Right: true}, {Title: "kernel", Least: 20}, {Title: "helps most", Least: 40},
	}}
	for _, k := range r.Kernels[:min(len(r.Kernels), mostKernels)] {
		var best []string
		for _, g := range k.Gains[:min(len(k.Gains), mostGains)] {
			best = append(best, fmt.Sprint(g.Limit, " ", explain.Times(g.SpeedUp)))
		}
		t.Add(explain.Duration(float64(k.TimeNS)), terminal.Count(k.Launches), k.Kernel, strings.Join(best, ", "))
	}
	p.Heading("By kernel")
	p.Table(&t)
	if more := len(r.Kernels) - mostKernels; more > 0 {
		p.Line("  The file has " + terminal.Plural(more, "more kernel") + ".")
	}
}
