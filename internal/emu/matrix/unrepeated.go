package matrix

import "github.com/wavesim/wavesim/internal/emu/lanes"

// layOutUnrepeated is gfx12's WMMA. Each sixteen lanes hold other runs of k, and
// a lane of D holds consecutive rows. In wave64 the upper lanes take every second four.
func (p *Product) layOutUnrepeated() {
	rows := p.Size * p.Size / p.WMMALanes
	for reg := 0; reg < rows; reg += tileRows {
		for group := range p.WMMALanes / p.Size {
			p.tiles = append(p.tiles, tile{d: int32(reg*lanes.Count + group*p.Size), a: int32(group%2*8 + group/2*4 + reg)})
		}
	}
	groups := p.sourceGroups()
	place := func(k, run int) int32 { return int32((k/(run*groups)*run+k%run)*lanes.Count + k/run%groups*p.Size) }
	for k := range p.K {
		a := k
		if p.Sparse {
			a /= 2
		}
		p.steps = append(p.steps, step{place(a, p.RunA), place(k, p.RunB)})
	}
}

// sourceGroups is how many sixteens of lanes share A and B. Each takes at least a dword of a row.
func (p *Product) sourceGroups() int { return min(p.WMMALanes/p.Size, p.K*p.B.bits/32) }

// AccumulateBlock adds to d the product of count values of k from first, times
// a scale for each row and for each column.
func (p *Product) AccumulateBlock(t *Temps, d []Vec, first, count int, rowScales, columnScales *[16]float64) {
	clear(t.sums[:len(d)])
	sums, totals := floats(t.sums[:len(d)]), floats(d)
	p.multiplyDense(sums, floats(t.a[:]), floats(t.b[:]), p.steps[first:][:count])
	for _, tile := range p.tiles {
		for row := range tileRows {
			at := int(tile.d) + row*lanes.Count
			for column, scale := range columnScales {
				scaled := float64(float64(sums[at+column]) * rowScales[int(tile.a)+row] * scale)
				totals[at+column] = float32(float64(totals[at+column]) + scaled)
			}
		}
	}
	quieten(totals)
}
