package cases

import (
	"cmp"
	"fmt"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
)

// These repeat the measurements of datawhalechina/hello-gpu, which times each launch between two events.

func courseKernel(h *host.Host, name string, s size) host.Kernel {
	return h.Kernel("course", name, fmt.Sprint("STRIDED=", s["strided"]), fmt.Sprint("SIDE=", cmp.Or(s["tile"], 16)))
}

func courseSum(name string) func(*host.Host, size) float64 {
	return func(h *host.Host, s size) float64 {
		const n = 1 << 24
		kernel, a, b, sum := courseKernel(h, name, s), h.Floats(n), h.Floats(n), h.Floats(n)
		return warm(func() float64 {
			return h.Timed(h.Launch(kernel, host.Dim{s["groups"]}, host.Dim{256}, a, b, sum, host.Int(n)))
		})
	}
}

func courseProduct(name string) func(*host.Host, size) float64 {
	return func(h *host.Host, s size) float64 {
		m, n, k, side := s["m"], s["n"], s["k"], s["tile"]
		kernel, a, b, c := courseKernel(h, name, s), h.Floats(m*k), h.Floats(k*n), h.Floats(m*n)
		return warm(func() float64 {
			return h.Timed(h.Launch(kernel, host.Dim{n / side, m / side}, host.Dim{side, side}, a, b, c, host.Long(m), host.Long(n), host.Long(k)))
		})
	}
}

// courseNorm gives each row to a workgroup, or to a work-item.
func courseNorm(name string, byItem bool) func(*host.Host, size) float64 {
	return func(h *host.Host, s size) float64 {
		rows, width, groups := s["rows"], s["width"], s["rows"]
		if byItem {
			groups /= s["block"]
		}
		kernel, in, weights, out := courseKernel(h, name, s), h.Floats(rows*width), h.Floats(width), h.Floats(rows*width)
		return warm(func() float64 {
			return h.Timed(h.Launch(kernel, host.Dim{groups}, host.Dim{s["block"]}, in, weights, out, host.Int(width)))
		})
	}
}
