package profile

import "math"

// z95 is the normal quantile that leaves 2.5% in each tail.
const z95 = 1.959963984540054

// Estimate is a share, 0 to 1, with its 95% confidence interval.
type Estimate struct {
	Share, Low, High float64
}

// Estimate returns the share of whole that part is. In an exact profile the
// interval has no width.
func (p *Profile) Estimate(part, whole uint64) Estimate {
	if p.Exact {
		share := Ratio(part, whole)
		return Estimate{share, share, share}
	}
	return Wilson(part, whole)
}

// Wilson returns Wilson's score interval, which unlike the normal
// approximation stays sound for few samples and for shares near 0 or 1.
func Wilson(hits, samples uint64) Estimate {
	if samples == 0 {
		return Estimate{High: 1}
	}
	n, share := float64(samples), Ratio(hits, samples)
	scale := 1 + z95*z95/n
	centre := (share + z95*z95/(2*n)) / scale
	radius := z95 * math.Sqrt(share*(1-share)/n+z95*z95/(4*n*n)) / scale
	return Estimate{share, max(0, min(share, centre-radius)), min(1, max(share, centre+radius))}
}
