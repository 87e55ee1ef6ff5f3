package plots

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/report/roofline"
)

// A level's mark is smaller than the one before, so that all show where they lie at one place.
var levelMarks = map[string]struct {
	colour color.Color
	radius vg.Length
}{
	"lds":            {color.NRGBA{R: 0xe6, G: 0x9f, A: 0xff}, 8.2},
	"l1":             {color.NRGBA{G: 0x9e, B: 0x73, A: 0xff}, 6.9},
	"l2":             {color.NRGBA{R: 0x3b, G: 0x8f, B: 0xd4, A: 0xff}, 5.6},
	"infinity_cache": {color.NRGBA{R: 0xcc, G: 0x79, B: 0xa7, A: 0xff}, 4.3},
	"dram":           {color.NRGBA{R: 0xd5, G: 0x5e, A: 0xff}, 3},
}

// rooflineFigure is nil if the chip's peaks are unknown. A kernel without arithmetic has no intensity, and gets bars.
func rooflineFigure(k *profile.Kernel) *Figure {
	r := roofline.Of(k)
	if r == nil {
		return nil
	}
	unknown := func(roof roofline.Roof) bool { return roof.Peak == 0 }
	c := roofChart{slices.DeleteFunc(r.Compute, unknown), slices.DeleteFunc(r.Memory, unknown), r.Operations / r.Nanoseconds}
	if len(c.memory) == 0 {
		return nil
	} else if len(c.compute) == 0 {
		return c.bars()
	}
	unit := c.compute[0].Unit()
	f := &Figure{Name: "roofline", Title: "Roofline", height: 270, subtitle: explain.Scaled(1e9*c.rate, unit+"/s") + "; a mark for each level of memory, under its own slope"}
	p := newPlot("intensity, "+unit+"/B", "G"+unit+"/s")
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = math.Inf(1), 0, c.rate, c.highest()
	for _, level := range c.memory {
		f.legend = append(f.legend, swatch{level.Name + " " + explain.WholePercent(level.Share), levelMarks[level.ID].colour})
		ridge := c.highest() / level.Peak
		p.X.Min, p.X.Max = min(p.X.Min, level.Intensity, ridge), max(p.X.Max, level.Intensity, ridge)
	}
	for _, roof := range c.compute {
		p.Y.Min = min(p.Y.Min, roof.Peak)
	}
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = p.X.Min/3, p.X.Max*8, p.Y.Min/4, p.Y.Max*2.5
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(decades)
	}
	p.Add(c)
	f.body = p.Draw
	return f
}

func decades(low, high float64) (ticks []plot.Tick) {
	for power := math.Ceil(math.Log10(low)); power <= math.Log10(high); power++ {
		value := math.Pow(10, power)
		label := fmt.Sprintf("%.*f", int(-power), value)
		if power >= 0 {
			label = terminal.Count(uint64(math.Round(value)))
		}
		ticks = append(ticks, plot.Tick{Value: value, Label: label})
	}
	return ticks
}

// A roofChart draws the roofs, and the kernel at its rate of operations.
type roofChart struct {
	compute, memory []roofline.Roof
	rate            float64
}

func (c roofChart) highest() (peak float64) {
	for _, roof := range c.compute {
		peak = max(peak, roof.Peak)
	}
	return peak
}

func (c roofChart) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	var widest float64
	for _, level := range c.memory {
		start, ridge := max(p.X.Min, p.Y.Min/level.Peak), c.highest()/level.Peak
		canvas.StrokeLine2(draw.LineStyle{Color: levelMarks[level.ID].colour, Width: 1.2}, x(start), y(start*level.Peak), x(ridge), y(c.highest()))
		widest = max(widest, level.Peak)
	}
	// Types with one peak share a line.
	names := map[float64]string{}
	for _, roof := range c.compute {
		names[roof.Peak] += roof.Name + " " + explain.WholePercent(roof.Share) + ", "
	}
	for _, roof := range c.compute {
		if name, ok := names[roof.Peak]; ok {
			delete(names, roof.Peak)
			canvas.StrokeLine2(draw.LineStyle{Color: ink, Width: 1.2}, x(max(roof.Peak/widest, p.X.Min)), y(roof.Peak), canvas.Max.X, y(roof.Peak))
			caption := style(ink, fontSize-1)
			caption.XAlign, caption.YAlign = text.XRight, text.YBottom
			canvas.FillText(caption, vg.Point{X: canvas.Max.X, Y: y(roof.Peak) + 2}, name+"peak "+explain.Scaled(1e9*roof.Peak, roof.Unit()+"/s"))
		}
	}
	for _, level := range c.memory {
		mark := levelMarks[level.ID]
		canvas.DrawGlyph(draw.GlyphStyle{Color: mark.colour, Radius: mark.radius, Shape: draw.CircleGlyph{}}, vg.Point{X: x(level.Intensity), Y: y(c.rate)})
	}
}

func (c roofChart) bars() *Figure {
	var names []string
	var all boxes
	for row, level := range c.memory {
		names = append(names, level.Name+", "+explain.Scaled(1e9*level.Peak, "B/s"))
		all = append(all, box{0, 100 * level.Share, -float64(row) - barHalf, -float64(row) + barHalf, levelMarks[level.ID].colour, explain.Percent(level.Share)})
	}
	f := &Figure{Name: "roofline", Title: "Bandwidth against its peaks", subtitle: "no floating-point or matrix operations were counted"}
	return f.layOut("percent of the peak", names, all)
}
