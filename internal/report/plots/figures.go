package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/internal/report/profile"
)

const (
	hottestShown = 15
	maxPeriods   = 80
	// samplesPerPeriod keeps a timeline of few samples from being all noise.
	samplesPerPeriod = 20
	maxMapRows       = 64
	axisHeight       = 2 * lineHeight
	barHalf          = 0.36 // of a row
)

// Figures returns the pictures that a kernel's samples allow.
func Figures(p *profile.Profile, k *profile.Kernel) []*Figure {
	figures := slices.DeleteFunc([]*Figure{stalls(p, k), instructions(k), timeline(k), units(k), rooflineFigure(k)}, func(f *Figure) bool { return f == nil })
	for _, f := range figures {
		f.subtitle = label(k.ShortName(), 40) + ": " + cmp.Or(f.subtitle, explain.Origin(p))
	}
	return figures
}

func stalls(p *profile.Profile, k *profile.Kernel) *Figure {
	if !k.HasReasons() {
		return nil
	}
	f := &Figure{Name: "stalls", Title: "Where wave time goes"}
	if !p.Exact {
		f.Title += ", with 95% intervals"
	}
	var names []string
	var all boxes
	for row, state := range k.Time.Ranked() {
		e, y := p.Estimate(k.Time[state], k.Time.Total()), -float64(row)
		names = append(names, state.String())
		all = append(all,
			box{0, 100 * e.Share, y - barHalf, y + barHalf, explain.State(state).Colour, ""},
			box{100 * e.Low, 100 * e.High, y - 0.03, y + 0.03, ink, explain.Percent(e.Share)})
	}
	return f.layOut(WaveTimeAxis, names, all)
}

func instructions(k *profile.Kernel) *Figure {
	hottest := k.Hottest()
	if len(hottest) == 0 {
		return nil
	}
	var bars []Bar
	for _, inst := range hottest[:min(hottestShown, len(hottest))] {
		name, share := label(inst.Label(), 36), profile.Ratio(inst.Time.Total(), k.Time.Total())
		if place := explain.Place(inst); place != "" {
			name += "  ·  " + label(place, 28)
		}
		bars = append(bars, Bar{name, 100 * share, explain.Percent(share), inst.Time})
	}
	return Bars("instructions", "Hottest instructions", "", WaveTimeAxis, bars)
}

func timeline(k *profile.Kernel) *Figure {
	periods := k.History.Periods(int(min(maxPeriods, max(k.Samples.Total()/samplesPerPeriod, 4))))
	if len(periods) == 0 {
		return nil
	}
	end := periods[len(periods)-1].End
	unit, length := explain.TimeUnit(end)
	origin := "the start of the dispatch"
	if k.History.Absolute {
		origin = "the first sample"
	} else if k.Dispatches > 1 {
		origin = "the start of each dispatch"
	}
	var stacks, waves boxes
	var mostSamples, mostWaves float64
	for _, period := range periods {
		b := box{left: period.Start / length, right: period.End / length}
		for _, state := range profile.States {
			if n := period.Samples[state]; n > 0 {
				b.bottom, b.top, b.colour = b.top, b.top+float64(n), explain.State(state).Colour
				stacks = append(stacks, b)
			}
		}
		mostSamples, mostWaves = max(mostSamples, b.top), max(mostWaves, period.Occupancy.Mean())
		waves = append(waves, box{left: b.left, right: b.right, top: period.Occupancy.Mean(), colour: color.Gray{Y: 0x99}})
	}
	panel := func(name string, top float64, all boxes) []*plot.Plot {
		p := newPlot("", name)
		p.Add(all)
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, end/length, 0, top
		return []*plot.Plot{p}
	}
	f := &Figure{Name: "timeline", Title: "Samples over time", legend: legendOf(&k.Samples), subtitle: terminal.Plural(k.Samples.Total(), "sample")}
	panels := [][]*plot.Plot{panel("samples", mostSamples, stacks)}
	if mostWaves > 0 {
		f.Title = "Stalls and occupancy over time"
		panels = append(panels, panel("waves on the CU", max(mostWaves, float64(k.WaveSlots())), waves))
	}
	panels[len(panels)-1][0].X.Label.Text = unit + " from " + origin
	f.height = axisHeight + 125*vg.Length(len(panels))
	f.body = func(c draw.Canvas) {
		for i, row := range plot.Align(panels, draw.Tiles{Rows: len(panels), Cols: 1, PadY: margin}, c) {
			panels[i][0].Draw(row[0])
		}
	}
	return f
}

// heat runs from light to dark, so it reads without telling hues apart.
func heat(share float64) color.Color {
	mix := func(light, dark float64) uint8 { return uint8(light + (dark-light)*share) }
	return color.NRGBA{R: mix(0xe6, 0x54), G: mix(0xe1, 0x27), B: mix(0xf2, 0xb0), A: 0xff}
}

// units draws a row for each chiplet, and in it a block of CUs for each shader array.
func units(k *profile.Kernel) *Figure {
	if len(k.Units) == 0 {
		return nil
	}
	var last profile.Unit
	var most uint64
	nodes := map[uint32]bool{}
	for u, samples := range k.Units {
		nodes[u.Node], most = true, max(most, samples)
		last = profile.Unit{
			Chiplet: max(last.Chiplet, u.Chiplet), ShaderEngine: max(last.ShaderEngine, u.ShaderEngine),
			ShaderArray: max(last.ShaderArray, u.ShaderArray), CU: max(last.CU, u.CU),
		}
	}
	// The agent tells of units that had no sample.
	chiplets := max(int(last.Chiplet)+1, int(min(k.Agent.Chiplets, maxMapRows)))
	engines := max(int(last.ShaderEngine)+1, int(min(k.Agent.ShaderEngines/max(k.Agent.Chiplets, 1), maxMapRows)))
	arrays, cus := int(last.ShaderArray)+1, int(last.CU)+1
	engineWidth := float64(arrays*cus) + 0.6
	order := slices.Sorted(maps.Keys(nodes))
	var names []string
	var all boxes
	for row := range min(len(order)*chiplets, maxMapRows) {
		name := fmt.Sprint("chiplet ", row%chiplets)
		if len(order) > 1 {
			name = fmt.Sprintf("GPU node %d, %s", order[row/chiplets], name)
		}
		names = append(names, name)
		for n := range min(engines*arrays*cus, maxMapRows*maxMapRows) {
			u := profile.Unit{
				Node: order[row/chiplets], Chiplet: uint8(row % chiplets),
				ShaderEngine: uint8(n / (arrays * cus)), ShaderArray: uint8(n / cus % arrays), CU: uint8(n % cus),
			}
			x, y := float64(u.ShaderEngine)*engineWidth+float64(n%(arrays*cus)), -float64(row)
			cell := box{x + 0.04, x + 0.96, y - 0.46, y + 0.46, heat(profile.Ratio(k.Units[u], most)), ""}
			if k.Units[u] == 0 {
				cell = box{x + 0.42, x + 0.58, y - 0.06, y + 0.06, color.Gray{Y: 0xbb}, ""}
			}
			all = append(all, cell)
		}
	}
	p := newPlot("", "")
	nameRows(p, names)
	var ticks plot.ConstantTicks
	for engine := range engines {
		ticks = append(ticks, plot.Tick{Value: (float64(engine)+0.5)*engineWidth - 0.3, Label: fmt.Sprint("shader engine ", engine)})
	}
	p.Add(all)
	p.X.Min, p.X.Max, p.X.Tick.Marker = 0, float64(engines)*engineWidth-0.6, ticks
	p.X.Width, p.X.Tick.Width, p.X.Tick.Length = 0, 0, 0
	f := &Figure{
		Name: "cus", Title: "Samples on each CU", height: lineHeight * vg.Length(len(names)+1), body: p.Draw,
		subtitle: terminal.Plural(len(k.Units), "CU") + " sampled; a dot is a CU that is absent or has no sample",
	}
	for _, samples := range slices.Compact([]uint64{1, (most + 3) / 4, (most + 1) / 2, (3*most + 3) / 4, most}) {
		f.legend = append(f.legend, swatch{terminal.Count(samples), heat(profile.Ratio(samples, most))})
	}
	return f
}
