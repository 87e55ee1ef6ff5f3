package cases

import (
	"fmt"

	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
)

// reread has one workgroup on each CU read the same few KiB, a power of two up to 512.
func reread(h *host.Host, s size) float64 {
	const elementBytes, loadsPerRound = 16, 64
	length := s["kib"] << 10 / (2 * elementBytes)
	block, groups := min(length, 512), h.Device.Chip.ComputeUnits
	simulated := groups
	if s["kib"]<<10 <= h.Device.Chip.L1.Bytes {
		simulated = 1 // the others would do the same, and share nothing
	}
	kernel := h.Kernel("reread", "reread", fmt.Sprint("LENGTH=", length), fmt.Sprint("BLOCK=", block))
	out, in := h.Bytes(block*elementBytes), h.Bytes(s["kib"]<<10)
	return gbPerSecond(h, groups*block*loadsPerRound*elementBytes, steadyCycles(h, 1, 2, func(rounds int) *truth.Dispatch {
		return h.Launch(kernel, host.Dim{simulated}, host.Dim{block}, out, in, host.Int(0), host.Int(rounds))
	}))
}

// readSlices fills the chip with workgroups that between them read so many KiB, over and over.
func readSlices(h *host.Host, s size) float64 {
	const sliceBytes, block = 512 << 10, 1024
	kernel, generation := h.Kernel("slices", "slices"), 2*h.Device.Chip.ComputeUnits
	out, in := h.Doubles(block), h.Bytes(s["kib"]<<10)
	return gbPerSecond(h, sliceBytes, steadyCycles(h, generation, 3*generation, func(groups int) *truth.Dispatch {
		return h.Launch(kernel, host.Dim{groups}, host.Dim{block}, out, in, host.Int(s["kib"]<<10/sliceBytes))
	}))
}

// sweep fills the chip with workgroups that read one window until 8 GiB have been moved.
func sweep(h *host.Host, s size) float64 {
	const few, block, elementBytes = 1, 256, 16
	groups, bytes := 8*h.Device.Chip.ComputeUnits, s["kib"]<<10
	kernel, window, totals := h.Kernel("rates", "sweep"), h.Bytes(bytes), h.Floats(groups*block)
	var short *truth.Dispatch
	each := steadyCycles(h, few, few+max(32/s["kib"], 1), func(sweeps int) *truth.Dispatch {
		d := h.Launch(kernel, host.Dim{groups}, host.Dim{block}, window, host.Int(bytes/elementBytes), host.Int(sweeps), totals)
		if sweeps == few {
			short = d
		}
		return d
	})
	return h.Timed(short) + each*float64(8<<30/(groups*bytes)-few)/float64(h.Device.Chip.ClockMHz)
}
