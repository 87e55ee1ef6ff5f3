package cases

import (
	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
)

const strideItems = 1024

func strided(element string) func(*host.Host, size) float64 {
	return func(h *host.Host, s size) float64 {
		return cyclesPerLoad(h, h.Kernel("strides", "strided", "ELEMENT="+element), host.Dim{strideItems}, s["gap"])
	}
}

func tiled(element string) func(*host.Host, size) float64 {
	const pitch = 4098
	return func(h *host.Host, s size) float64 {
		return cyclesPerLoad(h, h.Kernel("strides", "tiled", "ELEMENT="+element), host.Dim{s["width"], strideItems / s["width"]}, pitch)
	}
}

// cyclesPerLoad is what one CU takes for a load of 32 lanes, which is half a wave's.
func cyclesPerLoad(h *host.Host, kernel host.Kernel, block host.Dim, spacing int) float64 {
	const loadsPerPass, lanes = 8, 32
	in, out := h.Doubles(64*spacing+128), h.Doubles(strideItems)
	return steadyCycles(h, 6, 18, func(passes int) *truth.Dispatch {
		return h.Launch(kernel, host.Dim{1}, block, in, out, host.Int(0), host.Int(spacing), host.Int(passes))
	}) / (loadsPerPass * strideItems / lanes)
}
