package plots

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/profile"
)

// WaveTimeAxis labels bars whose lengths are shares in percent.
const WaveTimeAxis = "share of wave time"

// Bar is one row of a bar chart.
type Bar struct {
	Name    string
	Length  float64
	Caption string
	Parts   profile.Counts // divide the bar by state; a bar without any is grey
}

// Bars returns a chart of at least one bar, whose length is above 0.
func Bars(name, title, subtitle, axis string, bars []Bar) *Figure {
	var shown profile.Counts
	var names []string
	var all boxes
	for row, bar := range bars {
		names = append(names, label(bar.Name, 70))
		shown.Add(&bar.Parts)
		b := box{bottom: -float64(row) - barHalf, top: -float64(row) + barHalf, colour: color.Gray{Y: 0x99}}
		for _, state := range profile.States {
			if bar.Parts[state] > 0 {
				b.left, b.right, b.colour = b.right, b.right+bar.Length*bar.Parts.Share(state), explain.State(state).Colour
				all = append(all, b)
			}
		}
		b.left, b.right, b.caption = b.right, bar.Length, bar.Caption
		all = append(all, b)
	}
	f := &Figure{Name: name, Title: label(title, 80), subtitle: subtitle, legend: legendOf(&shown)}
	return f.layOut(axis, names, all)
}

// layOut makes the figure's body of named rows.
func (f *Figure) layOut(axis string, names []string, all boxes) *Figure {
	p := newPlot(axis, "")
	nameRows(p, names)
	p.Add(all)
	p.X.Min, p.X.Max = 0, 0
	for _, b := range all {
		p.X.Max = max(p.X.Max, 1.14*b.right) // room for the caption
	}
	if axis == WaveTimeAxis {
		p.X.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick { return roundTicks("%").Ticks(low, min(high, 100)) })
	}
	f.height, f.body = axisHeight+lineHeight*vg.Length(len(names)), p.Draw
	return f
}
