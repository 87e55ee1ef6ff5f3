package cases

import "github.com/wavesim/wavesim/scripts/calibrate/internal/host"

// blurWeights is a Gaussian of deviation 1.4, in 159ths.
var blurWeights = [25]float32{2, 4, 5, 4, 2, 4, 9, 12, 9, 4, 5, 12, 15, 12, 5, 4, 9, 12, 9, 4, 2, 4, 5, 4, 2}

// detectEdges works on 2048 rows of noise. It times each launch alone, with a wait on the host after it.
func detectEdges(h *host.Host, s size) float64 {
	const height = 2048
	h.Whole() // each launch branches on what the last one wrote
	width, random := s["width"], seeded()
	n, w, rows := width*height, host.Int(width), host.Int(height)
	image := h.Values(n, func(int) float32 { return float32(random.IntN(256)) })
	soft, across, down, strength, heading, ridge, edge := h.Floats(n), h.Floats(n), h.Floats(n), h.Floats(n), h.Floats(n), h.Floats(n), h.Bytes(n)
	weights := h.Values(len(blurWeights), func(i int) float32 { return blurWeights[i] / 159 })
	timed := func(name string, args ...host.Arg) float64 {
		return h.Timed(h.Launch(h.Kernel("edges", name), squares(width, height), square, args...))
	}
	return warm(func() float64 {
		return timed("blur", image, soft, w, rows, weights) +
			timed("gradient", soft, across, down, w, rows) +
			timed("polar", across, down, strength, heading, w, rows) +
			timed("thin", strength, heading, ridge, w, rows) +
			timed("connect", ridge, edge, w, rows, host.Float(50), host.Float(150))
	})
}
