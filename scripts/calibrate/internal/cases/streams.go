package cases

import (
	"fmt"

	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
)

// A stream is a kernel of streams.hip, with the number of arrays that it moves.
type stream struct {
	name   string
	arrays int
}

// launcher returns a function that launches so many workgroups, two to a CU, over arrays of a length.
func (s stream) launcher(h *host.Host, length, block int, defines ...string) func(groups int) *truth.Dispatch {
	kernel := h.Kernel("streams", s.name, defines...)
	kernel.LDS = 22016 // just over a third of a CU's
	a, b, c, d := h.Doubles(length), h.Doubles(length), h.Doubles(length), h.Doubles(length)
	return func(groups int) *truth.Dispatch {
		return h.Launch(kernel, host.Dim{groups}, host.Dim{block}, a, b, c, d, host.Long(length), host.Byte(0))
	}
}

// fromDRAM stands for arrays of 2 GiB with ones of a few MiB, each used once.
func (s stream) fromDRAM(h *host.Host, p size) float64 {
	// A stream reuses nothing, but whole caches would take in all that so short a one writes.
	c, block := h.Device.Chip, p["block"]
	h.Rebuild(fmt.Sprint("l2.bytes=", c.L2.Bytes/4), fmt.Sprint("infinity_cache.bytes=", c.InfinityCache.Bytes/32))
	groups := 4 * c.ComputeUnits * 1024 / block
	return gbPerSecond(h, s.arrays*8*block, steadyCycles(h, groups, 5*groups/2, func(groups int) *truth.Dispatch {
		return s.launcher(h, groups*block, block)(groups)
	}))
}

// fromCache goes round and round arrays of which two take so many KiB.
func (s stream) fromCache(h *host.Host, p size) float64 {
	// The period is odd, so each lap is aligned differently.
	period, block := (p["kib"]+1)*64-31, p["block"]
	c, laps := h.Device.Chip, 1
	if c.XCDs > 1 && s.arrays*8*period < c.L2.Bytes/4 {
		// Each L2 comes to hold it all, but only after hundreds of laps. One more workgroup to a lap makes that a few.
		period, laps = period+block, 2*c.XCDs+1
	}
	groups := max(laps*period/block+1, 4*c.ComputeUnits)
	launch := s.launcher(h, period, block, fmt.Sprint("PERIOD=", period))
	return gbPerSecond(h, s.arrays*8*block, steadyCycles(h, groups, 2*groups, launch))
}

// backToBack queues small launches, each of which reads what the last one wrote.
func backToBack(h *host.Host, s size) float64 {
	h.Whole()
	n, kernel := s["n"], h.Kernel("streams", "halve")
	a, b := h.Doubles(n), h.Doubles(n)
	thereAndBack := func() {
		h.Launch(kernel, host.Dim{n/s["block"] + 1}, host.Dim{s["block"]}, a, b, host.Int(n))
		h.Launch(kernel, host.Dim{n/s["block"] + 1}, host.Dim{s["block"]}, b, a, host.Int(n))
	}
	thereAndBack()
	const bytesPerElement = 2 * 2 * 8
	return float64(bytesPerElement*n) / h.Queued(thereAndBack) / 1000
}
