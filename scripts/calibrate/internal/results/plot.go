package results

import (
	"image/color"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// okabeIto are colours that colour-blind readers can tell apart.
var okabeIto = []color.RGBA{
	{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {213, 94, 0, 255},
	{204, 121, 167, 255}, {0, 0, 0, 255}, {86, 180, 233, 255}, {150, 140, 20, 255},
}

// Plot draws how many times too slow or too fast each application's simulated time is.
func (rows Rows) Plot(w io.Writer) error {
	const shortest, longest, band = 5, 5e6, 0.15
	p := plot.New()
	p.Title.Text = "Applications. Dashed lines: 15% off."
	p.X.Label.Text, p.Y.Label.Text = "measured time", "simulated / measured"
	p.X.Scale, p.Y.Scale = plot.LogScale{}, plot.LogScale{}
	p.X.Tick.Marker = plot.ConstantTicks{
		{Value: 10, Label: "10 µs"}, {Value: 100, Label: "100 µs"}, {Value: 1e3, Label: "1 ms"},
		{Value: 1e4, Label: "10 ms"}, {Value: 1e5, Label: "100 ms"}, {Value: 1e6, Label: "1 s"},
	}
	p.Y.Tick.Marker = plot.ConstantTicks{
		{Value: 1. / 32, Label: "1/32"}, {Value: 1. / 16, Label: "1/16"}, {Value: 1. / 8, Label: "1/8"}, {Value: 1. / 4, Label: "1/4"},
		{Value: 1. / 2, Label: "1/2"}, {Value: 2. / 3, Label: "2/3"}, {Value: 1, Label: "1"}, {Value: 1.5, Label: "3/2"}, {Value: 2, Label: "2"},
	}
	for _, ratio := range []float64{1, 1 + band, 1 - band} {
		line := &plotter.Line{XYs: plotter.XYs{{X: shortest, Y: ratio}, {X: longest, Y: ratio}}}
		line.LineStyle = draw.LineStyle{Color: color.Gray{Y: 150}, Width: 0.5}
		if ratio != 1 {
			line.Dashes = []vg.Length{3, 3}
		}
		p.Add(line)
	}
	for i, name := range chip.Names {
		points := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: okabeIto[i%len(okabeIto)], Radius: 3, Shape: draw.CircleGlyph{}}}
		for _, r := range rows.As(Application).On(name) {
			points.XYs = append(points.XYs, plotter.XY{X: r.Measured, Y: r.Simulated / r.Measured})
		}
		if len(points.XYs) > 0 {
			p.Add(points)
			p.Legend.Add(name, points)
		}
	}
	image, err := p.WriterTo(7*vg.Inch, 5*vg.Inch, "png")
	if err != nil {
		return err
	}
	_, err = image.WriteTo(w)
	return err
}
