package cases

import (
	"cmp"
	"fmt"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
)

// These repeat the measurements of datawhalechina/hello-gpu, which times each launch between two events.
// The times of its sums are from a kernel trace.

func courseKernel(h *host.Host, name string, s size) host.Kernel {
	return h.Kernel("course", name, fmt.Sprint("STRIDED=", s["strided"]), fmt.Sprint("SIDE=", cmp.Or(s["tile"], 16)))
}

func courseAddition(name string) func(*host.Host, size) float64 {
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

func courseSum(name string) func(*host.Host, size) float64 {
	return func(h *host.Host, s size) float64 {
		kernel, in, sums := courseKernel(h, name, s), h.Floats(s["n"]), h.Floats(s["groups"])
		return warm(func() float64 {
			return float64(h.Launch(kernel, host.Dim{s["groups"]}, host.Dim{256}, in, sums, host.Long(s["n"])).TimeNS) / 1000
		})
	}
}

func courseSoftmax(h *host.Host, s size) float64 {
	rows, width := s["rows"], s["width"]
	kernel, in, out := courseKernel(h, "softmax_by_group", s), h.Floats(rows*width), h.Floats(rows*width)
	return warm(func() float64 {
		return h.Timed(h.Launch(kernel, host.Dim{rows}, host.Dim{256}, in, out, host.Long(width)))
	})
}
