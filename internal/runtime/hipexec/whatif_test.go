package hipexec

import (
	"slices"
	"testing"

	"github.com/wavesim/wavesim/sampler/truth"
)

func TestKernelsAreRankedByTimeUnderThePowerLimit(t *testing.T) {
	totals := func(productCycles, productNS uint64) *Totals {
		var all Totals
		all.add(&entry{Summary: &truth.Summary{Kernel: "copy", Cycles: 300, TimeNS: 150, WaveCycles: truth.WaveCycles{}}})
		all.add(&entry{Summary: &truth.Summary{Kernel: "product", Cycles: productCycles, TimeNS: productNS, WaveCycles: truth.WaveCycles{}}})
		return &all
	}
	kernels := totals(200, 200).Kernels()
	speedUps, nanoseconds, err := compare(kernels, totals(100, 160))
	if err != nil || kernels[0].Kernel != "product" || !slices.Equal(speedUps, []float64{1.25, 1}) || nanoseconds != 310 {
		t.Errorf("%s comes first, and the speed-ups are %v in %v ns: %v", kernels[0].Kernel, speedUps, nanoseconds, err)
	}
}
