package cases

import "github.com/wavesim/wavesim/scripts/calibrate/internal/host"

func productTimer(h *host.Host, n int) func(left, right, out host.Buffer) float64 {
	kernel := h.Kernel("dense", "product")
	return func(left, right, out host.Buffer) float64 {
		return h.Timed(h.Launch(kernel, squares(n, n), square, left, right, out, host.Int(n), host.Float(1.5), host.Float(1.2)))
	}
}

func product(h *host.Host, s size) float64 {
	n := s["n"]
	multiply, a, b, c := productTimer(h, n), h.Floats(n*n), h.Floats(n*n), h.Floats(n*n)
	return warm(func() float64 { return multiply(a, b, c) })
}

// twoProducts times each launch alone. The host copied both results' matrices in before the first.
func twoProducts(h *host.Host, s size) float64 {
	n := s["n"]
	multiply, a, b, c, d, e := productTimer(h, n), h.Floats(n*n), h.Floats(n*n), h.Floats(n*n), h.Floats(n*n), h.Floats(n*n)
	return warm(func() float64 { return multiply(a, b, d) + multiply(c, d, e) })
}

// eliminate times each launch alone, with a wait on the host after it.
func eliminate(h *host.Host, s size) float64 {
	n := s["n"]
	multipliers, subtract := h.Kernel("dense", "multipliers"), h.Kernel("dense", "eliminate")
	a, rhs, factors := h.Floats(n*n), h.Floats(n), h.Floats(n*n)
	// Seven pivots, so that rows start at different places in a cache line.
	return sampled(n-1, 7, func(pivot int) float64 {
		left := n - 1 - pivot
		return h.Timed(h.Launch(multipliers, lines(left), line, factors, a, host.Int(n), host.Int(pivot))) +
			h.Timed(h.Launch(subtract, squares(left, left), square, factors, a, rhs, host.Int(n), host.Int(pivot)))
	})
}

// decompose times each launch alone, with a wait on the host after it.
func decompose(h *host.Host, s size) float64 {
	n := s["n"]
	corner, edges, rest := h.Kernel("lu", "factor_corner"), h.Kernel("lu", "solve_edges"), h.Kernel("lu", "update_rest")
	a, last := h.Floats(n*n), n/16-1
	timed := func(kernel host.Kernel, grid host.Dim, k int) float64 {
		return h.Timed(h.Launch(kernel, grid, square, a, host.Int(n), host.Int(k)))
	}
	return sampled(last, 4, func(k int) float64 {
		left := last - k
		return timed(corner, host.Dim{1}, k) + timed(edges, host.Dim{2 * left}, k) + timed(rest, host.Dim{left, left}, k)
	}) + timed(corner, host.Dim{1}, last)
}

// gramSchmidt adds up three passes over 512 columns. It times each launch alone, with a wait on the host after it.
func gramSchmidt(h *host.Host, s size) float64 {
	const n, passes = 512, 3
	rows := s["m"]
	addSquares, root := h.Kernel("dense", "add_squares"), h.Kernel("dense", "take_root")
	normalise, project := h.Kernel("dense", "normalise"), h.Kernel("dense", "project_out")
	a, q, r, norm := h.Floats(rows*n), h.Floats(rows*n), h.Floats(n*n), h.Floats(1)
	return passes * sampled(n, 8, func(column int) float64 {
		m, width, k := host.Int(rows), host.Int(n), host.Int(column)
		return h.Timed(h.Launch(addSquares, lines(rows), line, a, norm, m, width, k)) +
			h.Timed(h.Launch(root, host.Dim{1}, host.Dim{1}, norm, r, width, k)) +
			h.Timed(h.Launch(normalise, lines(rows), line, a, q, norm, m, width, k)) +
			h.Timed(h.Launch(project, lines(n-1-column), line, a, q, r, m, width, k))
	})
}
