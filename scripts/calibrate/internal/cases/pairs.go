package cases

import (
	"slices"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

// Pairs are the published optimisations, each of which is one change to a kernel.
var Pairs = slices.Concat(
	chain("rx7900xtx", "sgemm1", "sgemm2", "sgemm3", "sgemm4", "sgemm5", "sgemm6", "sgemm7", "sgemm8"),
	chain("mi250x", "laplace_base", "laplace_nontemporal"),
	chain("mi250x", "laplace_base", "laplace_ordered1"),
	chain("mi250x", "laplace_base", "laplace_tiled8", "laplace_ordered8", "laplace_final8"),
	chain("mi250x", "laplace1024_256x1x1", "laplace1024_128x1x8"),
	chain("mi210", "yax_grid4", "yax_strided", "yax_coalesced", "yax_per_group"),
	chain("mi210", "yax_lds_full", "yax_strided", "yax_lds_small"),
	chain("mi300a", "yax_grid4", "yax_strided", "yax_coalesced"),
	chain("mi300a", "yax_lds_full", "yax_strided", "yax_lds_small"),
	chain("mi300x", "gemm_naive_128", "gemm_tiled_128"),
	chain("mi300x", "gemm_naive_256", "gemm_tiled_256"),
	chain("mi300x", "gemm_naive_512", "gemm_tiled_512"),
)

func chain(chip string, steps ...string) (pairs []results.Pair) {
	for i := 1; i < len(steps); i++ {
		pairs = append(pairs, results.Pair{Chip: chip, Before: steps[i-1], After: steps[i]})
	}
	return pairs
}
