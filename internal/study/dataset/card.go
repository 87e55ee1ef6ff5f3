package dataset

import (
	_ "embed"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/study/batch"
)

//go:embed card.md
var cardText string

// Summary describes the runs that did not fail.
type Summary struct {
	Runs, Failed                 int
	Samples, Dropped, Violations uint64
	Labels                       map[string]*LabelCount
	Reasons, Types               map[string]uint64 // samples
	// Confusion counts the baseline's guesses on the test split, by true label and then by guess.
	Confusion       map[string]map[string]int
	Tested, Correct int
}

// LabelCount is how many runs have a label.
type LabelCount struct{ Train, Test int }

// Summarise sums up finished runs.
func Summarise(records []batch.Record[Run]) *Summary {
	s := &Summary{Labels: map[string]*LabelCount{}, Reasons: map[string]uint64{}, Types: map[string]uint64{}}
	var runs []*Run
	for i := range records {
		if records[i].Error != "" {
			s.Failed++
			continue
		}
		runs = append(runs, &records[i].Result)
		s.add(&records[i].Result)
	}
	s.Confusion = confusion(runs)
	for label, guesses := range s.Confusion {
		s.Correct += guesses[label]
		for _, count := range guesses {
			s.Tested += count
		}
	}
	return s
}

func (s *Summary) add(r *Run) {
	s.Runs, s.Samples, s.Dropped, s.Violations = s.Runs+1, s.Samples+r.Samples, s.Dropped+r.Dropped, s.Violations+r.Violations
	if s.Labels[r.Label] == nil {
		s.Labels[r.Label] = new(LabelCount)
	}
	if r.Split == test {
		s.Labels[r.Label].Test++
	} else {
		s.Labels[r.Label].Train++
	}
	for key, count := range r.Sampled.States {
		state, _, _ := strings.Cut(key, "@")
		if kind, issued := strings.CutPrefix(state, issuedPrefix); issued {
			s.Types[kind] += count
		} else if state != profile.Unknown.String() {
			s.Reasons[state] += count
		}
	}
}

func percent(part, whole int) string {
	return explain.Percent(profile.Ratio(uint64(part), uint64(whole)))
}

// WriteText writes the summary for a terminal.
func (s *Summary) WriteText(w io.Writer) error {
	var p terminal.Page
	p.Line(fmt.Sprintf("%s, %s, %s", terminal.Plural(s.Runs, "run"), terminal.Plural(s.Samples, "sample"), terminal.Plural(s.Violations, "rule violation")))
	t := terminal.Table{Columns: []terminal.Column{{Title: "label"}, {Title: "share", Right: true}, {Title: train, Right: true}, {Title: test, Right: true}}}
	for _, label := range slices.Sorted(maps.Keys(s.Labels)) {
		n := s.Labels[label]
		t.Add(label, percent(n.Train+n.Test, s.Runs), fmt.Sprint(n.Train), fmt.Sprint(n.Test))
	}
	if p.Line(""); t.Len() > 0 {
		p.Table(&t)
	}
	if s.Tested > 0 {
		p.Heading(fmt.Sprintf("A nearest-centroid baseline gets %d of %d test labels right (%s).", s.Correct, s.Tested, percent(s.Correct, s.Tested)))
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (s *Spec) writeCard(w io.Writer, summary *Summary) error {
	t, err := template.New("card").Funcs(template.FuncMap{
		"count": terminal.Count, "percent": percent, "add": func(a, b int) int { return a + b },
		"indent": func(text string) string { return "    " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ") },
	}).Parse(cardText)
	if err != nil {
		return err
	}
	return t.Execute(w, struct {
		*Summary
		Spec                            string
		MinSpeedUp, Drop, Invalid, Skid float64
		EveryWave                       bool
	}{summary, s.text, s.minSpeedUp, s.flaws[gpu.Dropped], s.flaws[gpu.Invalid], s.flaws[gpu.Skid], s.everyWave})
}
