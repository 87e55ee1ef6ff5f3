package cases

import (
	"encoding/binary"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
)

// A linkedList is a kernel of chase.hip, with the bytes between its nodes.
type linkedList struct {
	kernel  string
	spacing int
	link    func(nodes host.Buffer, offset int) uint64
}

var (
	pointerChain = linkedList{"chase", 128, func(nodes host.Buffer, offset int) uint64 { return nodes.Address + uint64(offset) }}
	scalarChain  = linkedList{"scalar_chase", 64, func(_ host.Buffer, offset int) uint64 { return uint64(offset / 4) }}
)

// follow returns the cycles of a step in a chain that visits so many KiB in random order.
func (l linkedList) follow(h *host.Host, s size) float64 {
	const steps, shortLap = 2048, 1 << 16
	h.Whole()
	c, bytes := h.Device.Chip, s["kib"]<<10
	order := seeded().Perm(bytes / l.spacing)
	offset := func(step int) int { return order[step%len(order)] * l.spacing }
	lapLength := len(order)
	if bytes > 2*max(c.L2.Bytes, c.InfinityCache.Bytes) {
		// No cache keeps a line for a whole lap, so its end is enough to fill the TLBs.
		lapLength = min(lapLength, shortLap)
	}
	kernel, nodes, cycles := h.Kernel("chase", l.kernel), h.Bytes(bytes), h.Doubles(2)
	lap := h.Ints(lapLength, func(i int) int { return offset(len(order) - lapLength + i) })
	if h.Failed(nil) {
		return 0
	}
	for step := range 2 * steps {
		binary.LittleEndian.PutUint64(nodes.Data[offset(step):], l.link(nodes, offset(step+1)))
	}
	h.Launch(kernel, host.Dim{1}, line, nodes, lap, host.Int(lapLength), host.Int(offset(0)), host.Int(steps), cycles)
	return float64(binary.LittleEndian.Uint64(cycles.Data)) / steps
}
