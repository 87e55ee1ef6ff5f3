package cases

import "github.com/wavesim/wavesim/scripts/calibrate/internal/host"

// ninePoints is five launches to and fro between one pair of events.
func ninePoints(h *host.Host, s size) float64 {
	n := s["n"]
	kernel, a, b := h.Kernel("grids", "nine_points"), h.Floats(n*n), h.Floats(n*n)
	h.Launch(kernel, squares(n-2, n-2), square, a, b, host.Int(n))
	h.Launch(kernel, squares(n-2, n-2), square, b, a, host.Int(n))
	return h.Repeated(5)
}

// sevenPoints is ten launches to and fro between one pair of events.
// The measured time also has a wait on the host, of up to 25 µs, which is left out here.
func sevenPoints(h *host.Host, s size) float64 {
	n := s["n"]
	kernel, a, b, grid := h.Kernel("grids", "seven_points"), h.Floats(n*n*n), h.Floats(n*n*n), squares(n, n)
	grid[2] = n
	h.Launch(kernel, grid, square, a, b, host.Int(n), host.Int(n), host.Int(n), host.Float(0.4), host.Float(0.1))
	h.Launch(kernel, grid, square, b, a, host.Int(n), host.Int(n), host.Int(n), host.Float(0.4), host.Float(0.1))
	return h.Repeated(10)
}

// descend queues a launch for each row but the first of 100,000, with no wait. A few stand for all.
func descend(h *host.Host, s size) float64 {
	const launches, warming, timed = 99_999, 2, 8
	width := s["n"]
	kernel, tolls, above, costs := h.Kernel("grids", "descend"), h.Floats((warming+timed)*width), h.Floats(width), h.Floats(width)
	rows := func(first, end int) {
		for row := first; row < end; row++ {
			h.Launch(kernel, lines(width), line, tolls, above, costs, host.Int(width), host.Int(row))
			above, costs = costs, above
		}
	}
	if 4*width*launches < h.Device.Chip.InfinityCache.Bytes {
		rows(warming, warming+timed) // the run before has left all the tolls there
	}
	rows(0, warming)
	return h.Queued(func() { rows(warming, warming+timed) }) * launches / timed
}

// A level is one cube of a multigrid.
type level struct {
	n                  int
	u, rhs, rest, next host.Buffer
}

func (l *level) grid() host.Dim { return lines(l.n * l.n * l.n) }

// multigrid times one of five equal V-cycles. Each launch but the residual's is timed alone, with a wait on the host after it.
func multigrid(h *host.Host, s size) float64 {
	const cycles, sweeps, coarsest = 5, 3, 4
	relax, residual := h.Kernel("multigrid", "relax"), h.Kernel("multigrid", "residual")
	coarsen, refine := h.Kernel("multigrid", "coarsen"), h.Kernel("multigrid", "refine")
	var levels []*level
	for n := s["n"]; n >= coarsest; n /= 2 {
		levels = append(levels, &level{n, h.Floats(n * n * n), h.Floats(n * n * n), h.Floats(n * n * n), h.Floats(n * n * n)})
	}
	smooth := func(l *level) (total float64) {
		for range sweeps {
			total += h.Timed(h.Launch(relax, l.grid(), line, l.u, l.rhs, l.next, host.Int(l.n), host.Float(1)))
			l.u, l.next = l.next, l.u
		}
		return total
	}
	var visit func(levels []*level) float64
	visit = func(levels []*level) float64 {
		fine := levels[0]
		total := smooth(fine)
		if len(levels) > 1 {
			coarse := levels[1]
			h.Launch(residual, fine.grid(), line, fine.u, fine.rhs, fine.rest, host.Int(fine.n))
			total += h.Timed(h.Launch(coarsen, coarse.grid(), line, fine.rest, coarse.rhs, host.Int(fine.n), host.Int(coarse.n)))
			total += visit(levels[1:])
			total += h.Timed(h.Launch(refine, fine.grid(), line, coarse.u, fine.u, host.Int(fine.n), host.Int(coarse.n)))
		}
		return total + smooth(fine)
	}
	return cycles * warm(func() float64 { return visit(levels) })
}
