package sweep

import (
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/plots"
	"github.com/wavesim/wavesim/internal/study/batch"
	"github.com/wavesim/wavesim/internal/study/table"
	"github.com/wavesim/wavesim/sampler/truth"
)

const (
	maxPrintedPoints = 40
	maxPlottedLevels = 40
	maxShownCounters = 3
)

func (s *Study) finish(results []result, files *batch.Files) error {
	columns := s.columns()
	files.Write("results.csv", table.CSV(columns, results))
	files.Write("results.parquet", table.Parquet(columns, results))
	if s.base.Program != nil {
		files.Write("kernels.csv", table.CSV(s.kernelColumns(), byKernel(results)))
		files.Write("kernels.parquet", table.Parquet(s.kernelColumns(), byKernel(results)))
	}
	var sections []section
	for _, e := range s.effects(results) {
		current := section{Sentence: e.sentence()}
		for _, f := range s.figures(&e) {
			image, err := f.DataURL()
			if err != nil {
				return err
			}
			files.Write("plots/"+f.Name+".svg", f.WriteSVG)
			files.Write("plots/"+f.Name+".png", f.WritePNG)
			current.Images = append(current.Images, template.URL(image))
		}
		sections = append(sections, current)
	}
	files.Write("index.html", func(w io.Writer) error { return s.writePage(w, sections, results) })
	return files.Err()
}

// columns has one for each key, which is numeric if all its values are.
func (s *Study) columns() []table.Column[result] {
	columns := []table.Column[result]{table.Count("point", func(r *result) uint64 { return uint64(r.Index) })}
	for axis, a := range s.axes {
		for i, key := range a.Keys {
			text := func(r *result) string {
				if value := s.points[r.Index][axis]; value != asGiven {
					return a.Values[value][i]
				}
				return ""
			}
			if slices.ContainsFunc(a.Values, func(value []string) bool { return math.IsNaN(number(value[i])) }) {
				columns = append(columns, table.Text(key, text))
			} else {
				columns = append(columns, table.Float(key, func(r *result) float64 { return number(text(r)) }))
			}
		}
	}
	// A failed point has no time, rather than a time of 0.
	measure := func(name string, value func(*Point) float64) table.Column[result] {
		return table.Float(name, func(r *result) float64 {
			if r.Error != "" {
				return math.NaN()
			}
			return value(&r.Result)
		})
	}
	return slices.Concat(columns, []table.Column[result]{
		measure("time_ns", func(p *Point) float64 { return float64(p.TimeNS) }),
		measure("cycles", func(p *Point) float64 { return float64(p.Cycles) }),
		measure("wave_instructions", func(p *Point) float64 { return float64(p.WaveInstructions) }),
		measure("waves_per_cu", func(p *Point) float64 { return p.WavesPerCU }),
		table.Text("extrapolated", func(r *result) string { return strconv.FormatBool(r.Result.Extrapolated) }),
	}, table.WaveCycles(func(r *result) truth.WaveCycles { return r.Result.WaveCycles }),
		table.Counters(s.options.Counters.Names, func(r *result) map[string]float64 { return r.Result.Counters }),
		[]table.Column[result]{table.Text("error", func(r *result) string { return r.Error })})
}

// number returns NaN for a text that is no number.
func number(text string) float64 {
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value
	}
	return math.NaN()
}

func (s *Study) figures(e *effect) []*plots.Figure {
	unit, length := explain.TimeUnit(e.slowest().time)
	var times, mixes []plots.Bar
	step := (len(e.levels) + maxPlottedLevels - 1) / maxPlottedLevels
	for i := 0; i < len(e.levels); i += step {
		l := e.levels[i]
		times = append(times, plots.Bar{Name: e.nameOf(l), Length: l.time / length, Caption: explain.Duration(l.time)})
		mixes = append(mixes, plots.Bar{Name: e.nameOf(l), Length: 100, Parts: l.mix})
	}
	timeNote, mixNote := "simulated", "simulated"
	if len(s.axes) > 1 && s.isGrid() {
		timeNote, mixNote = "simulated; geometric mean over the other axes", "simulated; summed over the other axes"
	}
	stem := fmt.Sprintf("%d-%s", e.axis+1, s.axes[e.axis].Keys[0]) // keys are checked, so they can name a file
	return []*plots.Figure{
		plots.Bars(stem+"-time", "Time by "+e.name, timeNote, unit, times),
		plots.Bars(stem+"-stalls", "Stall mix by "+e.name, mixNote, plots.WaveTimeAxis, mixes),
	}
}

// A row is one point of the table that people read.
type row struct {
	Cells  []cell
	Failed bool
}

// A cell has a Key, by which it sorts, if it stands for a number.
type cell struct{ Text, Key string }

func (s *Study) rows(results []result) (headings []string, rows []row) {
	rows = make([]row, len(results))
	for axis := range s.axes {
		a := &s.axes[axis]
		headings = append(headings, s.heading(a))
		for i, r := range results {
			c := cell{Text: s.label(a, s.points[r.Index][axis])}
			if !math.IsNaN(number(c.Text)) {
				c.Key = c.Text
			}
			rows[i].Cells = append(rows[i].Cells, c)
		}
	}
	for _, name := range s.options.Counters.Names[:min(len(s.options.Counters.Names), maxShownCounters)] {
		headings = append(headings, name)
		for i, r := range results {
			var c cell
			if value, known := r.Result.Counters[name]; known {
				c = cell{counters.Format(value), fmt.Sprint(value)}
			}
			rows[i].Cells = append(rows[i].Cells, c)
		}
	}
	for i, r := range results {
		if rows[i].Failed = r.Error != ""; rows[i].Failed {
			rows[i].Cells = append(rows[i].Cells, cell{Text: "failed"}, cell{}, cell{Text: r.Error})
			continue
		}
		time, counts := explain.Duration(float64(r.Result.TimeNS)), countsOf(&r.Result)
		if r.Result.Extrapolated {
			time = "~" + time
		}
		var states []string
		for _, state := range counts.Ranked()[:min(2, len(counts.Ranked()))] {
			states = append(states, explain.State(state).Short+" "+explain.WholePercent(counts.Share(state)))
		}
		waves := fmt.Sprintf("%.1f", r.Result.WavesPerCU)
		rows[i].Cells = append(rows[i].Cells, cell{time, fmt.Sprint(r.Result.TimeNS)}, cell{waves, waves}, cell{Text: strings.Join(states, ", ")})
	}
	return append(headings, "time", "waves/CU", "wave time goes to"), rows
}

func failures(results []result) (failed int) {
	for _, r := range results {
		if r.Error != "" {
			failed++
		}
	}
	return failed
}

// census counts the points, and those that failed.
func census(results []result) string {
	points := terminal.Plural(len(results), "point")
	if failed := failures(results); failed > 0 {
		return fmt.Sprintf("%s of %s failed. The comparisons leave out what failed.", terminal.Count(uint64(failed)), points)
	}
	return points + " ran, and none failed."
}

func (s *Study) notes(results []result) (notes []string) {
	if !s.isGrid() {
		notes = append(notes, "The first point is the launch as it is given, and each other changes one axis.")
	}
	if s.base.Warmup == 0 && !slices.ContainsFunc(s.axes, func(a spec.Axis) bool { return slices.Contains(a.Keys, "warmup") }) {
		notes = append(notes, "A kernel's first launch at each point is cold. Warm ones can rank the points in another order: set warmup to 1.")
	}
	if len(s.options.Counters.Names) > maxShownCounters {
		notes = append(notes, "The other counters are in results.csv.")
	}
	if s.base.Program != nil {
		notes = append(notes, "The time is the sum over the program's timed launches.")
	}
	if slices.ContainsFunc(results, func(r result) bool { return r.Result.Extrapolated }) {
		notes = append(notes, "~ marks a time that was extrapolated from part of the launch.")
	}
	return append(notes, s.subject.trust...)
}

// WriteText writes the finished points, and what each axis does, for a terminal.
func (s *Study) WriteText(w io.Writer, results []batch.Record[Point]) error {
	var p terminal.Page
	p.Paragraph("", s.title())
	p.Paragraph("", census(results))
	if len(results) <= maxPrintedPoints {
		var t terminal.Table
		headings, rows := s.rows(results)
		for i, title := range headings {
			t.Columns = append(t.Columns, terminal.Column{Title: title, Right: i < len(headings)-1, Least: 8})
		}
		t.Columns[len(headings)-1].Least = len("EX_STALL 50%, NO_INSTR 40%")
		for _, r := range rows {
			var texts []string
			for _, c := range r.Cells {
				texts = append(texts, c.Text)
			}
			t.Add(texts...)
		}
		p.Line("")
		p.Table(&t)
	}
	p.Notes(s.notes(results))
	p.Heading("What matters")
	for _, e := range s.effects(results) {
		p.Paragraph("  - ", e.sentence())
	}
	for i, sentence := range s.kernelSentences(results) {
		if i == 0 {
			p.Heading("By kernel")
		}
		p.Paragraph("  - ", sentence)
	}
	_, err := io.WriteString(w, p.String())
	return err
}
