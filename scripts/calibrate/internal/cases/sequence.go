package cases

import (
	"math/rand/v2"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
)

// The workgroups of most applications.
var (
	line   = host.Dim{256}
	square = host.Dim{16, 16}
)

func lines(n int) host.Dim { return host.Dim{(n + 255) / 256} }

func squares(width, height int) host.Dim { return host.Dim{(width + 15) / 16, (height + 15) / 16} }

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// warm returns the time of a second run.
func warm(run func() float64) float64 {
	run()
	return run()
}

// sampled returns the time of many steps from a few that are evenly spread.
// The step before each is run too, to leave the caches as they would be.
func sampled(steps, samples int, step func(i int) float64) (total float64) {
	for sample := range samples {
		i := (2*sample + 1) * steps / (2 * samples)
		step(i - 1)
		total += step(i)
	}
	return total * float64(steps) / float64(samples)
}
