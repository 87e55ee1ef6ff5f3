package main

import (
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// okabeIto are colours that colour-blind readers can tell apart.
var okabeIto = []color.RGBA{
	{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {213, 94, 0, 255},
	{204, 121, 167, 255}, {86, 180, 233, 255}, {0, 0, 0, 255}, {150, 140, 20, 255},
}

// plot draws simulated against measured time, with the band of 15% error.
func (t times) plot(w io.Writer) error {
	const low, high, band = 8, 100_000, 1.15
	p := plot.New()
	p.Title.Text = "Kernel time on MI300A. Dashed lines: 15% off. Crosses: left out of the fit."
	p.X.Label.Text, p.Y.Label.Text = "measured (µs)", "simulated (µs)"
	ticks := plot.ConstantTicks{{Value: 10, Label: "10"}, {Value: 100, Label: "100"}, {Value: 1e3, Label: "1,000"}, {Value: 1e4, Label: "10,000"}}
	p.X.Scale, p.Y.Scale, p.X.Tick.Marker, p.Y.Tick.Marker = plot.LogScale{}, plot.LogScale{}, ticks, ticks
	p.Legend.Top, p.Legend.Left = true, true
	for _, factor := range []float64{1, band, 2 - band} {
		line := &plotter.Line{XYs: plotter.XYs{{X: low, Y: low * factor}, {X: high, Y: high * factor}}}
		line.LineStyle = draw.LineStyle{Color: color.Gray{Y: 150}, Width: 0.5}
		if factor != 1 {
			line.Dashes = []vg.Length{3, 3}
		}
		p.Add(line)
	}
	for i, rows := range t {
		points := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: okabeIto[i%len(okabeIto)], Radius: 3, Shape: draw.CircleGlyph{}}}
		if slices.Contains(heldOut, rows[0].Kernel) {
			points.Shape, points.Radius = draw.CrossGlyph{}, 4
		}
		for _, r := range rows {
			points.XYs = append(points.XYs, plotter.XY{X: r.Microseconds, Y: r.predicted})
		}
		p.Add(points)
		p.Legend.Add(rows[0].Kernel, points)
	}
	image, err := p.WriterTo(7*vg.Inch, 6*vg.Inch, "png")
	if err != nil {
		return err
	}
	_, err = image.WriteTo(w)
	return err
}
