//go:build !amd64 && !arm64

package matrix

func (p *Product) multiplyDense(d, a, b []float32, steps []step) bool {
	return p.multiplyPortable(d, a, b, steps)
}

func unpackHalves(planes, regs []Vec, brain bool, least float32) {
	unpackHalvesPortable(planes, regs, brain, least)
}
