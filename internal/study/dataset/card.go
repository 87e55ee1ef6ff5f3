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
	"github.com/wavesim/wavesim/internal/study/table"
)

//go:embed card.md
var cardText string

// Summary describes the runs that did not fail.
type Summary struct {
	Runs, Failed, Extrapolated   int
	Samples, Dropped, Violations uint64
	Labels                       map[string]*LabelCount
	Reasons, Types               map[string]uint64 // samples
	// Confusion counts the baseline's guesses on the test split, by true label and then by guess.
	Confusion       map[string]map[string]int
	Tested, Correct int
	// TestFamilies names those of the test split, unless they are too many to read.
	TestFamilies string
	Warnings     []string
	Trust        map[string]string // by chip
}

// LabelCount is how many runs have a label as their main one, and how many have it at all.
type LabelCount struct{ Train, Test, AnyTrain, AnyTest int }

// Summarise sums up finished runs.
func (s *Spec) Summarise(records []batch.Record[Run]) *Summary {
	runs := finished(records)
	sum := &Summary{
		Failed: len(records) - len(runs), Labels: map[string]*LabelCount{}, Reasons: map[string]uint64{}, Types: map[string]uint64{},
		Trust: map[string]string{},
	}
	tested := map[string]bool{}
	for _, r := range runs {
		sum.add(r)
		if r.Split == test {
			tested[r.Family] = true
		}
	}
	const mostFamilies = 12
	if len(tested) <= mostFamilies {
		sum.TestFamilies = terminal.Printable(strings.Join(slices.Sorted(maps.Keys(tested)), ", "))
	}
	sum.Warnings = s.warnings(sum.Labels, records)
	sum.Confusion = confusion(runs)
	for label, guesses := range sum.Confusion {
		sum.Correct += guesses[label]
		for _, count := range guesses {
			sum.Tested += count
		}
	}
	return sum
}

// warnings name what would mislead someone who trains on the dataset.
func (s *Spec) warnings(labels map[string]*LabelCount, records []batch.Record[Run]) (warnings []string) {
	var untrained, untested []string
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		inTrain, inTest := labels[label].Train, labels[label].Test
		if inTrain+inTest == 0 {
			inTrain, inTest = labels[label].AnyTrain, labels[label].AnyTest
		}
		if inTrain == 0 && s.testShare < 1 {
			untrained = append(untrained, label)
		}
		if inTest == 0 && s.testShare > 0 {
			untested = append(untested, label)
		}
	}
	warn := func(text string, names []string) {
		if names != nil {
			warnings = append(warnings, fmt.Sprintf(text, strings.Join(names, ", ")))
		}
	}
	const cure = ". A label needs runs in two kernel families to be in both splits."
	warn("The train split lacks these labels: %s"+cure, untrained)
	warn("The test split lacks these labels: %s"+cure, untested)
	warn("These columns of runs.parquet are empty: %s.", table.Empty(s.runColumns(), records))
	return warnings
}

func (s *Summary) add(r *Run) {
	s.Runs, s.Samples, s.Dropped, s.Violations = s.Runs+1, s.Samples+r.Samples, s.Dropped+r.Dropped, s.Violations+r.Violations
	if r.Trust != "" {
		s.Trust[terminal.Printable(r.Chip)] = r.Trust
	}
	if r.Extrapolated {
		s.Extrapolated++
	}
	for _, label := range r.Labels {
		if s.Labels[label] == nil {
			s.Labels[label] = new(LabelCount)
		}
		main, all := &s.Labels[label].Train, &s.Labels[label].AnyTrain
		if r.Split == test {
			main, all = &s.Labels[label].Test, &s.Labels[label].AnyTest
		}
		*all++
		if label == r.Label {
			*main++
		}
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
	t := terminal.Table{Columns: []terminal.Column{{Title: "label"}, {Title: "share", Right: true}, {Title: train, Right: true}, {Title: test, Right: true},
		{Title: "among the labels of", Right: true}}}
	for _, label := range slices.Sorted(maps.Keys(s.Labels)) {
		n := s.Labels[label]
		t.Add(label, percent(n.Train+n.Test, s.Runs), fmt.Sprint(n.Train), fmt.Sprint(n.Test), percent(n.AnyTrain+n.AnyTest, s.Runs))
	}
	if p.Line(""); t.Len() > 0 {
		p.Table(&t)
	}
	if s.TestFamilies != "" {
		p.Paragraph("  ", "The test split is of "+s.TestFamilies+".")
	}
	if s.Extrapolated > 0 {
		p.Paragraph("  ", fmt.Sprintf("%d of the runs were extrapolated, and so were their speed-ups.", s.Extrapolated))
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
