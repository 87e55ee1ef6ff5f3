package cases

import "github.com/wavesim/wavesim/scripts/calibrate/internal/host"

// csr returns a function that times the product of a square matrix, given each row's columns.
func csr(h *host.Host, n int, columnsOf func(row int) []int) func(v, out host.Buffer) float64 {
	starts, columns := []int{0}, []int(nil)
	for row := range n {
		columns = append(columns, columnsOf(row)...)
		starts = append(starts, len(columns))
	}
	startBuffer := h.Ints(len(starts), func(i int) int { return starts[i] })
	columnBuffer := h.Ints(len(columns), func(i int) int { return columns[i] })
	kernel, entries := h.Kernel("sparse", "multiply"), h.Floats(len(columns))
	return func(v, out host.Buffer) float64 {
		return h.Timed(h.Launch(kernel, lines(n), line, startBuffer, columnBuffer, entries, v, out, host.Int(n)))
	}
}

// raggedProduct has 1 to 19 entries in a row, each at random in its own share of the columns.
func raggedProduct(h *host.Host, s size) float64 {
	n, random := s["n"], seeded()
	multiply := csr(h, n, func(int) []int {
		columns := make([]int, 1+random.IntN(19))
		share := n / len(columns)
		for i := range columns {
			columns[i] = i*share + random.IntN(share)
		}
		return columns
	})
	v, out := h.Floats(n), h.Floats(n)
	return warm(func() float64 { return multiply(v, out) })
}

// conjugateGradients times one of 25 equal iterations. The host waits for each
// timed part, and copies each dot product's parts back between them.
func conjugateGradients(h *host.Host, s size) float64 {
	const iterations, offDiagonal = 25, 6
	n, random := s["n"], seeded()
	multiply := csr(h, n, func(row int) []int {
		columns := []int{row}
		for range offDiagonal {
			columns = append(columns, random.IntN(n))
		}
		return columns
	})
	dots, add, scale := h.Kernel("sparse", "partial_dots"), h.Kernel("sparse", "add_scaled"), h.Kernel("sparse", "scale")
	dots.LDS = 4 * line[0]
	x, r, p, ap, parts := h.Floats(n), h.Floats(n), h.Floats(n), h.Floats(n), h.Floats(lines(n)[0])
	dot := func(u, v host.Buffer) float64 {
		return h.Timed(h.Launch(dots, lines(n), line, u, v, parts, host.Int(n)))
	}
	update := func(kernel host.Kernel, from, to host.Buffer) {
		h.Launch(kernel, lines(n), line, host.Float(1), from, to, host.Int(n))
	}
	var norm float64
	iteration := warm(func() float64 {
		total := multiply(p, ap) + dot(p, ap) + h.Queued(func() { update(add, p, x) })
		update(add, ap, r)
		total += h.Repeated(1) // with the update before it, between one pair of events
		norm = dot(r, r)
		update(scale, p, p) // not timed
		update(add, r, p)
		return total + norm + h.Repeated(1)
	})
	return norm + iterations*iteration
}
