package cases

import "github.com/wavesim/wavesim/scripts/calibrate/internal/host"

// coulomb has atoms at random in a lattice of 64³ points.
func coulomb(h *host.Host, s size) float64 {
	const side, spacing, cutoff, block = 64, 0.5, 12, 128
	h.Economise(4_000_000)
	count, random := s["atoms"], seeded()
	kernel, potential := h.Kernel("coulomb", "coulomb"), h.Floats(side*side*side)
	atoms := h.Values(4*count, func(int) float32 { return side * spacing * random.Float32() })
	run := func(groups int) float64 {
		return h.Timed(h.Launch(kernel, host.Dim{groups}, host.Dim{block},
			atoms, potential, host.Int(count), host.Int(side), host.Float(spacing), host.Float(cutoff*cutoff)))
	}
	run(h.Device.Chip.XCDs) // brings the atoms into every L2
	return run(side * side * side / block)
}
