package matrix

import (
	"math"

	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// Accumulate adds to d the product of the sources last read. index places the
// elements of a sparse A, and is none of d.
func (p *Product) Accumulate(t *Temps, d []Vec, index *Vec) {
	switch {
	case p.Result.bits == 64:
		p.accumulateF64(t, d)
	case p.Result.format == nil:
		p.accumulateIntegers(t, d, index)
	case p.Result.bits == 16:
		p.accumulateHalves(t, d)
	default:
		p.multiply(t, floats(d), index)
	}
}

func (p *Product) multiply(t *Temps, d []float32, index *Vec) {
	var anyNaN bool
	if p.Sparse {
		anyNaN = p.multiplySparse(t, d, index)
	} else {
		anyNaN = p.multiplyDense(d, floats(t.a[:]), floats(t.b[:]), p.steps)
	}
	if anyNaN {
		quieten(d)
	}
}

func quieten(values []float32) {
	for i, x := range values {
		if x != x {
			values[i] = quietNaN
		}
	}
}

// multiplyPortable makes each result a chain of fused multiply-adds in order of
// k, and reports whether any is a NaN.
func (p *Product) multiplyPortable(d, a, b []float32, steps []step) (anyNaN bool) {
	for _, tile := range p.tiles {
		for row := range tileRows {
			sums := d[int(tile.d)+row*lanes.Count:][:p.columns]
			for _, k := range steps {
				x := a[int(tile.a+k.a)+row*p.rowStride]
				for j, y := range b[tile.b+k.b:][:len(sums)] {
					sums[j] = lanes.FMA32(x, y, sums[j])
				}
			}
			anyNaN = anyNaN || hasNaN(sums)
		}
	}
	return anyNaN
}

func hasNaN(values []float32) bool {
	for _, x := range values {
		if x != x {
			return true
		}
	}
	return false
}

// multiplySparse lets two bits of index choose, for each element of A, one of four rows of B.
func (p *Product) multiplySparse(t *Temps, d []float32, index *Vec) (anyNaN bool) {
	a, b, firstBit := floats(t.a[:]), floats(t.b[:]), 0
	if p.CBSZ&3 == 0 {
		firstBit = int(p.ABID) * p.K * p.Size / lanes.Count
	}
	for _, tile := range p.tiles {
		for row := range tileRows {
			sums := d[int(tile.d)+row*lanes.Count:][:p.columns]
			for k := 0; k < p.K; k += 2 {
				at := int(tile.a+p.steps[k].a) + row
				choice := int(index[at%lanes.Count] >> ((firstBit + at/lanes.Count*2) % 32) & 3)
				for j, y := range b[tile.b+p.steps[k&^3+choice].b:][:len(sums)] {
					sums[j] += float32(a[at] * y)
				}
			}
			anyNaN = anyNaN || hasNaN(sums)
		}
	}
	return anyNaN
}

// accumulateIntegers multiplies in f32, in which every partial sum is exact.
func (p *Product) accumulateIntegers(t *Temps, d []Vec, index *Vec) {
	sums, saturate := t.sums[:len(d)], p.Saturate
	clear(sums)
	p.multiply(t, floats(sums), index)
	for i := range d {
		totals := &d[i]
		for lane, sum := range &sums[i] {
			total := int64(int32(totals[lane])) + int64(math.Float32frombits(sum))
			if saturate {
				total = min(max(total, math.MinInt32), math.MaxInt32)
			}
			totals[lane] = uint32(total)
		}
	}
}

func (p *Product) accumulateHalves(t *Temps, d []Vec) {
	sums, format, shift := floats(t.sums[:len(d)]), p.Result.format, 0
	if p.HighHalf {
		shift = 16
	}
	for i := range d {
		for lane, word := range d[i][:p.WMMALanes] {
			sums[i*lanes.Count+lane] = format.Float32(word >> shift & 0xffff)
		}
	}
	p.multiply(t, sums, nil)
	for i := range d {
		for lane, word := range d[i][:p.WMMALanes] {
			d[i][lane] = word&^(0xffff<<shift) | format.Encode(float64(sums[i*lanes.Count+lane]))<<shift
		}
	}
}

// accumulateF64 knows f64's own layout of D, which goes round the lane groups a row at a time.
func (p *Product) accumulateF64(t *Temps, d []Vec) {
	var a, b, sums [lanes.Count]float64
	joinF64(&a, t.a[:])
	joinF64(&b, t.b[:])
	groupLanes := p.Size * p.Blocks
	for reg := 0; reg < len(d); reg += 2 {
		joinF64(&sums, d[reg:])
		for first := 0; first < lanes.Count; first += p.Size {
			row, block, results := (reg/2*lanes.Count+first)/groupLanes, first%groupLanes, sums[first:][:p.Size]
			for k := block; k < lanes.Count; k += groupLanes {
				x := a[k+row]
				for j, y := range b[k:][:len(results)] {
					results[j] = math.FMA(x, y, results[j])
				}
			}
		}
		for lane, sum := range &sums {
			if sum != sum {
				sum = float64(quietNaN)
			}
			d[reg][lane], d[reg+1][lane] = uint32(math.Float64bits(sum)), uint32(math.Float64bits(sum)>>32)
		}
	}
}

func joinF64(values *[lanes.Count]float64, pair []Vec) {
	low, high := &pair[0], &pair[1]
	for lane := range values {
		values[lane] = math.Float64frombits(uint64(high[lane])<<32 | uint64(low[lane]))
	}
}

// Scales hold an E8M0 exponent for each 32 elements of a row of A or a column
// of B: by row or column first, and then along k.
type Scales [lanes.Count]uint8

// AccumulateScaled is Accumulate with each 32 terms multiplied by their two scales.
func (p *Product) AccumulateScaled(t *Temps, d []Vec, scalesA, scalesB *Scales) {
	const block = 32
	results, sums := floats(d), floats(t.sums[:len(d)])
	var factorsA, factorsB [lanes.Count]float64
	for lane := range lanes.Count {
		factorsA[lane], factorsB[lane] = scaleFactor(scalesA[lane]), scaleFactor(scalesB[lane])
	}
	for k := 0; k < p.K; k += block {
		clear(sums)
		p.multiplyDense(sums, floats(t.a[:]), floats(t.b[:]), p.steps[k:][:block])
		first := k / block * p.Size
		for _, tile := range p.tiles {
			for row := range tileRows {
				at, factorA := int(tile.d)+row*lanes.Count, factorsA[first+int(tile.a)+row]
				for j, factorB := range factorsB[first+int(tile.b):][:p.columns] {
					total := float32(float64(results[at+j]) + float64(sums[at+j])*factorA*factorB)
					if total != total {
						total = quietNaN
					}
					results[at+j] = total
				}
			}
		}
	}
}

func scaleFactor(exponent uint8) float64 {
	if exponent == 0xff {
		return math.NaN()
	}
	return math.Float64frombits((uint64(exponent) + 1023 - 127) << 52)
}
