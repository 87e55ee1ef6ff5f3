// Package plots draws a kernel's profile. A state has one colour in all of them.
package plots

import (
	"fmt"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/profile"
)

const (
	width      vg.Length = 620
	margin     vg.Length = 10
	lineHeight vg.Length = 17
	fontSize   vg.Length = 10
	pngDPI               = 144
)

var (
	ink   = color.Gray{Y: 0x22}
	faint = color.Gray{Y: 0x66}
)

// Figure is one picture.
type Figure struct {
	Name, Title string
	subtitle    string
	legend      []swatch
	height      vg.Length // of the body
	body        func(draw.Canvas)
}

type swatch struct {
	label  string
	colour color.Color
}

func legendOf(counts *profile.Counts) (legend []swatch) {
	for _, state := range profile.States {
		if counts[state] > 0 && state != profile.Unknown {
			legend = append(legend, swatch{state.String(), explain.State(state).Colour})
		}
	}
	return legend
}

// legendRows breaks the legend into rows that fit.
func (f *Figure) legendRows() (rows [][]swatch) {
	used := width
	for _, s := range f.legend {
		if used += s.width(); used > width-2*margin {
			rows, used = append(rows, nil), s.width()
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], s)
	}
	return rows
}

func (s swatch) width() vg.Length { return style(ink, fontSize-1).Width(s.label) + 26 }

func (f *Figure) fullHeight() vg.Length {
	return f.height + 2*margin + lineHeight*(2.5+vg.Length(len(f.legendRows())))
}

// WritePNG writes the figure as PNG.
func (f *Figure) WritePNG(w io.Writer) error {
	return f.write(w, vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, f.fullHeight()), vgimg.UseDPI(pngDPI))})
}

func (f *Figure) write(w io.Writer, target vg.CanvasWriterTo) error {
	c := draw.New(target)
	fill(c, color.White, c.Rectangle)
	c = draw.Crop(c, margin, -margin, margin, -margin)
	y := c.Max.Y - lineHeight/2
	c.FillText(style(ink, fontSize+3), vg.Point{X: c.Min.X, Y: y}, f.Title)
	y -= lineHeight
	c.FillText(style(faint, fontSize), vg.Point{X: c.Min.X, Y: y}, label(f.subtitle, 120))
	for _, row := range f.legendRows() {
		x := c.Min.X
		y -= lineHeight
		for _, s := range row {
			fill(c, s.colour, vg.Rectangle{Min: vg.Point{X: x, Y: y - 5}, Max: vg.Point{X: x + 10, Y: y + 5}})
			c.FillText(style(ink, fontSize-1), vg.Point{X: x + 14, Y: y}, s.label)
			x += s.width()
		}
	}
	c.Max.Y = c.Min.Y + f.height
	f.body(c)
	_, err := target.WriteTo(w)
	return err
}

func style(colour color.Color, size vg.Length) text.Style {
	return text.Style{
		Color: colour, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		YAlign: text.YCenter, Handler: plot.DefaultTextHandler,
	}
}

// label makes a user's text safe for XML, and short.
func label(text string, length int) string { return terminal.Clip(terminal.Printable(text), length) }

func fill(c draw.Canvas, colour color.Color, r vg.Rectangle) {
	c.SetColor(colour)
	c.Fill(r.Path())
}

func newPlot(xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = xLabel, yLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		for _, s := range []*text.Style{&axis.Label.TextStyle, &axis.Tick.Label} {
			s.Font, s.Color = style(ink, fontSize).Font, ink
		}
		axis.Color, axis.Tick.Color, axis.Padding, axis.Tick.Length = faint, faint, 2, 4
		axis.Tick.Marker = roundTicks("")
	}
	return p
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten.
func roundTicks(suffix string) plot.Ticker {
	return plot.TickerFunc(func(low, high float64) (ticks []plot.Tick) {
		const most = 6
		step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
		for _, factor := range []float64{2, 2.5, 2} {
			if (high-low)/step > most {
				step *= factor
			}
		}
		for n := math.Ceil(low / step); n*step <= high; n++ {
			ticks = append(ticks, plot.Tick{Value: n * step, Label: fmt.Sprintf("%.6g%s", n*step, suffix)})
		}
		return ticks
	})
}

// nameRows labels the Y axis with names, the first at the top. Row i lies at -i.
func nameRows(p *plot.Plot, names []string) {
	var ticks plot.ConstantTicks
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: -float64(i), Label: name})
	}
	p.Y.Tick.Marker, p.Y.Min, p.Y.Max = ticks, 0.5-float64(len(names)), 0.5
	p.Y.Width, p.Y.Tick.Width, p.Y.Tick.Length = 0, 0, 0
}

// A box is a rectangle in a plot's own units, with an optional caption to its right.
type box struct {
	left, right, bottom, top float64
	colour                   color.Color
	caption                  string
}

// boxes is the one plotter that bars, stacks and maps are made of.
type boxes []box

func (all boxes) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for _, b := range all {
		if b.colour != nil {
			fill(c, b.colour, vg.Rectangle{Min: vg.Point{X: x(b.left), Y: y(b.bottom)}, Max: vg.Point{X: x(b.right), Y: y(b.top)}})
		}
		if b.caption != "" {
			c.FillText(style(ink, fontSize-1), vg.Point{X: x(b.right) + 4, Y: y((b.bottom + b.top) / 2)}, b.caption)
		}
	}
}
