package cases

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"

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

// chase returns the cycles of a load in a chain that visits the lines of so many KiB in random order.
func chase(h *host.Host, s size) float64 {
	const lineBytes, steps, shortLap = 128, 2048, 1 << 16
	h.Whole()
	c, bytes := h.Device.Chip, s["kib"]<<10
	order := rand.New(rand.NewPCG(1, 1)).Perm(bytes / lineBytes)
	lap := order
	if bytes > 2*max(c.L2.Bytes, c.InfinityCache.Bytes) {
		// No cache keeps a line for a whole lap, so its end is enough to fill the TLBs.
		lap = order[max(len(order)-shortLap, 0):]
	}
	lines, cycles := h.Bytes(bytes), h.Doubles(2)
	lapBuffer := h.Ints(len(lap), func(i int) int { return lap[i] })
	if h.Failed(nil) {
		return 0
	}
	address := func(step int) uint64 { return lines.Address + uint64(order[step%len(order)]*lineBytes) }
	for step := range steps {
		binary.LittleEndian.PutUint64(lines.Data[address(step)-lines.Address:], address(step+1))
	}
	h.Launch(h.Kernel("chase", "chase"), host.Dim{1}, host.Dim{256},
		lines, lapBuffer, host.Int(len(lap)), host.Long(address(0)), host.Int(steps), cycles)
	return float64(binary.LittleEndian.Uint64(cycles.Data)) / steps
}
