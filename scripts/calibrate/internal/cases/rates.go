package cases

import (
	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
)

// dispatchRate returns the cycles that one more empty workgroup adds to a launch.
func dispatchRate(h *host.Host, s size) float64 {
	kernel := h.Kernel("empty", "empty")
	return steadyCycles(h, 4096, 16384, func(groups int) *truth.Dispatch {
		return h.Launch(kernel, host.Dim{groups}, host.Dim{s["block"]}, host.Int(0), host.Long(0))
	})
}

// oneWorkgroup times a loop of rates.hip, for a figure that adds up so many launches of the same cost.
func oneWorkgroup(name string, launches float64) func(*host.Host, size) float64 {
	return func(h *host.Host, s size) float64 {
		kernel, out := h.Kernel("rates", name), h.Floats(1)
		return launches * warm(func() float64 { return h.Timed(h.Launch(kernel, host.Dim{1}, line, out, host.Int(s["steps"]))) })
	}
}

// mixed does 16 multiply-adds to each float of an array.
func mixed(h *host.Host, s size) float64 {
	n := s["mib"] << 20 / 4
	kernel, data := h.Kernel("rates", "polish"), h.Floats(n)
	return warm(func() float64 { return h.Timed(h.Launch(kernel, lines(n), line, data, host.Int(n), host.Int(16))) })
}
