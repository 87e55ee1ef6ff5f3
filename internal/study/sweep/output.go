package sweep

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/plots"
	"github.com/wavesim/wavesim/internal/study/batch"
	"github.com/wavesim/wavesim/internal/study/table"
	"github.com/wavesim/wavesim/sampler/truth"
)

const (
	maxPrintedPoints = 40
	maxPlottedLevels = 40
)

//go:embed page.html
var pageText string

func (s *Study) finish(results []result, files *batch.Files) error {
	columns := s.columns()
	files.Write("results.csv", table.CSV(columns, results))
	files.Write("results.parquet", table.Parquet(columns, results))
	if s.base.Program != nil {
		files.Write("kernels.csv", table.CSV(s.kernelColumns(), byKernel(results)))
		files.Write("kernels.parquet", table.Parquet(s.kernelColumns(), byKernel(results)))
	}
	type section struct {
		Sentence string
		Images   []template.URL
	}
	var sections []section
	for _, e := range s.effects(results) {
		current := section{Sentence: e.sentence()}
		for _, f := range s.figures(&e) {
			var svg bytes.Buffer
			if err := f.WriteSVG(&svg); err != nil {
				return err
			}
			files.Write("plots/"+f.Name+".svg", f.WriteSVG)
			files.Write("plots/"+f.Name+".png", f.WritePNG)
			current.Images = append(current.Images, template.URL("data:image/svg+xml;base64,"+base64.StdEncoding.EncodeToString(svg.Bytes())))
		}
		sections = append(sections, current)
	}
	page, err := template.New("page").Parse(pageText)
	if err != nil {
		return err
	}
	files.Write("index.html", func(w io.Writer) error {
		return page.Execute(w, struct {
			Sections []section
			Kernels  []string
			Rows     [][]string
			Notes    []string
			Spec     string
		}{sections, s.kernelSentences(results), s.rows(results), s.notes(results), s.text})
	})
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
		times = append(times, plots.Bar{Name: l.label, Length: l.time / length, Caption: explain.Duration(l.time)})
		mixes = append(mixes, plots.Bar{Name: l.label, Length: 100, Parts: l.mix})
	}
	timeNote, mixNote := "simulated", "simulated"
	if len(s.axes) > 1 && s.points[0][0] != asGiven {
		timeNote, mixNote = "simulated; geometric mean over the other axes", "simulated; summed over the other axes"
	}
	stem := fmt.Sprintf("%d-%s", e.axis+1, s.axes[e.axis].Keys[0]) // keys are checked, so they can name a file
	return []*plots.Figure{
		plots.Bars(stem+"-time", "Time by "+e.name, timeNote, unit, times),
		plots.Bars(stem+"-stalls", "Stall mix by "+e.name, mixNote, plots.WaveTimeAxis, mixes),
	}
}

// rows returns a header, and a row for each point.
func (s *Study) rows(results []result) [][]string {
	rows := make([][]string, 1+len(results))
	for axis, a := range s.axes {
		rows[0] = append(rows[0], a.Name())
		for i, r := range results {
			label := "·"
			if value := s.points[r.Index][axis]; value != asGiven {
				label = a.Label(value)
			}
			rows[1+i] = append(rows[1+i], label)
		}
	}
	rows[0] = append(rows[0], "time", "waves/CU", "wave time goes to")
	for i, r := range results {
		if r.Error != "" {
			rows[1+i] = append(rows[1+i], "failed", "", r.Error)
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
		rows[1+i] = append(rows[1+i], time, fmt.Sprintf("%.1f", r.Result.WavesPerCU), strings.Join(states, ", "))
	}
	return rows
}

func (s *Study) notes(results []result) (notes []string) {
	if s.points[0][0] == asGiven {
		notes = append(notes, "· is the value that the launch has by itself.")
	}
	if s.base.Program != nil {
		notes = append(notes, "The time is the sum over the program's timed launches.")
	}
	if slices.ContainsFunc(results, func(r result) bool { return r.Result.Extrapolated }) {
		notes = append(notes, "~ marks a time that was extrapolated from part of the launch.")
	}
	return notes
}

// WriteText writes the finished points, and what each axis does, for a terminal.
func (s *Study) WriteText(w io.Writer, results []batch.Record[Point]) error {
	var p terminal.Page
	if rows := s.rows(results); len(results) <= maxPrintedPoints {
		var t terminal.Table
		for i, title := range rows[0] {
			t.Columns = append(t.Columns, terminal.Column{Title: title, Right: i < len(rows[0])-1, Least: 8})
		}
		for _, row := range rows[1:] {
			t.Add(row...)
		}
		p.Table(&t)
		p.Notes(s.notes(results))
	}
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
