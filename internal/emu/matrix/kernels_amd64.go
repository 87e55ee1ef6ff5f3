package matrix

import "github.com/wavesim/wavesim/internal/emu/lanes"

func (p *Product) multiplyDense(d, a, b []float32, steps []step) bool {
	switch {
	case lanes.Selected == lanes.Portable || p.columns != wideColumns:
		return p.multiplyPortable(d, a, b, steps)
	case p.inFours && lanes.Selected == lanes.AVX512 && len(p.tiles)%2 == 0:
		return multiplyInFoursAVX512(&d[0], &a[0], &b[0], p.tiles, steps, p.rowStride)
	case p.inFours:
		return multiplyInFoursAVX2(&d[0], &a[0], &b[0], p.tiles, steps, p.rowStride)
	}
	return multiplyAVX2(&d[0], &a[0], &b[0], p.tiles, steps, p.rowStride)
}

func unpackHalves(planes, regs []Vec, brain bool, least float32) {
	switch {
	case lanes.Selected == lanes.Portable:
		unpackHalvesPortable(planes, regs, brain, least)
	case brain:
		unpackBF16AVX2(&planes[0], regs, least)
	default:
		unpackF16AVX2(&planes[0], regs, least)
	}
}

//go:noescape
func multiplyAVX2(d, a, b *float32, tiles []tile, steps []step, rowStride int) (anyNaN bool)

//go:noescape
func multiplyInFoursAVX2(d, a, b *float32, tiles []tile, steps []step, rowStride int) (anyNaN bool)

//go:noescape
func multiplyInFoursAVX512(d, a, b *float32, tiles []tile, steps []step, rowStride int) (anyNaN bool)

//go:noescape
func unpackF16AVX2(planes *Vec, regs []Vec, least float32)

//go:noescape
func unpackBF16AVX2(planes *Vec, regs []Vec, least float32)
