package matrix

import "github.com/wavesim/wavesim/internal/emu/lanes"

func (p *Product) multiplyDense(d, a, b []float32, steps []step) bool {
	if lanes.Selected == lanes.Portable || p.columns != wideColumns {
		return p.multiplyPortable(d, a, b, steps)
	}
	return multiplyNEON(&d[0], &a[0], &b[0], p.tiles, steps, p.rowStride)
}

func unpackHalves(planes, regs []Vec, brain bool, least float32) {
	if lanes.Selected == lanes.Portable {
		unpackHalvesPortable(planes, regs, brain, least)
	} else {
		unpackHalvesNEON(&planes[0], regs, brain, least)
	}
}

//go:noescape
func multiplyNEON(d, a, b *float32, tiles []tile, steps []step, rowStride int) (anyNaN bool)

//go:noescape
func unpackHalvesNEON(planes *Vec, regs []Vec, brain bool, least float32)
