package matrix

import (
	"slices"

	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// A Series is several products of one kind, each added to its own C. It gives
// the same bits as they do in turn, but unpacks each source once and passes
// over each result once.
type Series struct {
	product *Product
	// a and b hold the first register of each distinct source.
	a, b []int
	sums []sum
}

type sum struct {
	d     int
	steps []step
}

// NewSeries returns an empty series, or nil if the product cannot be part of one.
func NewSeries(p *Product) *Series {
	if p.Sparse || p.Result.bits != 32 || p.Result.format == nil || p.FlipA|p.FlipB != 0 || p.CBSZ|p.ABID|p.BLGP != 0 {
		return nil
	}
	return &Series{product: p}
}

// Add appends the product of the registers from a and b to those from d. It
// refuses if there is no room, or if the order of the work would then matter.
func (s *Series) Add(a, b, d int) bool {
	p := s.product
	countA, countB, countD := p.Registers()
	planesA, planesB := countA*32/p.A.bits, countB*32/p.B.bits
	allA, placeA := including(s.a, a)
	allB, placeB := including(s.b, b)
	if len(allA)*planesA > maxPlanes || len(allB)*planesB > maxPlanes {
		return false
	}
	overlaps := func(first, count, d int) bool { return first < d+countD && d < first+count }
	place := len(s.sums)
	for i, earlier := range s.sums {
		if earlier.d == d {
			place = i
		} else if overlaps(d, countD, earlier.d) {
			return false
		}
		if overlaps(a, countA, earlier.d) || overlaps(b, countB, earlier.d) {
			return false
		}
	}
	if s.a, s.b = allA, allB; place == len(s.sums) {
		s.sums = append(s.sums, sum{d: d})
	}
	for _, k := range p.steps {
		s.sums[place].steps = append(s.sums[place].steps,
			step{k.a + int32(placeA*planesA*lanes.Count), k.b + int32(placeB*planesB*lanes.Count)})
	}
	return true
}

func including(list []int, item int) (_ []int, place int) {
	if place = slices.Index(list, item); place >= 0 {
		return list, place
	}
	return append(slices.Clip(list), item), len(list)
}

// Run computes the series on a wave's registers.
func (s *Series) Run(t *Temps, regs []Vec) {
	p := s.product
	countA, countB, countD := p.Registers()
	for i, first := range s.a {
		p.A.unpack(t.a[i*countA*32/p.A.bits:], regs[first:][:countA], p.FlushInputs)
	}
	for i, first := range s.b {
		p.B.unpack(t.b[i*countB*32/p.B.bits:], regs[first:][:countB], p.FlushInputs)
	}
	for _, sum := range s.sums {
		if d := floats(regs[sum.d:][:countD]); p.multiplyDense(d, floats(t.a[:]), floats(t.b[:]), sum.steps) {
			quieten(d)
		}
	}
}
